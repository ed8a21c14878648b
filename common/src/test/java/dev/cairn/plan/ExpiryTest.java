package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Days that expire between two runs. The first run is on March 5, and the retention is 10 days. */
class ExpiryTest {
  private final Model model = new Model();

  @BeforeEach
  void build() {
    model.metrics = "[orders]";
    model.retention = "retention: 10 days";
    model.write(days("03-01..03-04"));
    runOn("03-05");
  }

  private Plan runOn(String day) {
    model.today = days(day).first();
    model.drop(DaySet.before(model.today.minusDays(9)));
    return model.run(PlanRequest.everything(model.today));
  }

  private static TablePlan month(Plan plan) {
    return plan.tables().get(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOpenMonthFreezesIfRowsCameAndExpiredUnseen(boolean logged) {
    model.logged = logged;
    model.write(days("03-05..03-20"));
    Plan plan = runOn("03-20");

    assertThat(month(plan).frozen()).isEqualTo(days("03-01..03-31"));
    assertThat(plan.states().stale().days().intersect(plan.expired()))
        .isEqualTo(days("03-05..03-10"));
  }

  @Test
  void theLedgerRemembersMissedDaysThatNoTableHolds() {
    model.write(days("03-05..04-20"));
    runOn("04-20");
    assertThat(runOn("04-21").wide().after().inputs().values())
        .anySatisfy(seen -> assertThat(seen.lost()).isEqualTo(days("03-01..04-11")));
  }

  @Test
  void aSourceThatCannotBeInspectedIsTakenToHaveHadThem() {
    model.opaque = true;
    model.write(days("03-05..03-20"));
    assertThat(month(runOn("03-20")).frozen()).isEqualTo(days("03-01..03-31"));
  }

  @Test
  void aLogWithoutRowsForThoseDaysProvesThatNoneWereMissed() {
    model.write(days("03-20"));
    assertThat(month(runOn("03-20")).step().days()).isEqualTo(days("03-01..03-31"));
    model.assertFreshDaysAreRight();
  }

  @Test
  void aLaterLookAtTheSameVersionProvesItWithoutALog() {
    model.logged = false;
    model.ledgers.replaceAll(
        (name, ledger) -> {
          TreeMap<String, InputCheckpoint> inputs = new TreeMap<>(ledger.inputs());
          inputs.replaceAll((key, seen) -> seen.after(DaySet.before(days("03-19").first())));
          return ledger.withInputs(inputs);
        });
    model.write(days("03-20"));
    assertThat(month(runOn("03-20")).frozen()).isEqualTo(DaySet.NONE);
  }

  @Test
  void aLateRowThatExpiresUnseenStopsTheWindowsThatReadIt() {
    model.metrics = "[orders, weekly]";
    model.rollups = "[]";
    runOn("03-05");
    model.write(days("03-02,03-06..03-13"));
    Plan plan = runOn("03-13");

    assertThat(plan.wide().after().stale().days()).isEqualTo(days("03-02..03-04"));
    assertThat(plan.wide().unbuildable()).isEqualTo(days("03-05..03-08"));
  }

  @Test
  void aRunOnTheLastDayBeforeADayExpiresSettlesIt() {
    runOn("03-11");
    model.write(days("03-01..03-02,03-12"));
    assertThat(month(runOn("03-12")).frozen()).isEqualTo(DaySet.NONE);
  }

  @Test
  void aLedgerThatDoesNotSayWhenItLookedIsReadAndWrittenAsBefore() {
    String text = "{\"version\":\"1\",\"days\":\"\",\"lost\":\"\",\"unborn\":\"\",\"count\":0}";
    assertThat(Json.write(Json.read(text, InputCheckpoint.class))).isEqualTo(text);
  }
}
