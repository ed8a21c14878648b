package dev.cairn.simulation;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What stays the same throughout a history.
 *
 * @param time the type of the facts' column {@code happened}
 * @param tag the type of a column to group by
 * @param amount the type of a column to add up
 * @param zone the time zone at the start
 * @param today the day in that zone
 */
record Setup(
    Set<Feature> features,
    ColumnType time,
    ColumnType tag,
    ColumnType amount,
    ZoneId zone,
    LocalDate today) {
  /** Neither is a zone that a JVM is likely to be in. One has summer time, and one half hours. */
  static final List<ZoneId> ZONES =
      List.of(ZoneId.of("America/Anchorage"), ZoneId.of("Australia/Darwin"));

  static Setup choose(Dice dice, Instant now) {
    Set<Feature> features = Feature.choose(dice);
    ZoneId zone = features.contains(Feature.TIME_ZONE) ? dice.pick(ZONES) : ZoneId.of("UTC");
    return new Setup(
        features,
        features.contains(Feature.HOURLY) || dice.chance(50)
            ? dice.oneOf(ColumnType.TIMESTAMP, ColumnType.TIMESTAMP, ColumnType.TIMESTAMP_NTZ)
            : ColumnType.DATE,
        dice.until(
            () ->
                dice.chance(25)
                    ? dice.oneOf(
                        ColumnType.STRING, ColumnType.CHAR, ColumnType.TIMESTAMP, ColumnType.STRUCT)
                    : dice.oneOf(ColumnType.values()),
            type -> !(type.hasLength() && features.contains(Feature.ICEBERG))),
        features.contains(Feature.NOT_A_NUMBER)
            ? dice.oneOf(ColumnType.DOUBLE, ColumnType.FLOAT)
            : dice.oneOf(
                ColumnType.TINYINT, ColumnType.BIGINT, ColumnType.DECIMAL, ColumnType.DOUBLE),
        zone,
        LocalDate.ofInstant(now, zone));
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  boolean hasAny(Feature... some) {
    return Stream.of(some).anyMatch(this::has);
  }

  /** Returns the grain that the facts' time is declared to have. */
  Period grain() {
    return has(Feature.HOURLY) ? Period.HOUR : Period.DAY;
  }

  Period week() {
    return has(Feature.WEEKS_FROM_SATURDAY) ? Period.SATURDAY_WEEK : Period.WEEK;
  }

  /**
   * Returns the days that rows fall on, in order: ends of months, a leap day, a change of clocks.
   */
  List<LocalDate> days() {
    if (has(Feature.RECENT)) {
      return IntStream.of(-12, -11, -9, -7, -6, -3, -1, 0, 2, 20)
          .filter(distance -> distance <= 0 || has(Feature.DAYS_TO_COME))
          .mapToObj(today::plusDays)
          .toList();
    }
    return has(Feature.LAST_CENTURY)
        ? after(LocalDate.of(1999, 11, 29), 0, 1, 2, 28, 31, 32, 33, 35)
        : after(LocalDate.of(2024, 1, 30), 0, 1, 2, 29, 30, 31, 40, 60, 61);
  }

  private static List<LocalDate> after(LocalDate first, int... distances) {
    return IntStream.of(distances).mapToObj(first::plusDays).toList();
  }

  LocalDate lastExpiredDay() {
    return today.minusDays(Project.RETENTION_DAYS);
  }

  /** Returns the days of the declared spine, which are whole Sunday weeks around the data. */
  Days spine() {
    Days data = Days.around(days());
    return Period.SUNDAY_WEEK.widen(new Days(data.first().minusDays(2), data.last().plusDays(2)));
  }
}
