package dev.cairn.source;

import static java.util.stream.Collectors.joining;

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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;

/**
 * Some distinct keys, which are cached, and by which a large table can be narrowed without a
 * shuffle.
 *
 * @param rows has the key columns, and may have others
 * @param range bounds as SQL, for the key columns that are whole numbers
 */
record KeySet(Dataset<Row> rows, Map<String, String> range, long count) {
  /**
   * Some rows to keep: those whose values are in a set. {@code values} has SQL for some of its
   * columns.
   */
  record Match(KeySet keys, Map<String, String> values) {}

  /** Computes the distinct rows, of which all columns are keys. */
  static KeySet of(Sources sources, Dataset<Row> keys) {
    Dataset<Row> rows = sources.warehouse().scratch().cache(keys.distinct());
    List<String> whole = wholeNumbers(rows, List.of(rows.columns()));
    Row found =
        rows.selectExpr(
                Stream.concat(Stream.of("count(*)"), whole.stream().map(KeySet::bounds))
                    .toArray(String[]::new))
            .first();
    return new KeySet(rows, range(whole, found, 1), found.getLong(0));
  }

  static List<String> wholeNumbers(Dataset<Row> rows, List<String> columns) {
    return columns.stream()
        .filter(
            key ->
                List.of(DataTypes.LongType, DataTypes.IntegerType)
                    .contains(rows.schema().apply(key).dataType()))
        .toList();
  }

  /** Returns a SQL aggregate that gives one column's entry in {@link #range}. */
  static String bounds(String value) {
    return "concat(min(%1$s), ' AND ', max(%1$s))".formatted(value);
  }

  /** Takes the {@link #bounds} of some columns from a row, in which they start at {@code first}. */
  static Map<String, String> range(List<String> columns, Row found, int first) {
    return IntStream.range(0, columns.size())
        .filter(i -> !found.isNullAt(first + i))
        .boxed()
        .collect(Collectors.toMap(columns::get, i -> found.getString(first + i)));
  }

  /** Returns the rows that any of the matches keeps, each once. */
  static Dataset<Row> filter(Session session, Dataset<Row> rows, List<Match> matches) {
    List<String> columns = new ArrayList<>(List.of("*"));
    List<String> inRange = new ArrayList<>();
    List<String> inSet = new ArrayList<>();
    for (Match match : matches) {
      StringJoiner bounds =
          new StringJoiner(" AND ", "(", ")").add(String.valueOf(match.keys().count() > 0));
      StringJoiner equal = new StringJoiner(" AND ");
      match
          .values()
          .forEach(
              (key, sql) -> {
                String name = "__cairn_key" + columns.size();
                columns.add(sql + " AS " + name);
                equal.add("f.%s = k.%s".formatted(name, key));
                // New keys tend to be higher than all old ones, so statistics can rule out the old
                // rows.
                Optional.ofNullable(match.keys().range().get(key))
                    .ifPresent(range -> bounds.add(name + " BETWEEN " + range));
              });
      inRange.add(bounds.toString());
      inSet.add(
          "EXISTS (SELECT 1 FROM %s k WHERE %s)"
              .formatted(session.view(match.keys().rows()), equal));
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

  /** Returns the match for the rows of a joined source that have these keys. */
  Match onRight(Join join, SourceRelations relations) {
    return new Match(this, rightKeys(join, relations));
  }

  /**
   * Returns SQL over a joined source for each of its keys, by the name that a set of them has for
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
}
