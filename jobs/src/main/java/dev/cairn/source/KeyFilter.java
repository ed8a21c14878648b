package dev.cairn.source;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.config.Method;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Keeps the rows that have one of some keys, without a shuffle.
 *
 * @param values SQL over those rows, by the column of {@code keys} that it has to equal
 */
public record KeyFilter(ComputedRows keys, Map<String, String> values) {
  /** Spark broadcasts a table of this size sooner than it could be cut down. */
  private static final long SMALL_TABLE = 16L << 20;

  /**
   * Returns whether to cut a table down before a join. Whoever forces the method gets all of it,
   * which lets small tests reach this too.
   */
  public static boolean pays(Session session, long bytes) {
    return bytes > SMALL_TABLE || session.settings().method() == Method.ROWS;
  }

  /**
   * Returns SQL over a joined source for each of its keys, by the name that its snapshots have for
   * it.
   */
  static Map<String, String> rightKeys(Join join, SourceRelations relations) {
    Map<String, String> keys = new TreeMap<>();
    join.keys()
        .forEach(
            key ->
                keys.put(
                    DimensionSnapshot.column(key),
                    TimeSql.term(join.target(), key.right(), relations)));
    return keys;
  }

  static String[] select(Map<String, String> columns) {
    return columns.entrySet().stream()
        .map(column -> column.getValue() + " AS " + column.getKey())
        .toArray(String[]::new);
  }

  public Dataset<Row> apply(Session session, Dataset<Row> rows) {
    return anyOf(session, rows, List.of(this));
  }

  /** Returns the rows that any of the filters keeps, each once. */
  static Dataset<Row> anyOf(Session session, Dataset<Row> rows, List<KeyFilter> filters) {
    List<String> columns = new ArrayList<>(List.of("*"));
    List<String> inRange = new ArrayList<>();
    List<String> inSet = new ArrayList<>();
    for (KeyFilter filter : filters) {
      StringJoiner bounds =
          new StringJoiner(" AND ", "(", ")").add(String.valueOf(filter.keys.count() > 0));
      StringJoiner equal = new StringJoiner(" AND ");
      filter.values.forEach(
          (key, sql) -> {
            String name = "__cairn_key" + columns.size();
            columns.add(sql + " AS " + name);
            equal.add("f.%s = k.%s".formatted(name, key));
            // New keys tend to be higher than all old ones, so statistics can rule out the old
            // rows.
            Optional.ofNullable(filter.keys.bounds().get(key))
                .ifPresent(
                    range -> bounds.add(name + " BETWEEN " + range.min() + " AND " + range.max()));
          });
      inRange.add(bounds.toString());
      inSet.add(
          "EXISTS (SELECT 1 FROM %s k WHERE %s)"
              .formatted(session.view(filter.keys.toJoin()), equal));
    }
    return session.sql(
        "SELECT %s FROM (SELECT %s FROM %s) f WHERE (%s) AND (%s)"
            .formatted(
                Stream.of(rows.columns()).map(Sql::quote).collect(joining(", ")),
                String.join(", ", columns),
                session.view(rows),
                String.join(" OR ", inRange),
                String.join(" OR ", inSet)));
  }
}
