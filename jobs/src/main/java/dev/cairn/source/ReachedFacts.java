package dev.cairn.source;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.model.Source;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.TimeSql;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Tells the facts that lead to some keys of a joined source. The keys are followed back through the
 * joins on the way, so that the facts need be joined to none of those.
 *
 * @param filter over the columns of the facts
 * @param exact whether it keeps no other facts
 */
record ReachedFacts(KeyFilter filter, boolean exact) {
  static ReachedFacts of(Sources sources, Facts facts, Join join, ComputedRows keys) {
    Optional<Join> parent = join.keys().get(0).left().join();
    Source near = parent.map(Join::target).orElse(facts.source());
    Map<String, String> values = new TreeMap<>();
    join.keys().stream()
        .filter(key -> key.left().join().equals(parent))
        .forEach(
            key ->
                values.put(
                    DimensionSnapshot.column(key), TimeSql.term(near, key.left().term(), sources)));
    KeyFilter filter = new KeyFilter(keys, values);
    boolean exact = values.size() == join.keys().size() && join.validity().isEmpty();
    if (parent.isEmpty()) {
      return new ReachedFacts(filter, exact);
    }
    // The keys are worked out before the filter, since a window function has to see every row.
    Map<String, String> parentKeys = KeyFilter.rightKeys(parent.get(), sources);
    Map<String, String> columns = new TreeMap<>(parentKeys);
    values.forEach((key, sql) -> columns.put("left_" + key, sql));
    Map<String, String> renamed =
        values.keySet().stream().collect(Collectors.toMap(key -> key, key -> "left_" + key));
    Dataset<Row> leading =
        new KeyFilter(keys, renamed)
            .apply(
                sources.session(),
                sources.scans().rows(near).selectExpr(KeyFilter.select(columns)));
    ReachedFacts further =
        of(
            sources,
            facts,
            parent.get(),
            ComputedRows.of(
                sources.warehouse(),
                leading.selectExpr(parentKeys.keySet().toArray(String[]::new))));
    return new ReachedFacts(further.filter(), exact && further.exact());
  }
}
