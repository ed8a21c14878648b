package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import java.time.LocalDate;

/** A grain of metric time whose periods only its time spine knows. */
public final class CustomGrain {
  private final TimeBucket.Custom cut;

  CustomGrain(TimeBucket.Custom cut) {
    this.cut = cut;
  }

  public Source spine() {
    return cut.spine().source();
  }

  public String hash() {
    return cut.hash();
  }

  /**
   * Returns SQL for the first and the last day of the spine's rows in each period. A period is a
   * run of one value, so the quarter that is called Q1 in one year does not take in that of the
   * next.
   *
   * @param rows SQL that names the spine's rows
   */
  public String periodsSql(String rows, SourceRelations relations) {
    Facts spine = cut.facts();
    return """
        SELECT min(day), max(day)
        FROM (
          SELECT day, count_if(begins) OVER (ORDER BY point) AS period
          FROM (
            SELECT day, point, (value = lag(value) OVER (ORDER BY point)) IS NOT TRUE AS begins
            FROM (SELECT %s AS day, %s AS point, %s AS value FROM %s)))
        WHERE day IS NOT NULL
        GROUP BY period"""
        .formatted(
            TimeSql.term(spine(), spine.day(), relations),
            TimeSql.term(spine(), SourceExpression.time(spine.time(), spine.grain()), relations),
            cut.column(),
            rows);
  }

  /** Returns the days of a period that {@link #periodsSql} gave. */
  public DaySet period(LocalDate first, LocalDate last) {
    return DaySet.between(first, last).widen(cut.needs());
  }

  /** Returns the periods that some days touch. */
  DaySet touched(DaySet days, SourceRelations relations) {
    String touches = TimeSql.within("day", days.widen(cut.needs()));
    return relations
        .days(spine(), rows -> periodsSql(rows, relations) + " HAVING bool_or(" + touches + ")")
        .widen(cut.needs());
  }
}
