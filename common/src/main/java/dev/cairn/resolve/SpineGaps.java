package dev.cairn.resolve;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import dev.cairn.time.Span;

/** Keeps a period of a custom grain from losing the facts of a day that its calendar lacks. */
public final class SpineGaps {
  private SpineGaps() {}

  /** Refuses the join to a calendar that lacks a row between its first and its last. */
  public static void requireNone(Join join, SourceRelations relations) {
    SourceExpression key = join.keys().get(0).right();
    // A custom grain is the only join on a time alone.
    if (join.keys().size() > 1 || key.grain().isEmpty()) {
      return;
    }
    Source spine = join.target();
    String time = TimeSql.term(spine, key, relations);
    String expected = SpanArithmetic.plus("point", new Span(1, key.grain().get()));
    DaySet gaps =
        relations.days(
            spine,
            rows ->
                """
                SELECT date(min(expected)), date(min(expected))
                FROM (
                  SELECT %s AS expected, lead(point) OVER (ORDER BY point) AS found
                  FROM (SELECT %s AS point FROM %s))
                WHERE found > expected"""
                    .formatted(expected, time, rows));
    if (!gaps.isEmpty()) {
      throw new UserError(
          ErrorCode.BROKEN_CALENDAR,
          "%s: The time spine '%s' has no row for %s, which leaves a gap in its periods. Add it."
              .formatted(spine.position(), spine.name(), gaps.first()));
    }
  }
}
