package dev.cairn.resolve;

import java.util.Set;

/**
 * What a query is resolved for.
 *
 * @param stored whether the result goes into a table
 * @param anyRange whether a day must come out the same in whatever range it is computed. If not, a
 *     time range cuts the rows first, as it does in MetricFlow
 * @param times the columns that are metric time at a standard grain for every metric
 */
record Purpose(boolean stored, boolean anyRange, Set<String> times) {}
