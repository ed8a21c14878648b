package dev.cairn.server.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.server.sql.Schemas;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeBoundsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      metric_time >= '2025-02-10' | 2025-02-10 | | 0
      '2025-02-10' > metric_time | | 2025-02-09 | 0
      metric_time = DATE '2025-02-10' AND shop = 'a' | 2025-02-10 | 2025-02-10 | 1
      date_trunc('month', metric_time) BETWEEN '2025-02-10' AND '2025-04-10' | 2025-03-01 | 2025-04-30 | 0
      date_trunc('month', metric_time) < '2025-02-01' | | 2025-01-31 | 0
      extract(year FROM metric_time) = 2024 | 2024-01-01 | 2024-12-31 | 0
      metric_time < current_date | | 2025-03-09 | 0
      metric_time >= '2025-02-10' OR shop = 'a' | | | 1
      metric_time <> '2025-02-10' | | | 1
      """)
  void aBoundKeepsTheDaysWhosePeriodsPass(
      String where, LocalDate first, LocalDate last, int others) {
    TimeBounds bounds =
        TimeBounds.of(
            Schemas.plan("SELECT amount FROM daily WHERE " + where).question().conditions(),
            ZoneOffset.UTC,
            Grain.WEEK,
            value -> null);
    assertThat(bounds.first()).isEqualTo(Optional.ofNullable(first));
    assertThat(bounds.last()).isEqualTo(Optional.ofNullable(last));
    assertThat(bounds.rest()).hasSize(others);
  }
}
