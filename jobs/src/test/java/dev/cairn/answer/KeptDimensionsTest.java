package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** An answer takes kept dimension values from the tables that keep them, or is refused. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KeptDimensionsTest {
  private static final String BY_AISLE = "takings --group-by stall__aisle";

  private Lakehouse built;

  /** The stall moves, and then a late sale has its month merged again. */
  @BeforeAll
  void build(@TempDir Path root) {
    built = Tills.open(root, "('2025-05-01', 1, 30), ('2025-05-02', 2, 5)");
    Tills.stalls(built, "(1, 'east'), (2, 'yard')");
    Tills.store(
        built,
        "kept",
        "metrics: [takings], dimensions: [metric_time, stall__aisle], dimension_changes: keep,"
            + " destinations: [{location: DW, rollups: [[metric_time__month, stall__aisle]]}]");
    Tills.store(
        built,
        "latest",
        "metrics: [takings], dimensions: [metric_time, stall__aisle], destinations: [{location: DW, rollups: [[stall__aisle]]}]");
    built.materialize();
    built.sql("UPDATE @fair.stalls SET aisle = 'west' WHERE stall = 1");
    built.sql("INSERT INTO @fair.sales VALUES (DATE '2025-05-02', 2, 1)");
    built.materialize();
  }

  @Test
  void theyWinOverATableThatMatchesBetter() {
    assertThat(Tills.query(built, BY_AISLE + " --order stall__aisle"))
        .isEqualTo("[['east',30],['yard',6]]");
  }

  @Test
  void aStaleMonthIsNotTakenFromTheSources(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.sql("INSERT INTO @fair.sales VALUES (DATE '2025-05-02', 2, 1)");
    assertThat(Tills.query(lake, BY_AISLE + ",metric_time__month --order stall__aisle"))
        .contains("'east'", "30", "7")
        .doesNotContain("west");
  }

  @Test
  void aRollupThatIsBehindIsNotComputedFromTodaysValues(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    lake.sql("INSERT INTO @fair.sales VALUES (DATE '2025-05-02', 2, 1)");
    assertThat(lake.refused(1, "sql", "TABLE cairn.kept__by_metric_time__month_stall__aisle"))
        .contains("kept dimension values", "materialize --name kept");
  }

  @Test
  void aQueryThatTheirTablesCannotAnswerIsRefused() {
    assertThat(Tills.refusal(built, BY_AISLE + ",paid_by"))
        .contains("cairn.kept keeps values", "--start-time 2025-05-02", "--no-cache");
  }

  @Test
  void noCacheGivesTodaysValues() {
    assertThat(Tills.query(built, BY_AISLE + " --order stall__aisle --no-cache"))
        .isEqualTo("[['west',30],['yard',6]]");
  }

  @Test
  void plainSqlIsNotAnsweredFromThem() {
    assertThat(
            Tills.sql(
                built,
                "SELECT trunc(day, 'MM'), aisle, sum(amount) FROM fair.sales s LEFT JOIN fair.stalls t ON s.stall = t.stall GROUP BY 1, 2 ORDER BY 2"))
        .isEqualTo("[['2025-05-01','west',30],['2025-05-01','yard',6]]");
  }

  @Test
  void aMovedTableRestatesThemOnlyWithAllowLoss(@TempDir Path root) throws IOException {
    Lakehouse lake = built.copyTo(root);
    Lakehouse.copy(root.resolve("warehouse/fair/stalls"), root.resolve("warehouse/fair/moved"));
    lake.edit("sources.yaml", "fair.stalls", "fair.moved");
    assertThat(lake.refused(1, "materialize", "--name", "kept"))
        .contains("would restate the dimension values", "--allow-loss");
    lake.cairn("materialize", "--name", "kept", "--allow-loss");
    assertThat(lake.rows("SELECT stall__aisle, takings FROM @cairn.kept"))
        .containsExactly("[west,30]", "[yard,6]");
  }

  @Test
  void anEditedViewIsRefusedByNameToo(@TempDir Path root) {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 1, 30), ('2025-05-02', 2, 5)");
    lake.always("--set", "cairn.by-name=true");
    lake.edit("sources.yaml", "fair.sales", "cairn.sales");
    lake.write(
        "sales.sql",
        "-- @cairn.materialization.type: table\nSELECT day, stall, amount FROM fair.sales");
    keepEast(lake, "");

    lake.edit("sales.sql", "amount", "IF(stall = 1, 60, amount) AS amount");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("definition has changed", "keeps (2025-05-01)");
  }

  @Test
  void anEditedViewIsRefusedOnlyIfItChangesTheirFacts(@TempDir Path root) {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 1, 30), ('2025-05-02', 2, 5)");
    lake.edit("sources.yaml", "fair.sales", "mart.sales");
    lake.edit("sources.yaml", "fair.stalls", "mart.stalls");
    String header = "-- @cairn.name: mart.%s\n-- @cairn.materialization.type: table\n";
    lake.write(
        "sales.sql", header.formatted("sales") + "SELECT day, stall, amount FROM fair.sales");
    lake.write("stalls.sql", header.formatted("stalls") + "SELECT stall, aisle FROM fair.stalls");
    keepEast(lake, "");

    lake.edit("sales.sql", " FROM", ", 1 AS spare FROM");
    lake.edit("stalls.sql", " FROM", ", 1 AS spare FROM");
    lake.cairn("plan", "--all");
    assertThat(Tills.query(lake, BY_AISLE + " --order stall__aisle"))
        .isEqualTo("[['east',30],['yard',5]]");

    lake.edit("sales.sql", "amount", "IF(stall = 1, 60, amount) AS amount");
    assertThat(lake.refused(1, "plan", "--all")).contains("definition has changed", "--allow-loss");
    assertThat(lake.refused(1, "materialize", "--all")).contains("keeps (2025-05-01)");
  }

  @Test
  void aWiderColumnOfFilesCostsNoKeptDay(@TempDir Path root) throws IOException {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 1, 30)");
    Path files = Files.createDirectory(root.resolve("sales"));
    String header = "day,stall,amount\n";
    Files.writeString(files.resolve("a.csv"), header + "2025-05-01,1,30\n2025-05-02,2,5\n");
    lake.edit(
        "sources.yaml",
        "sql_table: fair.sales",
        "file: {path: '%s', format: csv}".formatted(files));
    keepEast(lake, ", destinations: [{location: DW, rollups: [[stall__aisle]]}]");

    Files.writeString(files.resolve("b.csv"), header + "2025-05-03,2,0.5\n");
    Files.writeString(files.resolve("c.csv"), header + "2025-05-01,1,0.5\n");
    assertThat(lake.refused(1, "plan", "--all"))
        .contains("column 'amount' as DECIMAL", "where it had BIGINT", "--allow-loss");
    Files.delete(files.resolve("c.csv"));
    assertThat(Tills.query(lake, BY_AISLE + " --order stall__aisle"))
        .matches(".*'east',30[.0]*].*'yard',5.50*].*");
    lake.materialize();
    assertThat(lake.rows("SELECT stall__aisle, double(takings) FROM @cairn.kept__by_stall__aisle"))
        .containsExactly("[east,30.0]", "[yard,5.5]");
  }

  private static void keepEast(Lakehouse lake, String settings) {
    Tills.stalls(lake, "(1, 'east'), (2, 'yard')");
    Tills.store(
        lake,
        "kept",
        "metrics: [takings], dimensions: [metric_time, stall__aisle], dimension_changes: keep"
            + settings);
    lake.materialize();
    lake.sql("UPDATE @fair.stalls SET aisle = 'west' WHERE stall = 1");
    lake.materialize();
  }
}
