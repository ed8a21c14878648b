package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static dev.cairn.plan.Model.everything;
import static dev.cairn.plan.Model.work;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.error.Refusal;
import dev.cairn.time.DaySet;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeptValuesTest {
  private static final PlanRequest ACCEPTING =
      new PlanRequest(Optional.empty(), Optional.empty(), false, false, true, Model.TODAY);

  private final Model model = new Model();

  @BeforeEach
  void build() {
    model.options = "dimension_changes: keep";
    model.write(days("01-01..02-28"));
    model.run(everything());
  }

  private void keepJanuary15() {
    model.change(Reason.DIMENSION_CHANGED, days("01-15"));
    model.run(everything());
  }

  @Test
  void aChangedMetricIsRefusedWhereItWouldRestateKeptDays() {
    keepJanuary15();
    model.factor = 2;
    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("cairn.sales keeps (2025-01-15)", "--allow-loss");
  }

  @Test
  void aChangeThatNoRunHasSeenYetIsKeptToo() {
    model.change(Reason.DIMENSION_CHANGED, days("01-15"));
    model.factor = 2;
    assertThat(model.plan(everything()).refusals()).hasSize(1);
  }

  @Test
  void factsThatAreCreatedAgainRestateNoKeptDayUnasked() {
    model.recreate();
    assertThat(work(model.run(everything()))).containsExactly("01-01..02-28 unverifiable");
    keepJanuary15();
    model.recreate();

    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("Source 'orders'", "cairn.sales keeps (2025-01-15)", "--allow-loss");
    model.run(ACCEPTING);
    assertThat(model.plan(everything()).idle()).isTrue();
    model.assertFreshDaysAreRight();
  }

  @Test
  void factsThatChangeOnEveryDayRestateNoKeptDayUnasked() {
    keepJanuary15();
    model.write(days("01-15"));
    assertThat(model.plan(everything()).refusals()).isEmpty();
    model.write(days("01-01..02-28"));
    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("has changed on every day", "keeps (2025-01-15)");
  }

  @Test
  void aMetricChangesFreelyWhileNothingIsKept() {
    model.factor = 2;
    assertThat(model.plan(everything()).refusals()).isEmpty();
  }

  @Test
  void anAddedMetricIsRefusedOnlyIfItNeedsTheSources() {
    keepJanuary15();
    model.metrics = "[orders, revenue, buyers, takings]";
    assertThat(model.plan(everything()).refusals()).isEmpty();
    model.metrics = "[orders, revenue, buyers, earlier]";
    assertThat(model.plan(everything()).refusals()).hasSize(1);
  }

  @Test
  void aRevisedMetricIsRefusedWhereItWouldRestateKeptDays() {
    model.metrics = "[orders, earlier]";
    model.run(everything());
    keepJanuary15();
    TableDesign wide = model.design().wide();
    Map<String, String> former = Map.of(wide.columns().get(1).hash(), "former");
    model.ledgers.computeIfPresent(wide.name(), (name, ledger) -> ledger.withRevisions(former));

    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("cairn.sales keeps (2025-01-15, 2025-01-18)", "--allow-loss");
    model.run(ACCEPTING);
    assertThat(model.ledgers.values()).allMatch(ledger -> ledger.stale().isEmpty());
  }

  @Test
  void anAcceptedLossRestatesTheDayInEveryTable() {
    keepJanuary15();
    model.factor = 2;
    model.run(ACCEPTING);
    assertThat(model.ledgers.values()).allMatch(ledger -> ledger.stale().isEmpty());
    model.assertFreshDaysAreRight();
  }

  @Test
  void aMonthMergedFromKeptStatesStaysMarked() {
    model.rollups = "[[metric_time__month, customer__channel], [metric_time__month]]";
    model.run(everything());
    keepJanuary15();
    model.write(days("01-20"));
    assertThat(model.run(everything()).tables())
        .extracting(table -> table.after().stale().days())
        .containsExactly(days("01-15"), days("01-15"), DaySet.NONE);
  }
}
