package dev.cairn.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.View;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ViewPlannerTest {
  private static final LocalDate TODAY = LocalDate.of(2025, 1, 20);
  private static final String DAILY = "SELECT * FROM t WHERE d = {{ ds }}";
  private static final String RANGED =
      "SELECT * FROM t WHERE d BETWEEN {{ start_date }} AND {{ end_date }}";

  private Optional<Ledger> ledger = Optional.empty();
  private DaySet changed = DaySet.NONE;
  private DaySet withRows = days("01..20");
  private Optional<ViewDependencies.Age> age = Optional.empty();
  private DaySet ownDays = DaySet.NONE;
  private int back;
  private boolean together;
  private boolean repeatable = true;
  private boolean edited;
  private boolean force;

  private static DaySet days(String days) {
    return DaySet.parse(days.replaceAll("\\d\\d", "2025-01-$0"));
  }

  /** Plans against a source with rows from January 1 to today, and carries the plan out. */
  private ViewPlan run(String settings, String sql, String range) {
    View view =
        Definitions.read(
                List.of(
                    new DefinitionFile(
                        "v.sql", "-- @cairn.materialization: {" + settings + "}\n" + sql)),
                "")
            .views()
            .get(0);
    var read =
        new ViewDependencies.Read(
            "t", ViewDependencies.Role.TIMED, "", "d", List.of("d"), -back, 0, false);
    var dependencies =
        new ViewDependencies(
            "",
            Map.of("d", "date", "k", "int"),
            List.of(),
            "d",
            "d",
            List.of(age.map(read::aged).orElse(read)),
            repeatable,
            together,
            true,
            "");
    ViewDesign design =
        ViewDesign.of(
            view,
            view.name(),
            Hashes.of(sql),
            ZoneOffset.UTC,
            dependencies,
            table -> Optional.empty());
    Optional<DaySet> bounds = Optional.of(days(range)).filter(given -> !given.isEmpty());
    PlanRequest request =
        new PlanRequest(
            bounds.map(DaySet::first), bounds.map(DaySet::last), force, false, false, TODAY);
    StaleDays marks = StaleDays.of(Reason.SOURCE_CHANGED, "t", changed);
    ViewPlan plan =
        ViewPlanner.plan(
            design,
            request,
            DaySet.NONE,
            new StoredView(ledger, edited ? DaySet.ALL : DaySet.NONE, Optional.empty()),
            (tracked, before, unverifiable) ->
                new InputInspector.Observation(
                    "v", tracked.spine() ? ownDays : withRows, 0, 0, marks));
    ledger = Optional.of(plan.after());
    changed = DaySet.NONE;
    return plan;
  }

  @Test
  void aChangeReachesTheDaysThatReadItAndWaitsOutsideTheRange() {
    back = 2;
    String settings = "strategy: delete+insert, incremental_key: d";
    run(settings, DAILY, "01..20");
    changed = days("05,15");
    ViewPlan plan = run(settings, DAILY, "14..16");
    assertThat(plan.days()).isEqualTo(days("15..16"));
    assertThat(plan.leftStale().days()).isEqualTo(days("05..07,17"));
    assertThat(run(settings, DAILY, "").days()).isEqualTo(days("05..07,17"));
    assertThat(run(settings, DAILY, "").idle()).isTrue();
  }

  @Test
  void aReplacedViewFollowsASourceThatDropsExpiredRows() {
    String settings = "strategy: create+replace, retention: 10 days, first_timestamp: 2025-01-01";
    run(settings, RANGED, "");
    changed = days("01..05");
    withRows = days("06..20");
    assertThat(run(settings, RANGED, "").days()).isEqualTo(days("01..20"));
    assertThat(run(settings, RANGED, "").idle()).isTrue();
  }

  @Test
  void aDayThatExpiredUnbuiltIsLeftToAnswersWhileItHasRows() {
    String settings = "strategy: delete+insert, incremental_key: d, retention: 10 days";
    ViewPlan plan = run(settings, "SELECT * FROM t", "");
    assertThat(plan.days()).isEqualTo(days("11..20"));
    assertThat(plan.pendingDays()).isEqualTo(new ViewPlan.PendingDays(days("01..10"), DaySet.NONE));
    changed = days("01..10");
    withRows = days("11..20");
    assertThat(run(settings, "SELECT * FROM t", "").forAnswer().idle()).isTrue();
  }

  @Test
  void aMergeOwesItsExpiredDaysAndTheLaterOnesThatMustWinOverThem() {
    String settings =
        "strategy: merge, unique_key: k, first_timestamp: 2025-01-01, retention: 10 days";
    ViewPlan plan = run(settings, DAILY, "");
    assertThat(plan.days()).isEqualTo(days("11..20"));
    assertThat(plan.pendingDays().days()).isEqualTo(days("01..10"));
    assertThat(run(settings, DAILY, "").forAnswer().days()).isEqualTo(days("01..20"));
  }

  @Test
  void aFrozenDayOfAMergeIsOwedIfALiveRowThatItReadsChanges() {
    back = 5;
    String settings = "strategy: merge, unique_key: k, first_timestamp: 2025-01-01";
    run(settings, DAILY, "");
    changed = days("13");
    ViewPlan plan = run(settings + ", retention: 10 days", DAILY, "");
    assertThat(plan.pendingDays().days()).isEqualTo(days("13..20"));
  }

  @Test
  void aChangeOfEveryDayLeavesNoFrozenDayInArrears() {
    String settings = "strategy: delete+insert, incremental_key: d";
    run(settings, "SELECT * FROM t", "");
    changed = DaySet.ALL;
    ViewPlan plan = run(settings + ", retention: 10 days", "SELECT * FROM t", "");
    assertThat(plan.days()).isEqualTo(days("11..20"));
    assertThat(plan.pendingDays().days()).isEqualTo(DaySet.NONE);
  }

  @Test
  void aTotalOverItsRangeIsNotStartedAgainAfterTheExpiredDays() {
    together = true;
    String settings = "strategy: delete+insert, incremental_key: d";
    run(settings, RANGED, "01..20");
    changed = days("01..10,15");
    withRows = days("11..20");
    ViewPlan plan = run(settings + ", retention: 10 days", RANGED, "");
    assertThat(plan.days()).isEqualTo(DaySet.NONE);
    assertThat(plan.pendingDays().lost()).isEqualTo(days("01..10"));
  }

  @Test
  void aMonthIsAsOldAsItsRowsAndNotAsItsFirstDay() {
    age = Optional.of(new ViewDependencies.Age("sold", 0, 30));
    withRows = days("01");
    ownDays = days("14..19");
    String settings = "strategy: delete+insert, incremental_key: d, retention: ";
    assertThat(run(settings + "10 days", "SELECT * FROM t", "").days().contains(withRows.first()))
        .isTrue();
    changed = days("01");
    assertThat(run(settings + "10 days", "SELECT * FROM t", "").days()).isEqualTo(days("01"));
    changed = days("01");
    ownDays = days("16..19");
    ViewPlan afterExpiry = run(settings + "5 days", "SELECT * FROM t", "");
    assertThat(afterExpiry.forAnswer().idle()).isTrue();
    assertThat(afterExpiry.refusals()).isEmpty();
  }

  @Test
  void appendWaitsForADayToEndAndNeverRepeatsOne() {
    assertThat(run("strategy: append", DAILY, "18..20").days()).isEqualTo(days("18..19"));
    force = true;
    changed = days("18");
    assertThat(run("strategy: append", DAILY + " AND TRUE", "17..20").days()).isEqualTo(days("17"));
  }

  @Test
  void aDayToComeIsBuiltUnlessItCouldNotBeBuiltAgain() {
    withRows = days("01..10,28");
    String byDay = "strategy: delete+insert, incremental_key: d, first_timestamp: 2025-01-01";
    assertThat(first(byDay, "SELECT * FROM t").days()).isEqualTo(days("01..28"));
    assertThat(first(byDay, DAILY).days()).isEqualTo(days("01..10,28"));
    assertThat(first(byDay.replace("delete+insert", "append"), RANGED))
        .extracting(ViewPlan::days, ViewPlan::early)
        .containsExactly(days("01..10"), days("11..28"));
    repeatable = false;
    assertThat(first(byDay + ", lookback: 3 days", RANGED).early()).isEqualTo(days("11..28"));
  }

  private ViewPlan first(String settings, String sql) {
    ledger = Optional.empty();
    return run(settings, sql, "");
  }

  @Test
  void replacingHoldsTheEndDayAloneOrTheRange() {
    assertThat(run("type: table", DAILY, "01..10").after().held()).isEqualTo(days("10"));
    assertThat(run("type: table", DAILY, "").after().held()).isEqualTo(days("20"));
    assertThat(run("type: table", RANGED, "03..09").days()).isEqualTo(days("03..09"));
    ViewPlan narrower = run("type: table", RANGED, "04..05");
    assertThat(narrower.days()).isEqualTo(days("04..05")).isEqualTo(narrower.after().held());
  }

  @Test
  void daysThatDependOnTheirRangeAreComputedTogether() {
    together = true;
    run("strategy: delete+insert, incremental_key: d", RANGED, "01..05");
    assertThat(run("strategy: delete+insert, incremental_key: d", RANGED, "07").days())
        .isEqualTo(days("01..07"));
  }

  @Test
  void whatCannotBeProvedIsRecomputedForItsLookback() {
    repeatable = false;
    String settings = "strategy: delete+insert, incremental_key: d, lookback: 3 days";
    run(settings, "SELECT * FROM t", "");
    assertThat(run(settings, "SELECT * FROM t", "").days()).isEqualTo(days("18..20"));
  }

  @Test
  void anOutsideWriteRebuildsAViewButLeavesHistoryAlone() {
    run("strategy: delete+insert, incremental_key: d", DAILY, "01..09");
    edited = true;
    ViewPlan rebuilt = run("strategy: delete+insert, incremental_key: d", DAILY, "09");
    assertThat(rebuilt.rewrite()).isEqualTo(ViewPlan.Rewrite.ALL);
    assertThat(rebuilt.days()).isEqualTo(days("01..09"));

    run("strategy: merge, unique_key: k", DAILY, "01..09");
    assertThat(run("strategy: merge, unique_key: k", DAILY, "01..09").idle()).isTrue();
  }
}
