package dev.cairn.answer;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Mirror;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.publish.CacheQuery;
import dev.cairn.publish.FastCache;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An answer that came from the fast cache, and so needed no Spark. Its values are those that Spark
 * would collect.
 */
public record CachedAnswer(
    List<String> columns, List<List<@Nullable Object>> rows, TableName table) {
  /** Returns the answer if the table is mirrored there as it is now, and is all that it takes. */
  static Optional<CachedAnswer> of(Store store, AdHocQuery question, RollupScan exact) {
    RollupMatch match = exact.match();
    TableDesign table = match.table();
    boolean listed =
        match.target().design().definition().mirrors().stream()
            .filter(mirror -> mirror.location() == Mirror.Location.FAST_CACHE)
            .anyMatch(
                mirror ->
                    table.name().equals(match.target().nodeStorage().wide())
                        || mirror.lists(table.query().dimensions()));
    if (!listed || !exact.rest().isEmpty() || !match.filters().isEmpty()) {
      return Optional.empty();
    }
    // Held days that are stale and have no source rows any more must not be read.
    DaySet range = exact.stored().hull();
    if (range.minus(exact.stored()).overlaps(exact.coverage().held(table))) {
      return Optional.empty();
    }
    ResolvedQuery query = question.resolved().orElseThrow();
    Map<String, String> stored = new LinkedHashMap<>();
    query
        .dimensions()
        .forEach(name -> stored.put(name, match.dimensions().getOrDefault(name, name)));
    for (int i = 0; i < query.metrics().size(); i++) {
      stored.put(
          query.metrics().get(i).name(), exact.coverage().column(table, match.metrics().get(i)));
    }
    List<String> columns =
        Stream.concat(
                stored.values().stream(),
                match.read().stream().map(column -> exact.coverage().column(table, column)))
            .distinct()
            .toList();
    CacheQuery lookup =
        new CacheQuery(
            columns,
            table.time().map(time -> new CacheQuery.Days(time.name(), range.ranges().get(0))),
            question.order().entrySet().stream()
                .map(
                    key ->
                        new CacheQuery.Order(
                            requireNonNull(stored.get(key.getKey())),
                            key.getValue(),
                            /* nullsFirst= */ false))
                .toList(),
            Optional.empty());
    GroupExistsPredicate presence = exact.presence();
    Predicate<List<@Nullable Object>> present =
        row ->
            presence.test(
                column -> row.get(columns.indexOf(exact.coverage().column(table, column))) != null);
    return new FastCache(store)
        .read(exact.coverage().table(table.name()).orElseThrow(), lookup)
        .filter(rows -> !rows.isEmpty() || !query.dimensions().isEmpty())
        // A row without values may be a group of the query, or only of the table's other metrics.
        .filter(rows -> exact.knowsGroups() || rows.stream().allMatch(present))
        .map(
            rows ->
                rows.stream()
                    .filter(present)
                    .limit(question.limit().orElse(Integer.MAX_VALUE))
                    .map(
                        row ->
                            stored.values().stream()
                                .map(columns::indexOf)
                                .<@Nullable Object>map(row::get)
                                .toList())
                    .toList())
        .map(rows -> new CachedAnswer(List.copyOf(stored.keySet()), rows, table.name()));
  }
}
