package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerPropertyTest {
  /** {@code -Dseed=N -Dhistories=N} tries others. */
  @Test
  void whateverHappensFreshDaysEqualARebuildAndFrozenDaysStay() {
    int first = Integer.getInteger("seed", 1);
    List<String> failures = new ArrayList<>();
    for (int seed = first; seed < first + Integer.getInteger("histories", 200); seed++) {
      PlannerHistory history = new PlannerHistory(seed);
      try {
        history.play();
      } catch (AssertionError | RuntimeException e) {
        failures.add("Seed %d, after %s: %s".formatted(seed, history.steps(), e));
      }
    }
    assertThat(failures.stream().sorted(Comparator.comparing(String::length)).limit(3))
        .as("The shortest of %d failures", failures.size())
        .isEmpty();
  }

  @ParameterizedTest(name = "rows on {0} days of the week")
  @CsvSource({"7, 1000", "5, 14000"})
  void theLedgerStaysSmallOverTenYearsOfDailyRuns(int weekdays, int bytes) {
    Model model = new Model();
    MaterializationDesign design = model.design();
    LocalDate first = LocalDate.of(2015, 1, 5);
    Ledger ledger = design.wide().emptyLedger();
    for (LocalDate day :
        first
            .datesUntil(first.plusYears(10))
            .filter(day -> day.getDayOfWeek().getValue() <= weekdays)
            .toList()) {
      model.write(DaySet.between(day, day));
      Optional<Ledger> known = Optional.of(ledger);
      ledger =
          Planner.plan(
                  design,
                  PlanRequest.everything(day),
                  name -> known.filter(unused -> name.equals(design.wide().name())),
                  model,
                  model)
              .wide()
              .after();
    }
    assertThat(ledger.held().ranges()).hasSize(1);
    assertThat(Json.write(ledger)).hasSizeLessThan(bytes);
    assertThat(Json.read(Json.write(ledger), Ledger.class)).isEqualTo(ledger);
  }
}
