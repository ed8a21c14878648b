package dev.cairn.model;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Optional;

/**
 * A source's {@code complete_through}: how to tell the last day whose rows have all arrived.
 *
 * @param source the source that declares it, without its own rules
 * @param time SQL for the source's primary time, or empty if it has none
 * @param grain the grain of that time
 */
public record Completeness(Source source, String rule, String time, Grain grain) {
  public static final String LAST_DAY = "last_day";
  public static final String PREVIOUS_DAY = "previous_day";

  /** Returns the query that gives the date, as a source, unless the source's own rows tell. */
  public Optional<Source> query() {
    return rule.equals(LAST_DAY) || rule.equals(PREVIOUS_DAY)
        ? Optional.empty()
        : Optional.of(
            new Source(source.name(), new Origin.Query(rule), Optional.empty(), source.position()));
  }

  /**
   * Returns the date, given the days on which the source has rows. Those after today are
   * placeholders or bookings, and say nothing about a load. Without any other, no day is complete.
   */
  public LocalDate from(DaySet withRows, LocalDate today) {
    DaySet past = withRows.intersect(DaySet.through(today)).minus(DaySet.UNTIMED);
    if (past.isEmpty()) {
      return DayRange.MIN;
    }
    return rule.equals(LAST_DAY) ? grain.last(past.last()) : grain.first(past.last()).minusDays(1);
  }

  public Completeness by(String primaryTime, Grain primaryGrain) {
    return new Completeness(source, rule, primaryTime, primaryGrain);
  }
}
