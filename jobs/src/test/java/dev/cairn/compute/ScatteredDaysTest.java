package dev.cairn.compute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.resolve.TimeSql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ScatteredDaysTest {
  @Test
  void aShortConditionHoldsOnJustTheScatteredDays() {
    Random random = new Random(1);
    LocalDate first = LocalDate.of(2024, 1, 1);
    DaySet scattered =
        DaySet.of(
            first.datesUntil(first.plusDays(900)).filter(day -> random.nextInt(3) > 0).toList());
    String rows =
        "SELECT * FROM (SELECT date_add(DATE '2023-12-01', int(id)) AS day FROM range(1000) UNION ALL SELECT NULL) WHERE ";
    for (DaySet days :
        List.of(
            scattered,
            scattered.complement(),
            scattered.plus(DaySet.from(LocalDate.of(9000, 1, 1))))) {
      String condition = TimeSql.within("day", days);

      assertThat(condition.length()).isLessThan(4000);
      assertThat(
              DaySet.of(
                  Lakehouse.spark().sql(rows + condition).collectAsList().stream()
                      .map(row -> row.getLocalDate(0))
                      .toList()))
          .isEqualTo(days.intersect(DaySet.between(first.minusDays(31), first.plusDays(968))));
    }
  }
}
