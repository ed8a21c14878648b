package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.plan.Reason;
import dev.cairn.plan.WorkItem;
import dev.cairn.time.DayRange;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkLinesTest {
  private static WorkItem item(int day, Reason reason, String source) {
    LocalDate date = LocalDate.of(2025, 1, day);
    return new WorkItem(new DayRange(date, date), reason, List.of(source), List.of(), List.of());
  }

  @Test
  void scatteredDaysShareALineForEachReason() {
    List<WorkItem> work =
        new ArrayList<>(
            List.of(
                item(2, Reason.DIMENSION_CHANGED, "customers"),
                item(4, Reason.DIMENSION_CHANGED, "customers")));
    IntStream.of(1, 3, 5, 7, 9)
        .forEach(day -> work.add(item(day, Reason.SOURCE_CHANGED, day < 9 ? "orders" : "visits")));

    assertThat(WorkLines.of(work, item -> ""))
        .containsExactly(
            "~ 2025-01-01..2025-01-09      5 days in 5 ranges  source_changed: orders, visits",
            "~ 2025-01-02                   1 day  dimension_changed: customers",
            "~ 2025-01-04                   1 day  dimension_changed: customers");
  }
}
