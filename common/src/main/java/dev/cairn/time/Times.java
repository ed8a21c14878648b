package dev.cairn.time;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Optional;

/** Reads times as users type them. */
public final class Times {
  private Times() {}

  /** Returns the zone of a name in any letter case, or of an offset. */
  public static Optional<ZoneId> zone(String text) {
    String name =
        ZoneId.getAvailableZoneIds().stream()
            .filter(text.strip()::equalsIgnoreCase)
            .findFirst()
            .orElse(text.strip());
    try {
      return Optional.of(canonical(ZoneId.of(name)));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** UTC has many spellings, and the zone is part of every hash. */
  public static ZoneId canonical(ZoneId zone) {
    return zone.normalized().equals(ZoneOffset.UTC) ? ZoneId.of("UTC") : zone;
  }

  /** Like {@link #parse}, but a date stands for its last moment, so a range takes the whole day. */
  public static LocalDateTime parseEnd(String option, String text, ZoneId zone) {
    LocalDateTime time = parse(option, text, zone);
    return text.contains(":") ? time : time.with(LocalTime.MAX);
  }

  /**
   * Returns the time on the clock of {@code zone}. A time without an offset is taken as written, a
   * date as its midnight.
   */
  public static LocalDateTime parse(String option, String text, ZoneId zone) {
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
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "%s %s is outside the years 1 to 9999.".formatted(option, text));
    } catch (DateTimeParseException e) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "%s '%s' is not an ISO 8601 date or timestamp. Write it as 2025-01-31 or 2025-01-31T13:00:00."
              .formatted(option, text));
    }
  }
}
