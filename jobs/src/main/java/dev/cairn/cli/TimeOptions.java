package dev.cairn.cli;

import dev.cairn.api.RunOptions;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.time.Times;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --start-time} and {@code --end-time}. */
final class TimeOptions {
  private static final int MAX_YEARS = 200;

  @Option(
      names = "--start-time",
      paramLabel = "TIME",
      description = "The first day or moment, in ISO 8601. Inclusive.")
  @Nullable String start;

  @Option(
      names = "--end-time",
      paramLabel = "TIME",
      description = "The last day or moment, in ISO 8601. Inclusive.")
  @Nullable String end;

  /** Returns the options with the range that was given, if one was. */
  RunOptions bound(RunOptions options, ZoneId zone) {
    RunOptions started = firstDay(zone).map(options::from).orElse(options);
    return lastDay(zone).map(started::to).orElse(started);
  }

  private Optional<LocalDate> firstDay(ZoneId zone) {
    Optional<LocalDate> first =
        Optional.ofNullable(start)
            .map(text -> Times.parse("--start-time", text, zone).toLocalDate());
    if (first.isPresent() && lastDay(zone).filter(last -> last.isBefore(first.get())).isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--end-time %s is before --start-time %s. Swap them.".formatted(end, start));
    }
    LocalDate last = lastDay(zone).orElseGet(() -> LocalDate.now(zone));
    if (first.filter(day -> day.plusYears(MAX_YEARS).isBefore(last)).isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--start-time %s makes a range of more than %d years. Leave it out to begin at the sources' first day."
              .formatted(start, MAX_YEARS));
    }
    return first;
  }

  private Optional<LocalDate> lastDay(ZoneId zone) {
    return Optional.ofNullable(end)
        .map(text -> Times.parse("--end-time", text, zone).toLocalDate());
  }
}
