package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;

import dev.cairn.error.ErrorCode;
import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows of a spine, each with the start of its period of a custom grain. A period is a run of
 * one value. A spine that lacks a row between its first and its last, or has one twice, fails the
 * query.
 */
record CustomPeriodRows(TimeBucket.Custom grain) {
  static final String START = "period__start";

  /**
   * Plans are made without the spine, so they count on a longest period. Eighteen months allow for
   * a change of the fiscal year.
   */
  private static final Span LONGEST = new Span(550, Grain.DAY);

  /** A day reads at most the days since the start of its period. */
  static final DayMapping TO_DATE = DayMapping.trailing(LONGEST);

  /** Returns the column of each row's own time. */
  String time(SqlBuilder script) {
    return script.column(RowValue.Time.at(grain.needs()));
  }

  /** Adds a step with the {@link #time} and the {@link #START}, and returns it. */
  String select(SqlBuilder script) {
    String time = time(script);
    String value = script.column(new RowValue.Time(grain));
    String before = "lag(%s) OVER (ORDER BY " + time + ")";
    String neighbours =
        script.step(
            "neighbours",
            SqlBuilder.select(
                    List.of(
                        time,
                        value,
                        before.formatted(time) + " AS previous__time",
                        before.formatted(value) + " AS previous__value"),
                    spine().select(values(), TimeScope.of(DaySet.ALL), script))
                + SqlBuilder.where(List.of(value + " IS NOT NULL")));
    Span step = new Span(1, grain.needs().standard());
    String begins =
        "CASE WHEN previous__time = %s THEN %s WHEN previous__time < %s THEN %s WHEN NOT (previous__value <=> %s) THEN %1$s END"
            .formatted(
                time,
                refusal(
                    "has <date> twice, so its periods of '%s' overlap. Keep one row for it.", time),
                SpanArithmetic.minus(time, grain.needs(), step),
                refusal(
                    "has no '%s' for <date>, which leaves a gap. Add it.",
                    SpanArithmetic.plus("previous__time", step)),
                value);
    return script.step(
        "periods",
        SqlBuilder.select(
            List.of(time, "max(%s) OVER (ORDER BY %s) AS %s".formatted(begins, time, START)),
            neighbours));
  }

  /**
   * Returns a FROM clause that has some points as {@code p}, and the {@link #START} of each one's
   * period in {@code s}.
   */
  String joinedTo(String points, String pointTime, Grain pointGrain, SqlBuilder script) {
    String time = time(script);
    String start =
        "IF(datediff(%s, %s) < %d, %2$s, %s) AS %2$s"
            .formatted(
                time,
                START,
                LONGEST.count(),
                refusal(
                    "has a '%s' from <date> that is longer than "
                        + LONGEST
                        + ", which is the limit. Give the next period another value.",
                    START));
    return "%s p\nJOIN %s s ON s.%s = %s"
        .formatted(
            points,
            script.step("starts", SqlBuilder.select(List.of(time, start), select(script))),
            time,
            SpanArithmetic.start("p." + pointTime, pointGrain, grain.needs()));
  }

  /** Returns the days of the periods that some days touch. */
  DaySet touched(DaySet days, SourceRelations relations) {
    return new CustomGrain(grain).touched(days, relations);
  }

  /** Returns what it reads, given the reach from the result to the spine's days. */
  Stream<SourceUse> inputs(DayMapping reach) {
    return spine().inputs(values(), reach);
  }

  private String refusal(String what, String time) {
    Source source = grain.spine().source();
    return "raise_error(replace(%s, '<date>', string(%s)))"
        .formatted(
            literal(
                "%s%s: The time spine '%s' %s"
                    .formatted(
                        ErrorCode.BROKEN_CALENDAR.marker(),
                        source.position(),
                        source.name(),
                        what.formatted(grain.suffix()))),
            time);
  }

  private JoinedScan spine() {
    return new JoinedScan(grain.facts(), /* spine= */ true);
  }

  private List<RowValue> values() {
    return List.of(RowValue.Time.at(grain.needs()), new RowValue.Time(grain));
  }
}
