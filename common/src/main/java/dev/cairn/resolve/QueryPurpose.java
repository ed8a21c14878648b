package dev.cairn.resolve;

import dev.cairn.model.LocatedText;
import java.util.Optional;
import java.util.Set;

/**
 * What a query is resolved for.
 *
 * @param stored whether the result goes into a table
 * @param anyRange whether a day must come out the same in whatever range it is computed. If not, a
 *     time range cuts the rows first, as it does in MetricFlow
 * @param times the columns that are metric time at a standard grain for every metric
 * @param forHash whether only the hashes are wanted. Tables store those of a plain reading, which
 *     takes each filter whole and each offset as MetricFlow does, so that they depend on the
 *     definitions alone. {@link ResolvedQuery#revision} tells where the computation departs from it
 * @param rowFilter see {@link dev.cairn.model.MetricQuery}
 * @param asTable likewise
 */
record QueryPurpose(
    boolean stored,
    boolean anyRange,
    Set<String> times,
    boolean forHash,
    SpineSelector spines,
    Optional<LocatedText> rowFilter,
    boolean asTable) {}
