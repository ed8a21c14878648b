package dev.cairn.model;

import dev.cairn.time.DaySet;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.util.Optional;

/**
 * How long a source keeps its rows.
 *
 * @param time SQL over the source for the time that a row's age counts from, if that is known
 */
public record Retention(Span span, Optional<String> time) {
  public static Retention of(Span span) {
    return new Retention(span, Optional.empty());
  }

  /**
   * Returns the days whose rows may be gone. The day on the edge counts too, since a source that
   * expires by the hour holds only part of it.
   */
  public DaySet expired(LocalDate today) {
    return DaySet.before(span.before(today).plusDays(1));
  }

  public Retention countedFrom(Optional<String> other) {
    return new Retention(span, other);
  }

  /** Returns the same with the shorter of the two spans. */
  public Retention atMost(Span other) {
    return other.before(LocalDate.EPOCH).isAfter(span.before(LocalDate.EPOCH))
        ? new Retention(other, time)
        : this;
  }
}
