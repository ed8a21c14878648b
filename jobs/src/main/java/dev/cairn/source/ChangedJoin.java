package dev.cairn.source;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * How a joined source has changed for some facts.
 *
 * @param reached the facts that may now be joined to other values, if they can be told without the
 *     joins
 * @param facts how many those are
 * @param days the days that have them, among those that were {@code searched}
 */
record ChangedJoin(Optional<ReachedFacts> reached, long facts, DaySet days, DaySet searched) {
  static final ChangedJoin NONE = new ChangedJoin(Optional.empty(), 0, DaySet.NONE, DaySet.ALL);

  /** Returns the days that may have such facts, as a day does that no table holds yet. */
  DaySet possibleDays() {
    return days.plus(searched.complement());
  }

  /**
   * Earlier joins on the way are read as they are now. Where one of them changed, the tracked input
   * of that join finds the day.
   */
  static ChangedJoin find(
      Sources sources,
      Facts facts,
      Join join,
      DimensionSnapshot.Difference difference,
      DaySet factDays) {
    if (difference.keys().count() == 0 || factDays.isEmpty()) {
      return NONE;
    }
    // Following the keys back also compares those that no fact uses, and one of them may not
    // convert.
    return Fallback.attempt(
            () ->
                count(
                    sources,
                    facts,
                    join,
                    difference,
                    factDays,
                    Optional.of(ReachedFacts.of(sources, facts, join, difference.keys()))))
        .orElseGet(() -> count(sources, facts, join, difference, factDays, Optional.empty()));
  }

  private static ChangedJoin count(
      Sources sources,
      Facts facts,
      Join join,
      DimensionSnapshot.Difference difference,
      DaySet factDays,
      Optional<ReachedFacts> reached) {
    Session session = sources.session();
    RowsSql rows =
        new RowsSql(
            facts,
            new ForwardingRelations(sources) {
              @Override
              public String of(Facts own, DaySet days) {
                Dataset<Row> all = sources.scans().rows(own, days);
                Dataset<Row> onDays =
                    days.equals(DaySet.ALL)
                        ? all
                        : all.where(
                            TimeSql.within(TimeSql.term(own.source(), own.day(), sources), days));
                return session.view(
                    reached.map(some -> some.filter().apply(session, onDays)).orElse(onDays));
              }

              @Override
              public String of(Join earlier) {
                return sources.scans().of(earlier);
              }
            });
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS day"));
    boolean exact = reached.filter(ReachedFacts::exact).isPresent();
    if (!exact) {
      IntStream.range(0, join.keys().size())
          .forEach(i -> columns.add(rows.column(join.keys().get(i).left()) + " AS left" + i));
      join.validity().ifPresent(valid -> columns.add(rows.column(valid.at()) + " AS moment"));
    }
    Dataset<Row> counted =
        session.sql(
            "SELECT *, count(*) AS facts FROM (SELECT %s FROM %s) GROUP BY ALL"
                .formatted(
                    String.join(", ", columns),
                    factDays.equals(DaySet.ALL) ? rows.fromAll() : rows.from(factDays)));
    // Once they are computed, Spark cannot move the test of the keys below the joins.
    String candidates =
        session.view(
            reached.isPresent() ? counted : ComputedRows.of(sources.warehouse(), counted).rows());
    String touched =
        exact ? candidates : "(" + matching(session, join, difference, candidates) + ")";
    List<Row> found =
        session
            .sql(
                "SELECT coalesce(day, %s), sum(facts) FROM %s GROUP BY day"
                    .formatted(literal(DayRange.MIN), touched))
            .collectAsList();
    return new ChangedJoin(
        reached,
        found.stream().mapToLong(row -> row.getLong(1)).sum(),
        DaySet.of(found.stream().map(row -> row.getLocalDate(0)).toList()),
        factDays);
  }

  /**
   * Returns SQL that tests each candidate by all keys of the join, and by the time of its validity.
   */
  private static String matching(
      Session session, Join join, DimensionSnapshot.Difference difference, String candidates) {
    String on =
        IntStream.range(0, join.keys().size())
            .mapToObj(i -> "f.left" + i + " = d." + DimensionSnapshot.column(join.keys().get(i)))
            .collect(joining(" AND "));
    String touched =
        "SELECT f.* FROM %s f LEFT SEMI JOIN %s d ON %s"
            .formatted(candidates, session.view(difference.keys().toJoin()), on);
    return join.validity().isEmpty()
        ? touched
        : "SELECT f.*, bit_xor(d.print) AS print FROM (%s) f JOIN %s d ON %s AND %s GROUP BY ALL HAVING bit_xor(d.print) != 0"
            .formatted(
                touched,
                session.view(difference.signed()),
                on,
                RowsSql.validAt(
                    "f.moment", "d." + DimensionSnapshot.START, "d." + DimensionSnapshot.END));
  }
}
