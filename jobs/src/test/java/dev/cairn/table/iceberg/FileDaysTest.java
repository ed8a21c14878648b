package dev.cairn.table.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.time.DaySet;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileDaysTest {
  private static final Types.NestedField AT =
      Types.NestedField.optional(1, "at", Types.TimestampType.withZone());
  private static final PartitionSpec BY_DAY =
      PartitionSpec.builderFor(new Schema(AT)).day("at").build();

  private static DataFiles.Builder file(PartitionSpec spec) {
    return DataFiles.builder(spec).withPath("/a.parquet").withFileSizeInBytes(1).withRecordCount(2);
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, 2025-01-03",
    "+09:00, 2025-01-03..2025-01-04",
    "America/New_York, 2025-01-02..2025-01-03"
  })
  void aHiddenDayIsOneInUtc(String zone, String days) {
    PartitionData partition = new PartitionData(BY_DAY.partitionType());
    partition.set(0, (int) LocalDate.parse("2025-01-03").toEpochDay());
    assertThat(
            new FileDays(AT, ZoneId.of(zone))
                .of(file(BY_DAY).withPartition(partition).build(), BY_DAY))
        .isEqualTo(DaySet.parse(days));
  }

  @Test
  void boundsLeaveRoomForRowsWithoutATimeUnlessNoneIsCounted() {
    PartitionSpec none = PartitionSpec.unpartitioned();
    FileDays days = new FileDays(AT, ZoneOffset.UTC);
    var bound =
        Map.of(
            1,
            Conversions.toByteBuffer(
                AT.type(),
                ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse("2025-01-03T23:59:59Z"))));
    Function<Map<Integer, Long>, DaySet> withNulls =
        nulls ->
            days.of(
                file(none)
                    .withMetrics(new Metrics(2L, null, null, nulls, null, bound, bound))
                    .build(),
                none);
    assertThat(withNulls.apply(Map.of(1, 0L))).isEqualTo(DaySet.parse("2025-01-03"));
    assertThat(withNulls.apply(Map.of()))
        .isEqualTo(DaySet.parse("2025-01-03").plus(DaySet.UNTIMED));
    assertThat(days.of(file(none).build(), none)).isEqualTo(DaySet.ALL);
  }
}
