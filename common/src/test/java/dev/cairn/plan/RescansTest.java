package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

class RescansTest {
  private static final long GIGABYTE = 1L << 30;
  private static final LocalDate CUT = LocalDate.of(2025, 1, 1);
  private static final List<DayRange> TWO =
      List.of(new DayRange(DayRange.MIN, CUT), new DayRange(CUT.plusDays(1), DayRange.MAX));

  @Test
  void aLargeSourceWhoseFilesMixTheDaysIsOneBatch() {
    assertThat(Batches.withoutRescans(TWO, days -> GIGABYTE)).isEqualTo(DaySet.ALL.ranges());
  }

  @Test
  void aSmallSourceAndOneThatIsLaidOutByDayKeepTheirBatches() {
    assertThat(Batches.withoutRescans(TWO, days -> 1000)).isEqualTo(TWO);
    assertThat(
            Batches.withoutRescans(TWO, days -> days.equals(DaySet.ALL) ? 2 * GIGABYTE : GIGABYTE))
        .isEqualTo(TWO);
  }
}
