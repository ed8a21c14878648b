package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static dev.cairn.plan.Model.everything;
import static dev.cairn.plan.Model.range;
import static dev.cairn.plan.Model.work;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.error.Refusal;
import dev.cairn.model.TableName;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class LostDaysTest {
  private final Model model = new Model();

  private void build() {
    model.write(days("01-01..02-28"));
    model.run(everything());
  }

  private Plan losing(String table, String days, PlanRequest request) {
    Function<TableName, Optional<Ledger>> recorded =
        name -> Optional.ofNullable(model.ledgers.get(name));
    Function<TableName, Optional<Ledger>> stored =
        name ->
            recorded
                .apply(name)
                .map(ledger -> name.table().equals(table) ? ledger.without(days(days)) : ledger);
    return Planner.plan(model.design(), request, new LostDays(recorded, stored), model, model);
  }

  @Test
  void lostDaysAreBuiltAgainAlsoOutsideTheRange() {
    build();
    assertThat(work(losing("sales", "01-05..01-06", range("02-01", "02-02"))))
        .containsExactly("01-05..01-06 missing");
  }

  @Test
  void aLostTableDoesNotHideThatItsSourceHasVanished() {
    build();
    model.delete(days("01-01..02-20"));
    assertThat(losing("sales", "01-01..02-28", everything()).refusals()).isNotEmpty();
  }

  @Test
  void lostStatesOfExpiredDaysAreRefused() {
    model.retention = "retention: 400 days";
    build();
    model.retention = "retention: 170 days";
    assertThat(losing("sales__states", "01-10..01-20", everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("cairn.sales__states has lost frozen days (2025-01-10..2025-01-11)");
  }

  @Test
  void lostDaysWithKeptDimensionValuesAreRefused() {
    model.options = "dimension_changes: keep";
    build();
    model.change(Reason.DIMENSION_CHANGED, days("01-15"));
    model.run(everything());

    assertThat(losing("sales__states", "01-20", everything()).refusals()).isEmpty();
    assertThat(losing("sales__states", "01-10..01-20", everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("has lost kept dimension values (2025-01-15)");
  }
}
