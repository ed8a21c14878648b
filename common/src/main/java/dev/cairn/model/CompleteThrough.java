package dev.cairn.model;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The last day that is complete in all of some sources.
 *
 * @param source the name of the one that the others wait for
 */
public record CompleteThrough(LocalDate day, String source) {

  /** Returns the earliest date that some sources declare, if any declares one. */
  public static Optional<CompleteThrough> of(
      Stream<Source> sources, Function<Completeness, LocalDate> date) {
    return sources
        .flatMap(source -> source.completeness().stream())
        .distinct()
        .map(rule -> new CompleteThrough(date.apply(rule), rule.source().name()))
        .min(Comparator.comparing(CompleteThrough::day).thenComparing(CompleteThrough::source));
  }

  /** Returns the days that need not wait, which are all if no source declares a date. */
  public static DaySet days(Optional<CompleteThrough> complete) {
    return complete.map(known -> DaySet.through(known.day())).orElse(DaySet.ALL);
  }

  /** Returns a sentence without its full stop. */
  @Override
  public String toString() {
    return day.equals(DayRange.MIN)
        ? "Source '%s' has no complete day yet".formatted(source)
        : "Source '%s' is complete through %s".formatted(source, day);
  }
}
