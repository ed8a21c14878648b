package dev.cairn.table.iceberg;

import dev.cairn.time.DaySet;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Tells which days a column of times may have in a file, from its bounds and from its partition.
 */
record FileDays(Types.NestedField column, ZoneId zone) {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final int LAST_YEAR = 9999;

  /** A clock that is set back can return to the day before. */
  private static final Duration CLOCK_CHANGE = Duration.ofHours(3);

  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "year",
          ChronoUnit.YEARS,
          "month",
          ChronoUnit.MONTHS,
          "day",
          ChronoUnit.DAYS,
          "hour",
          ChronoUnit.HOURS);

  DaySet of(ContentFile<?> file, PartitionSpec spec) {
    DaySet days = byBounds(file);
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (field.sourceId() == column.fieldId()) {
        days =
            days.intersect(
                byPartition(field, Optional.ofNullable(file.partition().get(i, Object.class))));
      }
    }
    return days;
  }

  private DaySet byBounds(ContentFile<?> file) {
    Optional<Long> nulls = statistic(file.nullValueCounts());
    if (nulls.filter(count -> count == file.recordCount()).isPresent()) {
      return DaySet.UNTIMED;
    }
    Optional<LocalDateTime> least = statistic(file.lowerBounds()).map(this::timeIn);
    Optional<LocalDateTime> most = statistic(file.upperBounds()).map(this::timeIn);
    return least.isEmpty() || most.isEmpty()
        ? DaySet.ALL
        : between(least.get(), most.get())
            .plus(nulls.equals(Optional.of(0L)) ? DaySet.NONE : DaySet.UNTIMED);
  }

  private DaySet byPartition(PartitionField field, Optional<Object> value) {
    ChronoUnit unit =
        field.transform().isIdentity() ? ownUnit() : UNITS.get(field.transform().toString());
    if (unit == null) {
      return DaySet.ALL;
    }
    if (value.isEmpty()) {
      return DaySet.UNTIMED;
    }
    long number = ((Number) value.get()).longValue();
    // Early releases of Iceberg numbered the partitions before 1970 one too high.
    return between(
        EPOCH.plus(number <= 0 ? number - 1 : number, unit),
        EPOCH.plus(number + 1, unit).minusNanos(1));
  }

  private <T> Optional<T> statistic(@Nullable Map<Integer, T> byColumn) {
    return Optional.ofNullable(byColumn).map(all -> all.get(column.fieldId()));
  }

  private LocalDateTime timeIn(ByteBuffer bound) {
    Number number = Conversions.fromByteBuffer(column.type(), bound);
    return EPOCH.plus(number.longValue(), ownUnit());
  }

  private ChronoUnit ownUnit() {
    return column.type().typeId() == Type.TypeID.DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS;
  }

  /** Both are in UTC, if the column has instants. */
  private DaySet between(LocalDateTime first, LocalDateTime last) {
    if (first.getYear() <= 1 || last.getYear() >= LAST_YEAR) {
      return DaySet.ALL;
    }
    if (!column.type().equals(Types.TimestampType.withZone())) {
      return DaySet.between(first.toLocalDate(), last.toLocalDate());
    }
    Duration margin = zone.getRules().isFixedOffset() ? Duration.ZERO : CLOCK_CHANGE;
    return DaySet.between(
        LocalDate.ofInstant(first.toInstant(ZoneOffset.UTC).minus(margin), zone),
        LocalDate.ofInstant(last.toInstant(ZoneOffset.UTC).plus(margin), zone));
  }
}
