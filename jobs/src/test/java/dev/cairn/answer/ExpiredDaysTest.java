package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** An answer takes expired days from a table that has them, or is refused. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExpiredDaysTest {
  private Lakehouse built;

  /** The distinct count freezes May in the rollup, which then misses a late sale. */
  @BeforeAll
  void build(@TempDir Path root) {
    built = Tills.open(root, "('2025-05-01', 1, 300), ('2025-05-20', 1, 20), ('2025-06-03', 1, 1)");
    Tills.store(
        built,
        "daily",
        "metrics: [takings, prices], dimensions: [metric_time], destinations: [{location: DW, rollups: [[metric_time__month]]}]");
    built.materialize();
    built.edit(
        "sources.yaml",
        "sql_table: fair.sales",
        "sql_table: fair.sales\n  retention: " + Shop.backTo("05-10"));
    built.sql("DELETE FROM @fair.sales WHERE day < '2025-05-10'");
    built.sql("INSERT INTO @fair.sales VALUES (DATE '2025-05-20', 1, 4)");
    built.materialize();
  }

  @Test
  void aFrozenMonthGivesWayToStatesThatHaveItsLateRows() {
    assertThat(
            Tills.query(built, "takings --group-by metric_time__month --order metric_time__month"))
        .isEqualTo("[['2025-05-01',324],['2025-06-01',1]]");
  }

  @Test
  void aMonthThatNoTableHasRightIsRefusedUpToTheNextOne() {
    assertThat(Tills.refusal(built, "prices --group-by metric_time__month"))
        .contains("first day that can be answered is 2025-06-01");
  }

  @Test
  void aDimensionThatNoTableHasIsAnsweredFromTheFirstDayThatIsLeft() {
    assertThat(Tills.refusal(built, "takings --group-by paid_by"))
        .contains("Source 'sales'", "--start-time 2025-05-11", "--no-cache");
    assertThat(Tills.query(built, "takings --group-by paid_by --start-time 2025-05-11"))
        .isEqualTo("[['cash',25]]");
  }

  @Test
  void aDayThatExpiredBeforeItWasBuiltLeavesNoSilentGap(@TempDir Path root) {
    Lakehouse lake =
        Tills.open(root, "('2025-05-01', 1, 300), ('2025-05-05', 1, 20), ('2025-06-03', 1, 1)");
    Tills.store(lake, "daily", "metrics: [takings], dimensions: [metric_time]");
    lake.materialize("--end-time", "2025-05-02");
    lake.edit(
        "sources.yaml",
        "sql_table: fair.sales",
        "sql_table: fair.sales\n  retention: " + Shop.backTo("05-10"));
    lake.sql("DELETE FROM @fair.sales WHERE day < '2025-05-10'");

    assertThat(Tills.refusal(lake, "takings")).contains("--start-time 2025-05-06");
  }

  @Test
  void aChangedDefinitionDoesNotShrinkATotal(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("sources.yaml", "agg: sum, expr: amount", "agg: sum, expr: amount * 1");
    assertThat(Tills.refusal(lake, "takings")).contains("2025-05-11");
    assertThat(Tills.query(lake, "takings --no-cache")).isEqualTo("[[25]]");
  }

  @Test
  void aRenamedMetricKeepsItsFrozenDaysBeforeARun(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("sources.yaml", "name: takings", "name: income");
    lake.edit("daily.yaml", "takings", "income");
    assertThat(Tills.sql(lake, "SELECT sum(income) FROM cairn.daily")).isEqualTo("[[325]]");
  }

  @Test
  void allowLossEmptiesOnlyTheChangedMetricOnFrozenDays(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("sources.yaml", "agg: sum, expr: amount", "agg: sum, expr: amount * 2");
    lake.materialize("--allow-loss");
    assertThat(lake.rows("SELECT metric_time, takings, prices FROM @cairn.daily"))
        .containsExactly("[2025-05-01,null,1]", "[2025-05-20,48,2]", "[2025-06-03,2,1]");
  }

  @Test
  void dropOutdatedLeavesOnlyTheRange(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("sources.yaml", "agg: sum, expr: amount", "agg: sum, expr: amount * 2");
    lake.materialize("--drop-outdated", "--start-time", "2025-06-01", "--allow-loss");
    assertThat(lake.rows("SELECT metric_time, takings, prices FROM @cairn.daily"))
        .containsExactly("[2025-06-03,2,1]");
  }

  @Test
  void aRetentionThatIsLengthenedOrRemovedDoesNotShrinkATotal(@TempDir Path root)
      throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("sources.yaml", Shop.backTo("05-10"), Shop.backTo("01-10"));
    assertThat(Tills.refusal(lake, "takings"))
        .contains("earlier retention", "--start-time 2025-05-02");
    lake.edit("sources.yaml", "retention: " + Shop.backTo("01-10"), "");
    assertThat(Tills.refusal(lake, "takings")).contains("--start-time 2025-05-02");
    assertThat(lake.refused(1, "sql", "TABLE cairn.daily")).contains("earlier retention");
  }

  @Test
  void anotherNameOrDestinationLeavesNoFrozenDayBehindUnasked(@TempDir Path root)
      throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.edit("daily.yaml", "name: daily", "name: daily, destination_table: marts.days");
    assertThat(lake.refused(1, "plan", "--all")).contains("cairn.daily,", "(2025-05-01)");
    lake.edit("daily.yaml", "name: daily, destination_table: marts.days", "name: days");
    assertThat(Tills.refusal(lake, "takings")).contains("cairn.daily,", "--start-time 2025-05-11");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("renamed_from: daily", "--allow-loss");
    lake.materialize("--allow-loss");
    assertThat(Tills.query(lake, "takings")).isEqualTo("[[25]]");
  }
}
