package dev.cairn.source;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.csv.CsvTypes;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Groups the rows of some facts by day, and stops at a time that cannot be read. */
final class DayScan {
  private final Sources sources;
  private final Facts facts;

  /** What rows of one day and one part add up to. {@code print} is a sum of row hashes. */
  record Total(LocalDate day, String part, long rows, BigDecimal print) {}

  DayScan(Sources sources, Facts facts) {
    this.sources = sources;
    this.facts = facts;
  }

  /**
   * Returns SQL for a row's day. A filter on text would fail at an unreadable time, before it can
   * be named.
   */
  Optional<String> dayToFilter() {
    return sources.timeType(facts.source(), facts.time()) == SourceRelations.TimeType.TEXT
        ? Optional.empty()
        : Optional.of(TimeSql.term(facts.source(), facts.day(), sources));
  }

  /** Counts the rows of some days. Rows without a time are counted only among all days. */
  RowCountsByDay rowCounts(DaySet days) {
    return days.isEmpty()
        ? RowCountsByDay.EMPTY
        : rowCounts(sources.scans().rows(facts, days), days);
  }

  /** Does the same for some of the source's rows. */
  RowCountsByDay rowCounts(Dataset<Row> rows, DaySet days) {
    Dataset<Row> wanted =
        days.equals(DaySet.ALL)
            ? rows
            : dayToFilter().map(day -> rows.where(TimeSql.within(day, days))).orElse(rows);
    Map<LocalDate, Long> counts = new TreeMap<>();
    totals(select(wanted, "''", 1, "0L")).stream()
        .filter(total -> days.contains(total.day()))
        .forEach(total -> counts.put(total.day(), total.rows()));
    return new RowCountsByDay(counts);
  }

  /**
   * Returns those of some days that have rows. Where files mix the days, one file may show that for
   * all.
   */
  DaySet withRows(DaySet days) {
    DaySet found =
        sources
            .scans()
            .sample(facts, days)
            .map(rows -> rowCounts(rows, days).days())
            .orElse(DaySet.NONE);
    return found.plus(rowCounts(days.minus(found)).days());
  }

  /** Returns, for the days on which the tracked terms differ, the change in the number of rows. */
  RowCountsByDay difference(Dataset<Row> before, Dataset<Row> after, List<SourceExpression> terms) {
    Stream<String> exprs =
        Stream.concat(
            terms.stream().map(SourceExpression::expr),
            Stream.of(facts.time()).filter(time -> facts.grain().finerThan(Grain.DAY)));
    try {
      return differenceIn(before, after, exprs.map(Sql::enclose));
    } catch (Exception e) {
      if (Failures.causes(e).noneMatch(DayScan::isAboutAValue)) {
        throw e;
      }
      // A measure may fail on rows that its filter leaves out. Their columns can still be compared.
      return differenceIn(
          before,
          after,
          Stream.of(after.columns()).filter(List.of(before.columns())::contains).map(Sql::quote));
    }
  }

  private static boolean isAboutAValue(Throwable failure) {
    return failure instanceof ArithmeticException
        || failure instanceof NumberFormatException
        || failure instanceof DateTimeException
        || failure instanceof IndexOutOfBoundsException;
  }

  private RowCountsByDay differenceIn(
      Dataset<Row> before, Dataset<Row> after, Stream<String> values) {
    String hash =
        ValueHash.of(
            values
                .distinct()
                .map(value -> ValueHash.hashable(value, sources.typeOf(facts.source(), value)))
                .toList());
    Map<LocalDate, Long> changes = new TreeMap<>();
    totals(select(before, "''", -1, hash).union(select(after, "''", 1, hash))).stream()
        .filter(total -> total.rows() != 0 || total.print().signum() != 0)
        .forEach(total -> changes.put(total.day(), total.rows()));
    return new RowCountsByDay(changes);
  }

  /** Returns a fingerprint of all columns for each day and each value of {@code part}. */
  List<Total> fingerprints(Dataset<Row> rows, String part) {
    List<String> columns =
        Arrays.stream(rows.schema().fields())
            .filter(field -> !CsvTypes.isAmbiguous(field))
            .map(field -> ValueHash.hashable(quote(field.name()), field.dataType()))
            .toList();
    return totals(select(rows, part, 1, ValueHash.of(columns)));
  }

  /** Returns the day of each row, in order. For a few rows on the driver, it runs no job. */
  List<LocalDate> daysOf(Dataset<Row> rows) {
    return collect(select(rows, "''", 1, "0L").select("day", "unreadable")).stream()
        .map(this::dayOf)
        .toList();
  }

  private Dataset<Row> select(Dataset<Row> rows, String part, int sign, String hash) {
    String time = Sql.enclose(facts.time());
    SourceRelations.TimeType type = sources.timeType(facts.source(), facts.time());
    boolean text = type == SourceRelations.TimeType.TEXT;
    String day =
        TimeSql.truncate(
            text ? TimeSql.tryParsed(facts.source(), facts.time()) : time,
            type,
            facts.day().grain().orElseThrow());
    String readable = "coalesce(%s > %s, FALSE)".formatted(day, literal(DayRange.MIN));
    return rows.selectExpr(
        "IF(%s, least(%s, %s), NULL) AS day".formatted(readable, day, literal(DayRange.MAX)),
        "IF(%s, NULL, CAST(%s AS STRING)) AS unreadable".formatted(readable, time),
        part + " AS part",
        sign + "L AS sign",
        hash + " AS hash");
  }

  /** Each half of the hash is summed alone, so that no sum overflows or needs slow decimals. */
  private List<Total> totals(Dataset<Row> selected) {
    Dataset<Row> totals =
        selected
            .groupBy("day", "part")
            .agg(
                functions.expr("sum(sign) AS rows"),
                functions.expr("sum(sign * shiftright(hash, 32)) AS high"),
                functions.expr("sum(sign * shiftright(shiftleft(hash, 32), 32)) AS low"),
                functions.expr("count_if(sign > 0 AND unreadable IS NOT NULL) AS bad"));
    List<Total> found = new ArrayList<>();
    for (Row row : collect(totals)) {
      if (row.getLong(5) > 0) {
        collect(
                selected
                    .where("sign > 0 AND unreadable IS NOT NULL")
                    .select("day", "unreadable")
                    .limit(1))
            .forEach(this::dayOf);
      }
      BigDecimal print =
          new BigDecimal(
              BigInteger.valueOf(row.getLong(3))
                  .shiftLeft(Long.SIZE)
                  .add(BigInteger.valueOf(row.getLong(4))));
      found.add(
          new Total(
              row.isNullAt(0) ? DayRange.MIN : row.getLocalDate(0),
              row.getString(1),
              row.getLong(2),
              print));
    }
    return found;
  }

  private LocalDate dayOf(Row row) {
    if (!row.isNullAt(1)) {
      throw new UserError(
          ErrorCode.UNREADABLE_VALUE,
          TimeSql.unreadable(facts.source(), facts.time(), row.getString(1)));
    }
    return row.isNullAt(0) ? DayRange.MIN : row.getLocalDate(0);
  }

  private List<Row> collect(Dataset<Row> rows) {
    return sources.open(facts.source()).reading(rows::collectAsList);
  }
}
