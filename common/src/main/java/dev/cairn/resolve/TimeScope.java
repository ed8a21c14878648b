package dev.cairn.resolve;

import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The metric times that a relation covers.
 *
 * @param untimed whether rows without a time count too, which they do only when all others do
 * @param from the first instant, if that lies inside a day
 * @param until the instant after the last, if that lies inside a day
 * @param limit the days beyond which it is never widened
 */
record TimeScope(
    DaySet days,
    boolean untimed,
    Optional<LocalDateTime> from,
    Optional<LocalDateTime> until,
    DaySet limit) {
  static final TimeScope EVERYTHING =
      new TimeScope(
          DaySet.ALL, /* untimed= */ true, Optional.empty(), Optional.empty(), DaySet.ALL);

  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  static TimeScope of(DaySet days) {
    return new TimeScope(
        days, /* untimed= */ false, Optional.empty(), Optional.empty(), DaySet.ALL);
  }

  /** Returns the scope of an input that this one reads through {@code reach}. */
  TimeScope through(DayMapping reach) {
    return new TimeScope(
        reach.reads(days), untimed, Optional.empty(), Optional.empty(), DaySet.ALL);
  }

  TimeScope on(DaySet others) {
    return new TimeScope(others, untimed, from, until, limit);
  }

  /** Returns the part up to the end of a day, even if that cuts a period short. */
  TimeScope through(LocalDate last) {
    DaySet limited = DaySet.through(last);
    return new TimeScope(
        days.intersect(limited),
        /* untimed= */ false,
        from,
        until.filter(end -> !end.toLocalDate().isAfter(last)),
        limited);
  }

  /** Returns the conditions that cut the first and the last day short. */
  List<String> withinDays(Supplier<String> time) {
    return Stream.concat(
            from.stream()
                .map(
                    first -> "%s >= TIMESTAMP '%s'".formatted(time.get(), TIMESTAMP.format(first))),
            until.stream()
                .map(end -> "%s < TIMESTAMP '%s'".formatted(time.get(), TIMESTAMP.format(end))))
        .toList();
  }
}
