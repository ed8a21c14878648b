package dev.cairn.source;

import static dev.cairn.text.Sql.literal;

import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;

/**
 * How a joined source has changed for some facts.
 *
 * @param reached the facts that may now be joined to other values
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
    Session session = sources.session();
    ReachedFacts reached = ReachedFacts.of(sources, facts, join, difference.keys());
    RowsSql rows =
        new RowsSql(
            facts,
            new ForwardingRelations(sources) {
              @Override
              public String of(Facts own, DaySet days) {
                return session.view(
                    reached.filter().apply(session, sources.scans().rows(own, days)));
              }

              @Override
              public String of(Join earlier) {
                return sources.scans().of(earlier);
              }
            });
    Supplier<String> from =
        () -> factDays.equals(DaySet.ALL) ? rows.fromAll() : rows.from(factDays);
    String touched =
        reached.exact()
            ? "SELECT %s AS day, 1L AS facts FROM %s".formatted(rows.day(), from.get())
            : joined(session, join, difference, rows, from);
    List<Row> found =
        session
            .sql(
                "SELECT coalesce(day, %s), sum(facts) FROM (%s) GROUP BY day"
                    .formatted(literal(DayRange.MIN), touched))
            .collectAsList();
    return new ChangedJoin(
        Optional.of(reached),
        found.stream().mapToLong(row -> row.getLong(1)).sum(),
        DaySet.of(found.stream().map(row -> row.getLocalDate(0)).toList()),
        factDays);
  }

  /** Returns SQL that tests each fact by all keys of the join, and by the time of its validity. */
  private static String joined(
      Session session,
      Join join,
      DimensionSnapshot.Difference difference,
      RowsSql rows,
      Supplier<String> from) {
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS day"));
    List<String> matches = new ArrayList<>();
    for (Join.Key key : join.keys()) {
      String left = "left" + matches.size();
      columns.add(rows.column(key.left()) + " AS " + left);
      matches.add("f.%s = d.%s".formatted(left, DimensionSnapshot.column(key)));
    }
    join.validity().ifPresent(valid -> columns.add(rows.column(valid.at()) + " AS moment"));
    String on = String.join(" AND ", matches);
    String touched =
        "SELECT f.*, count(*) AS facts FROM (SELECT %s FROM %s) f LEFT SEMI JOIN %s d ON %s GROUP BY ALL"
            .formatted(
                String.join(", ", columns),
                from.get(),
                session.view(difference.keys().toJoin()),
                on);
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
