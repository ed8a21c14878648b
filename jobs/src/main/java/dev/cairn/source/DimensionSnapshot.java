package dev.cairn.source;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Retention;
import dev.cairn.model.Source;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.time.Grain;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * A joined source cut down to its keys, its validity and a hash of each value that is read. Two
 * snapshots show which keys changed, also for sources that keep no old version.
 */
final class DimensionSnapshot {
  static final String START = "valid_from";
  static final String END = "valid_to";
  private static final String DAY = "own_day";
  static final String KEY = "key_";
  static final String VALUE = "value_";

  private final Sources sources;
  private final Join join;
  private final Dataset<Row> rows;

  /**
   * How a snapshot differs from an earlier one.
   *
   * @param expired how many keys have lost a row that may have expired
   * @param keys the keys whose values differ
   * @param signed the rows of both, with a {@code sign} and a {@code print} of their values
   */
  record Difference(long gained, long lost, long expired, ComputedRows keys, Dataset<Row> signed) {
    Difference ofExpiredKeys() {
      return new Difference(0, lost, expired, keys.where("expired", expired), signed);
    }
  }

  DimensionSnapshot(Sources sources, Join join, Dataset<Row> rows) {
    this.sources = sources;
    this.join = join;
    this.rows = rows;
  }

  static DimensionSnapshot of(Sources sources, Join join, List<SourceExpression> terms) {
    return of(sources, join, terms, sources.scans().rows(join.target()));
  }

  /** Takes rows with the columns of the joined source. */
  static DimensionSnapshot of(
      Sources sources, Join join, List<SourceExpression> terms, Dataset<Row> rows) {
    Source target = join.target();
    Map<String, String> columns = KeyFilter.rightKeys(join, sources);
    join.validity()
        .ifPresent(
            valid -> {
              columns.put(START, TimeSql.term(target, valid.start(), sources));
              columns.put(END, TimeSql.term(target, valid.end(), sources));
            });
    target
        .retention()
        .flatMap(Retention::time)
        .flatMap(time -> dayOf(sources, target, time))
        .ifPresent(day -> columns.put(DAY, day));
    for (SourceExpression term : terms) {
      DataType type = sources.typeOf(target, term.expr());
      String sql = TimeSql.term(target, term, sources);
      String hash = "IF(%s IS NULL, NULL, xxhash64(%s))";
      columns.put(VALUE + term.hash(), hash.formatted(sql, ValueHash.hashable(sql, type)));
      // Values of two types can have the same bits, as 1.00 and 10.0 do.
      columns.put(
          VALUE + "type_" + term.hash(), hash.formatted(sql, Sql.literal(type.catalogString())));
    }
    OpenSource source = sources.open(target);
    String keyed = keysOf(join).stream().map(key -> key + " IS NOT NULL").collect(joining(" AND "));
    return new DimensionSnapshot(
        sources,
        join,
        source.reading(() -> rows.selectExpr(KeyFilter.select(columns)).where(keyed)));
  }

  /** A view with a ttl is taken to expire by its key, which need not be a time. */
  private static Optional<String> dayOf(Sources sources, Source source, String time) {
    DataType type = sources.typeOf(source, time);
    if (type instanceof StringType) {
      return Optional.of("CAST(%s AS DATE)".formatted(TimeSql.tryParsed(source, time)));
    }
    return type.equals(DataTypes.DateType) || type.typeName().startsWith("timestamp")
        ? Optional.of(TimeSql.term(source, SourceExpression.time(time, Grain.DAY), sources))
        : Optional.empty();
  }

  static String column(Join.Key key) {
    return KEY + key.right().hash();
  }

  Dataset<Row> rows() {
    return rows;
  }

  /** Returns whether an earlier snapshot's keys found the facts that equal keys find now. */
  boolean joinsLike(DimensionSnapshot old) {
    return keysOf(join).stream()
        .allMatch(
            key ->
                UniqueKeyCheck.compareAlike(
                    rows.schema().apply(key).dataType(), old.rows.schema().apply(key).dataType()));
  }

  /** Returns a hash of all rows, which serves as the version of a source that has none. */
  String fingerprint() {
    return Hashes.of(
        rows.selectExpr("count(*)", "bit_xor(" + ValueHash.of(List.of(rows.columns())) + ")")
            .first()
            .toString());
  }

  /** Counts the keys, and refuses a key that would match a fact twice. */
  long countKeys() {
    return countIfUniqueNumbers()
        .orElseGet(
            () -> {
              Row found = byKey(signed(1, List.of())).selectExpr("count(*)", duplicate()).first();
              requireUnique(found, 1);
              return found.getLong(0);
            });
  }

  /**
   * Counts a key that is one whole number, unless it repeats. Each key is a bit among 64
   * neighbours, so serial numbers shuffle one row for 64 keys.
   */
  private Optional<Long> countIfUniqueNumbers() {
    List<String> keys = keysOf(join);
    String key = keys.get(0);
    if (keys.size() > 1
        || join.validity().isPresent()
        || !UniqueKeyCheck.compareAlike(rows.schema().apply(key).dataType(), DataTypes.LongType)) {
      return Optional.empty();
    }
    Row found =
        rows.selectExpr("CAST(" + key + " AS BIGINT) AS number")
            .groupBy(functions.expr("shiftright(number, 6)"))
            .agg(
                functions.expr("count(*) AS n"),
                functions.expr("bit_or(shiftleft(1L, CAST(number & 63 AS INT))) AS bits"))
            .selectExpr("coalesce(sum(n), 0L)", "count_if(n != bit_count(bits))")
            .first();
    return found.getLong(1) == 0 ? Optional.of(found.getLong(0)) : Optional.empty();
  }

  /**
   * Compares the values that both snapshots have, and refuses a key that would match a fact twice.
   */
  Difference since(DimensionSnapshot old) {
    List<String> values =
        Arrays.stream(rows.columns())
            .filter(name -> name.startsWith(VALUE))
            .filter(List.of(old.rows.columns())::contains)
            .toList();
    Dataset<Row> signed = signed(1, values).unionByName(old.signed(-1, values));
    ComputedRows keys =
        ComputedRows.of(
            sources.warehouse(),
            byKey(signed)
                .where(
                    "differs OR (now > 0) != (before > 0) OR "
                        + (join.validity().isPresent() ? "FALSE" : "now > 1")));
    Row found =
        keys.rows()
            .selectExpr(
                "count_if(before = 0)",
                "count_if(now = 0)",
                "count_if(differs)",
                "count_if(differs AND expired)",
                duplicate())
            .first();
    requireUnique(found, 4);
    return new Difference(
        found.getLong(0),
        found.getLong(1),
        found.getLong(3),
        keys.where("differs", found.getLong(2)),
        signed);
  }

  /**
   * Returns the rows that are not equally often here and in {@code removed}, with the excess as
   * {@code sign}. Both are parts of snapshots.
   */
  ComputedRows minus(DimensionSnapshot removed) {
    Dataset<Row> both =
        rows.selectExpr("*", "1 AS sign").union(removed.rows.selectExpr("*", "-1 AS sign"));
    Column[] all = Arrays.stream(rows.columns()).map(functions::col).toArray(Column[]::new);
    return ComputedRows.of(
        sources.warehouse(),
        both.groupBy(all).agg(functions.expr("sum(sign) AS sign")).where("sign != 0"));
  }

  /** Returns the rows that have one of some keys. */
  DimensionSnapshot only(ComputedRows keys) {
    Map<String, String> own =
        keysOf(join).stream().collect(Collectors.toMap(key -> key, key -> key));
    return new DimensionSnapshot(
        sources, join, new KeyFilter(keys, own).apply(sources.session(), rows));
  }

  /** A row whose values are all NULL has the print 0, since it joins the same as no row. */
  private Dataset<Row> signed(int sign, List<String> values) {
    String print =
        values.isEmpty()
            ? "0L"
            : "IF(coalesce(%s) IS NULL, 0L, %s)"
                .formatted(String.join(", ", values), ValueHash.of(values));
    Stream<String> identity =
        Stream.concat(
            keysOf(join).stream(),
            join.validity().stream().flatMap(valid -> Stream.of(START, END)));
    return rows.selectExpr(
        Stream.concat(
                identity, Stream.of(sign + " AS sign", print + " AS print", isOld() + " AS old"))
            .toArray(String[]::new));
  }

  /** Returns SQL for whether a row may have expired. One whose day is not known may have. */
  private String isOld() {
    Optional<Retention> retention = join.target().retention();
    if (retention.isEmpty() || !List.of(rows.columns()).contains(DAY)) {
      return String.valueOf(retention.isPresent());
    }
    return TimeSql.within(DAY, retention.get().expired(sources.warehouse().today()));
  }

  private Dataset<Row> byKey(Dataset<Row> signed) {
    String version =
        join.validity().isPresent() ? ValueHash.of(List.of("print", START, END)) : "print";
    return signed
        .groupBy(keyColumns())
        .agg(
            functions.expr("count_if(sign > 0) AS now"),
            functions.expr("count_if(sign < 0) AS before"),
            functions.expr("sum(sign) < 0 AND count_if(sign < 0 AND old) > 0 AS expired"),
            functions.expr("bit_xor(" + version + ") != 0 AS differs"));
  }

  private String duplicate() {
    return join.validity().isPresent() ? "NULL" : "min(IF(now > 1, " + keyText() + ", NULL))";
  }

  private void requireUnique(Row found, int duplicate) {
    Optional<String> key =
        join.validity().isPresent()
            ? overlapping()
            : Optional.ofNullable(found.getString(duplicate));
    if (key.isPresent()) {
      String columns = join.keys().stream().map(part -> part.right().expr()).collect(joining(", "));
      throw new UserError(
          ErrorCode.DUPLICATE_KEY,
          ("%s: Source '%s' has more than one row%s for the key %s = %s. Joining it would count facts twice. Remove the"
                  + " duplicate, or define the source by a query that picks one row.")
              .formatted(
                  join.target().position(),
                  join.target().name(),
                  join.validity().isPresent() ? " at one time" : "",
                  columns,
                  key.get()));
    }
  }

  private Optional<String> overlapping() {
    String next =
        "lead(%s) OVER (PARTITION BY %s ORDER BY %1$s) AS next"
            .formatted(START, String.join(", ", keysOf(join)));
    return rows
        .where("%1$s IS NOT NULL AND (%2$s IS NULL OR %1$s < %2$s)".formatted(START, END))
        .selectExpr(keyText(), END, next)
        .where("next IS NOT NULL AND (%1$s IS NULL OR next < %1$s)".formatted(END))
        .takeAsList(1)
        .stream()
        .map(row -> row.getString(0))
        .findFirst();
  }

  private String keyText() {
    return join.keys().stream()
        .map(key -> "CAST(" + column(key) + " AS STRING)")
        .collect(joining(", ", "concat_ws(', ', ", ")"));
  }

  private Column[] keyColumns() {
    return keysOf(join).stream().map(functions::col).toArray(Column[]::new);
  }

  static List<String> keysOf(Join join) {
    return join.keys().stream().map(DimensionSnapshot::column).distinct().toList();
  }
}
