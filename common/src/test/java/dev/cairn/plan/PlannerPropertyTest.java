package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerPropertyTest {
  private static final List<List<String>> SHAPES =
      List.of(
          List.of("[orders, revenue, buyers]", "[[metric_time__month], [customer__channel]]"),
          List.of("[takings, buyers]", "[[metric_time__week], [metric_time__month]]"),
          List.of("[orders, weekly, earlier]", "[[metric_time]]"),
          List.of("[ever, revenue]", "[]"));

  private static DaySet someDays(Random random, int most) {
    LocalDate first = LocalDate.of(2025, 1, 2).plusDays(random.nextInt(70));
    return DaySet.between(first, first.plusDays(random.nextInt(most)));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void whateverHappensFreshDaysEqualARebuild(int seed) {
    Random random = new Random(seed);
    Model model = new Model();
    model.write(Model.days("01-01..02-20"));
    for (int round = 0; round < 60; round++) {
      switch (random.nextInt(6)) {
        case 0 -> model.write(someDays(random, 4));
        case 1 -> model.delete(someDays(random, 1));
        case 2 -> model.change(Reason.DIMENSION_CHANGED, someDays(random, 3));
        case 3 -> model.factor = 1 + random.nextInt(2);
        case 4 -> model.options = random.nextBoolean() ? "keep_states: true" : "";
        default -> {
          List<String> shape = SHAPES.get(random.nextInt(SHAPES.size()));
          model.metrics = shape.get(0);
          model.rollups = shape.get(1);
        }
      }
      DaySet range = someDays(random, 30);
      Request request =
          new Request(
              Optional.of(range.first()).filter(day -> random.nextBoolean()),
              Optional.of(range.last()).filter(day -> random.nextBoolean()),
              random.nextInt(8) == 0,
              random.nextInt(8) == 0,
              false,
              Model.TODAY);
      boolean crashes = random.nextInt(3) == 0;
      model.run(request, () -> !crashes || random.nextBoolean());
      model.assertFreshDaysAreRight();
    }
    model.run(Model.everything());
    Plan last = model.plan(Model.everything());
    assertThat(last.idle()).isTrue();
    assertThat(last.wide().ledger().stale()).isEqualTo(Marks.NONE);
    model.assertFreshDaysAreRight();
  }

  @ParameterizedTest(name = "rows on {0} days of the week")
  @CsvSource({"7, 1000", "5, 14000"})
  void theLedgerStaysSmallOverTenYearsOfDailyRuns(int weekdays, int bytes) {
    Model model = new Model();
    Design design = model.design();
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
                  Request.everything(day),
                  name -> known.filter(unused -> name.equals(design.wide().name())),
                  model)
              .wide()
              .after();
    }
    assertThat(ledger.held().ranges()).hasSize(1);
    assertThat(Json.write(ledger)).hasSizeLessThan(bytes);
    assertThat(Json.read(Json.write(ledger), Ledger.class)).isEqualTo(ledger);
  }
}
