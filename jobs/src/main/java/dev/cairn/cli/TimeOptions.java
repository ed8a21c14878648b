package dev.cairn.cli;

import dev.cairn.error.UserError;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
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

  Optional<LocalDate> firstDay(ZoneId zone) {
    Optional<LocalDate> first =
        Optional.ofNullable(start).map(text -> parse("--start-time", text, zone).toLocalDate());
    if (first.isPresent() && lastDay(zone).filter(last -> last.isBefore(first.get())).isPresent()) {
      throw UserError.invalid(
          "--end-time %s is before --start-time %s. Swap them.".formatted(end, start));
    }
    LocalDate last = lastDay(zone).orElseGet(() -> LocalDate.now(zone));
    if (first.filter(day -> day.plusYears(MAX_YEARS).isBefore(last)).isPresent()) {
      throw UserError.invalid(
          "--start-time %s makes a range of more than %d years. Leave it out to begin at the sources' first day."
              .formatted(start, MAX_YEARS));
    }
    return first;
  }

  Optional<LocalDate> lastDay(ZoneId zone) {
    return Optional.ofNullable(end).map(text -> parse("--end-time", text, zone).toLocalDate());
  }

  /** Like {@link #parse}, but a date stands for its last moment, so a range takes the whole day. */
  static LocalDateTime parseEnd(String option, String text, ZoneId zone) {
    LocalDateTime time = parse(option, text, zone);
    return text.contains(":") ? time : time.with(LocalTime.MAX);
  }

  /**
   * Returns the time on the clock of {@code zone}. A time without an offset is taken as written, a
   * date as its midnight.
   */
  static LocalDateTime parse(String option, String text, ZoneId zone) {
    String iso =
        text.strip().replaceFirst(" ", "T").replaceFirst("^(\\d{4})(\\d\\d)(\\d\\d)$", "$1-$2-$3");
    try {
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              iso.contains("T") ? iso : iso + "T00:00", OffsetDateTime::from, LocalDateTime::from);
      LocalDateTime local =
          time instanceof OffsetDateTime moment
              ? moment.atZoneSameInstant(zone).toLocalDateTime()
              : (LocalDateTime) time;
      if (local.getYear() >= 1 && local.getYear() <= 9999) {
        return local;
      }
      throw UserError.invalid("%s %s is outside the years 1 to 9999.".formatted(option, text));
    } catch (DateTimeParseException e) {
      throw UserError.invalid(
          "%s '%s' is not an ISO 8601 date or timestamp. Write it as 2025-01-31 or 2025-01-31T13:00:00."
              .formatted(option, text));
    }
  }
}
