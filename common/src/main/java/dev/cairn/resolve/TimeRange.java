package dev.cairn.resolve;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Predicate;

/** The first and the last metric time of a query, both included, in the project's time zone. */
public record TimeRange(Optional<LocalDateTime> start, Optional<LocalDateTime> end) {
  public static final TimeRange OPEN = new TimeRange(Optional.empty(), Optional.empty());

  public TimeRange {
    if (start.isPresent() && end.isPresent() && end.get().isBefore(start.get())) {
      throw new UserError(
          ErrorCode.INVALID_QUERY,
          "The end time %s lies before the start time %s. Swap them."
              .formatted(end.get().truncatedTo(ChronoUnit.SECONDS), start.get()));
    }
  }

  /** Returns the range in whole periods. */
  TimeScope scope(Grain grain) {
    if (equals(OPEN)) {
      return TimeScope.EVERYTHING;
    }
    DaySet days =
        DaySet.between(
                start.map(LocalDateTime::toLocalDate).orElse(DayRange.MIN),
                end.map(LocalDateTime::toLocalDate).orElse(DayRange.MAX))
            .widen(grain);
    if (!grain.finerThan(Grain.DAY)) {
      return TimeScope.of(days);
    }
    // Spark keeps microseconds.
    ChronoUnit unit =
        switch (grain) {
          case HOUR -> ChronoUnit.HOURS;
          case MINUTE -> ChronoUnit.MINUTES;
          case SECOND -> ChronoUnit.SECONDS;
          case MILLISECOND -> ChronoUnit.MILLIS;
          default -> ChronoUnit.MICROS;
        };
    Predicate<LocalDateTime> insideDay = time -> !time.equals(time.truncatedTo(ChronoUnit.DAYS));
    return new TimeScope(
        days,
        /* untimed= */ false,
        start.map(time -> time.truncatedTo(unit)).filter(insideDay),
        end.map(time -> time.truncatedTo(unit).plus(1, unit)).filter(insideDay),
        DaySet.ALL);
  }
}
