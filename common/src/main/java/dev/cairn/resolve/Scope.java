package dev.cairn.resolve;

import dev.cairn.time.DaySet;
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
 */
record Scope(
    DaySet days, boolean untimed, Optional<LocalDateTime> from, Optional<LocalDateTime> until) {
  static final Scope EVERYTHING = new Scope(DaySet.ALL, true, Optional.empty(), Optional.empty());

  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  static Scope of(DaySet days) {
    return new Scope(days, false, Optional.empty(), Optional.empty());
  }

  /** Returns the scope of an input that this one reads through {@code reach}. */
  Scope through(Reach reach) {
    return new Scope(reach.reads(days), untimed, Optional.empty(), Optional.empty());
  }

  Scope on(DaySet others) {
    return new Scope(others, untimed, from, until);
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
