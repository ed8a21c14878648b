package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static dev.cairn.plan.Model.everything;
import static dev.cairn.plan.Model.range;
import static dev.cairn.plan.Model.work;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.error.Refusal;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private final Model model = new Model();

  @BeforeEach
  void fillTheSource() {
    model.write(days("01-01..03-31"));
  }

  private static PlanRequest with(PlanRequest request, String flags) {
    return new PlanRequest(
        request.start(),
        request.end(),
        flags.contains("force"),
        flags.contains("drop"),
        flags.contains("loss"),
        request.today());
  }

  /** Makes the days up to and including February 14 expire. */
  private void expire() {
    model.retention =
        "retention: " + ChronoUnit.DAYS.between(days("02-14").first(), Model.TODAY) + " days";
  }

  @Test
  void onlyGapsAreFilledAndARerunIsIdle() {
    model.run(range("01-30", "02-02"));
    assertThat(work(model.run(everything())))
        .containsExactly("01-01..01-29 missing", "02-03..03-31 missing");
    assertThat(model.plan(everything()).idle()).isTrue();
  }

  @Test
  void aTotalThatDropsDaysIsStaleUntilAllOfItsColumnsAreComputedAgain() {
    model.rollups = "[[customer__channel]]";
    model.run(everything());
    model.factor = 2;
    PlanRequest shorter =
        new PlanRequest(
            Optional.of(days("02-01").first()), Optional.empty(), false, true, false, Model.TODAY);
    // Both of the wide table's commits land, and the total's first.
    Iterator<Boolean> lands = List.of(true, true, true, false, true).iterator();
    model.run(shorter, lands::next);
    assertThat(work(model.plan(range("02-01", null))))
        .containsExactly("02-01..03-31 definition_changed");
  }

  @Test
  void aMonthIsNotMergedFromStatesThatMissedRowsBeforeTheyExpired() {
    model.metrics = "[orders]";
    model.run(everything());
    model.write(days("02-10"));
    model.run(range("03-01", "03-31"));
    expire();
    model.write(days("02-20"));
    TablePlan month = model.plan(everything()).tables().get(1);
    assertThat(month.step().days()).isEqualTo(DaySet.NONE);
    assertThat(month.frozen()).isEqualTo(days("01-01..02-28"));
  }

  @Test
  void droppingDaysWhoseWindowReadsExpiredDaysIsALoss() {
    model.metrics = "[weekly]";
    model.rollups = "[]";
    model.run(range("02-15", null));
    expire();
    model.factor = 2;
    PlanRequest shorter =
        new PlanRequest(
            Optional.of(days("03-01").first()), Optional.empty(), false, true, false, Model.TODAY);
    assertThat(model.plan(shorter).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("--drop-outdated", "2025-02-15..2025-02-20");
  }

  @Test
  void aRunWithoutAnEndStopsAtToday() {
    model.write(days("12-24"));
    assertThat(work(model.plan(everything()))).containsExactly("01-01..06-30 missing");
  }

  @Test
  void aLateRowReachesItsWindowsAndOffsets() {
    model.metrics = "[weekly, earlier]";
    model.rollups = "[]";
    model.run(everything());
    model.write(days("01-05"));
    Plan plan = model.plan(everything());
    assertThat(work(plan)).containsExactly("01-05..01-11 source_changed");
    assertThat(plan.stateWork().days()).isEqualTo(days("01-05"));
  }

  @Test
  void aMonthMergesStatesAndReadsOnlyTheDayThatChanged() {
    model.metrics = "[orders, revenue]";
    model.run(everything());
    model.write(days("01-05"));
    assertThat(model.plan(everything()).reads().values()).containsExactly(days("01-05"));
  }

  @Test
  void staleDaysOutsideTheRangeWaitForALaterRun() {
    model.run(everything());
    model.write(days("01-05,03-05"));
    assertThat(model.run(range("03-01", null)).leftStale().days()).isEqualTo(days("01-05"));
    assertThat(work(model.plan(everything()))).containsExactly("01-05 source_changed");
  }

  @Test
  void aChangedMetricIsRebuiltForEveryDayHeldWhateverTheRange() {
    model.run(everything());
    model.factor = 2;
    Plan plan = model.plan(range("03-31", "03-31"));
    assertThat(work(plan)).containsExactly("01-01..03-31 definition_changed");
    assertThat(WorkItem.of(plan).get(0).metrics()).containsExactly("revenue");
    assertThat(plan.unboundedReads().values()).containsExactly(days("01-01..02-28"));
    assertThat(model.plan(with(range("03-31", "03-31"), "drop")).wide().after().held())
        .isEqualTo(days("03-31"));
  }

  @Test
  void aRenamedMetricAndARemovedOneCostNoComputation() {
    model.run(everything());
    model.metrics = "[orders, takings]";
    Plan plan = model.plan(everything());
    assertThat(plan.wide().migration().orElseThrow().kept())
        .isEqualTo(Map.of("orders", "orders", "takings", "revenue"));
    assertThat(plan.reads()).isEmpty();
  }

  @Test
  void anAddedRollupIsTheOnlyTableBuilt() {
    model.run(everything());
    model.rollups = "[[metric_time__month], [customer__channel]]";
    assertThat(model.plan(range("03-31", null)).tables())
        .extracting(TablePlan::idle)
        .containsExactly(true, true, false);
  }

  @Test
  void keptDimensionsAreRestatedOnceTheOptionIsGone() {
    model.options = "dimension_changes: keep";
    model.run(everything());
    model.change(Reason.DIMENSION_CHANGED, days("01-15"));
    assertThat(model.run(everything()).idle()).isTrue();
    model.options = "";
    assertThat(work(model.plan(everything()))).containsExactly("01-15 dimension_changed");
  }

  @Test
  void anOpaqueSourceRedoesTheRangeTheLookbackOrEverything() {
    model.opaque = true;
    model.run(everything());
    assertThat(work(model.plan(everything()))).containsExactly("01-01..03-31 unverifiable");
    assertThat(work(model.plan(range("02-01", "02-03"))))
        .containsExactly("02-01..02-03 unverifiable");
    model.options = "lookback: 3 days";
    model.write(days("04-01..04-10"));
    assertThat(work(model.plan(everything())))
        .containsExactly("03-29..03-31 unverifiable", "04-01..04-10 missing");
  }

  @Test
  void vanishedDaysAreRefusedUntilTheyAreForced() {
    model.run(everything());
    model.delete(days("01-01..01-10"));
    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("orders", "2025-01-01..2025-01-10", "retention", "--force");
    assertThat(model.plan(with(everything(), "force")).refusals()).isNotEmpty();
    assertThat(model.plan(with(range("01-01", "01-05"), "force")).refusals()).isNotEmpty();
    model.run(with(range("01-01", "01-10"), "force"));
    assertThat(model.plan(everything()).idle()).isTrue();
  }

  @Test
  void halfOfTheDaysOrKeysMayGoButNotMore() {
    model.run(everything());
    model.delete(days("02-15..03-31"));
    model.customers = 50;
    assertThat(model.plan(everything()).refusals()).isEmpty();
    model.delete(days("02-14"));
    model.customers = 49;
    assertThat(model.plan(everything()).refusals())
        .hasSize(2)
        .last()
        .asString()
        .contains("customers", "51 of its 100 keys");
  }

  @Test
  void expiredDaysAreFrozenEvenUnderForce() {
    model.run(everything());
    expire();
    model.delete(days("01-01..02-14"));
    Plan plan = model.run(with(everything(), "force"));
    assertThat(plan.wide().frozen()).isEqualTo(days("01-01..02-14"));
    assertThat(plan.wide().step().days()).isEqualTo(days("02-15..03-31"));
    // February's distinct count would need days that are gone.
    assertThat(plan.tables().get(1).frozen()).isEqualTo(days("01-01..02-28"));
    assertThat(model.plan(with(range("01-01", "01-02"), "force loss")).wide().step().days())
        .isEqualTo(days("01-01..01-02"));
  }

  @Test
  void takingBackARetentionDoesNotMakeExpiredDaysFresh() {
    model.run(everything());
    expire();
    model.delete(days("01-01..02-14"));
    model.run(everything());
    model.retention = "";
    assertThat(model.plan(everything()).refusals()).isNotEmpty();
  }

  @Test
  void frozenDaysTakeANewMetricButNotAChangedOrRemovedOne() {
    model.metrics = "[orders, revenue]";
    model.run(everything());
    expire();
    model.metrics = "[orders, revenue, buyers]";
    assertThat(model.run(everything()).wide().after().columns().get("buyers").absent())
        .isEqualTo(days("01-01..02-14"));
    assertThat(model.plan(everything()).idle()).isTrue();
    model.factor = 2;
    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("Changing 'revenue'", "--allow-loss");
    assertThat(model.plan(with(everything(), "loss")).refusals()).isEmpty();
    model.metrics = "[orders, buyers]";
    assertThat(model.plan(everything()).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("Removing 'revenue'");
  }

  @Test
  void aMetricAddedAfterTheExpiryStopsNoOtherMetric() {
    model.metrics = "[orders]";
    model.rollups = "[[metric_time__month], [customer__channel]]";
    model.run(everything());
    expire();
    model.metrics = "[orders, revenue]";
    model.run(everything());
    model.write(days("02-20"));
    List<TablePlan> tables = model.run(everything()).tables();
    assertThat(tables)
        .extracting(table -> table.step().days())
        .containsExactly(days("02-20"), days("02-01..02-28"), days("01-01..03-31"));
    assertThat(tables)
        .extracting(table -> table.step().blank("revenue"))
        .containsExactly(DaySet.NONE, days("02-01..02-28"), days("01-01..03-31"));
    assertThat(model.plan(everything()).idle()).isTrue();
  }

  @Test
  void aFirstBuildLeavesOutWhatWouldReadExpiredDays() {
    model.metrics = "[weekly]";
    model.rollups = "[]";
    expire();
    Plan plan = model.plan(everything());
    assertThat(work(plan)).containsExactly("02-21..03-31 missing");
    assertThat(plan.wide().unbuildable()).isEqualTo(days("01-01..02-20"));
  }

  @Test
  void aYoungSourceHasLostNothingToItsRetention() {
    model.metrics = "[ever]";
    model.rollups = "[]";
    model.retention = "retention: 2 years";
    assertThat(work(model.plan(everything()))).containsExactly("01-01..03-31 missing");
  }

  @Test
  void ttlAndFirstTimestampBoundWhatIsHeld() {
    model.options = "first_timestamp: 2025-01-10";
    assertThat(model.run(everything()).wide().after().held()).isEqualTo(days("01-10..03-31"));
    model.options = "ttl: " + ChronoUnit.DAYS.between(days("02-15").first(), Model.TODAY) + " days";
    Plan plan = model.run(everything());
    assertThat(plan.tables())
        .extracting(table -> table.after().held())
        .containsExactly(days("02-15..03-31"), days("02-01..03-31"));
    assertThat(model.plan(everything()).idle()).isTrue();
  }

  @Test
  void batchesCoverEachPeriodOnce() {
    Plan plan = model.plan(everything());
    NavigableMap<LocalDate, Long> bytes = new TreeMap<>();
    plan.sourceDays().days().forEach(day -> bytes.put(day, 10L));
    List<DayRange> batches = Batches.cut(bytes, 400, 1000);
    assertThat(batches)
        .extracting(DayRange::last)
        .startsWith(days("02-09").first(), days("03-21").first())
        .hasSize(3);
    assertThat(batches)
        .extracting(batch -> plan.tables().get(1).step().part(batch).days())
        .containsExactly(days("01-01..01-31"), days("02-01..02-28"), days("03-01..03-31"));
  }

  @Test
  void theCalendarShowsEachKindOfDay() {
    model.run(range(null, "03-20"));
    expire();
    model.write(days("03-01"));
    Plan plan = model.plan(everything());
    assertThat(DayStatuses.of(plan, plan.wide()).draw(days("02-12..03-23").ranges().get(0)))
        .isEqualTo("***" + "#".repeat(14) + "!" + "#".repeat(19) + "...");
  }
}
