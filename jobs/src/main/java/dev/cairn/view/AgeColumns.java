package dev.cairn.view;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalyst.Exprs;
import dev.cairn.plan.ViewDependencies;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds the time that a day such as {@code last_day(ts)} is computed from. Rows expire by that
 * time, and not by the day that they are counted for.
 */
final class AgeColumns {
  /** These read a time or pick one, and move none. */
  private static final Set<String> KEEPING =
      Set.of(
          "Cast", "If", "CaseWhen", "Coalesce", "ParseToDate", "ParseToTimestamp", "GetTimestamp");

  /** Four years have months, quarters and years of every length. */
  private static final LocalDate FIRST = LocalDate.of(2024, 1, 1);

  private AgeColumns() {}

  /** Returns nothing if {@code day} is the day of the rows' own time. */
  static Optional<ViewDependencies.Age> of(Expression day, ZoneId zone) {
    List<Expression> times =
        Exprs.all(day)
            .filter(part -> isTime(part) && Exprs.all(part).filter(AgeColumns::isTime).count() == 1)
            .distinct()
            .toList();
    if (times.isEmpty()) {
      return Optional.empty();
    }
    String own =
        earliest(
            times.stream()
                .map(time -> DayForm.of(time.dataType()).orElseThrow().day(Exprs.sql(time)))
                .toList());
    ViewDependencies.Age unbounded =
        new ViewDependencies.Age(own, -ViewDependencies.ENDLESS, ViewDependencies.ENDLESS);
    Expression time = times.get(0);
    if (times.size() > 1
        || !at(day, time, FIRST + ConditionProbe.FIRST_MOMENT, zone).references().isEmpty()) {
      boolean kept =
          Exprs.all(day)
              .filter(AgeColumns::isTime)
              .allMatch(part -> times.contains(part) || KEEPING.contains(part.nodeName()));
      return kept ? Optional.empty() : Optional.of(unbounded);
    }
    IntSummaryStatistics near = offsets(day, time, FIRST.datesUntil(FIRST.plusYears(4)), zone);
    // Only a day that follows the calendar stays as close to its time in other centuries.
    IntSummaryStatistics far =
        offsets(day, time, Stream.of(FIRST.minusYears(100), FIRST.plusYears(400)), zone);
    if (near.getCount() == 0 || far.getMin() < near.getMin() || far.getMax() > near.getMax()) {
      return Optional.of(unbounded);
    }
    return Optional.of(new ViewDependencies.Age(own, near.getMin(), near.getMax()))
        .filter(age -> age.from() != 0 || age.to() != 0);
  }

  /** Returns SQL for the earliest of one or more days. */
  static String earliest(List<String> days) {
    return days.size() == 1 ? days.get(0) : days.stream().collect(joining(", ", "least(", ")"));
  }

  /** Returns by how many days a time on these dates is after the day that it is counted for. */
  private static IntSummaryStatistics offsets(
      Expression day, Expression time, Stream<LocalDate> dates, ZoneId zone) {
    IntSummaryStatistics offsets = new IntSummaryStatistics();
    for (LocalDate date : dates.toList()) {
      for (String clock : ConditionProbe.MOMENTS) {
        try {
          if (Exprs.expanded(at(day, time, date + clock, zone)).eval(null)
              instanceof Integer epochDay) {
            offsets.accept((int) date.toEpochDay() - epochDay);
          }
        } catch (Exception e) {
          // Scala throws checked exceptions without declaring them. No bound is known then.
          return new IntSummaryStatistics();
        }
      }
    }
    return offsets;
  }

  private static Expression at(Expression day, Expression time, String moment, ZoneId zone) {
    Expression value =
        Exprs.cast(Literal.create(moment, DataTypes.StringType), time.dataType(), zone);
    return Exprs.replace(day, time::equals, value);
  }

  private static boolean isTime(Expression part) {
    return !part.references().isEmpty() && DayForm.of(part.dataType()).isPresent();
  }
}
