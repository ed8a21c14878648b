package dev.cairn.answer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A table with a row filter or a column mask shows each user other rows, so what one user stored
 * answers nobody. Open-source Spark has neither. A column named as Unity Catalog's line in {@code
 * DESCRIBE TABLE} stands in for it.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GuardedSourcesTest {
  private Lakehouse lake;

  @BeforeAll
  void build(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.sql("CREATE SCHEMA clinic LOCATION '%s'".formatted(root.resolve("clinic")));
    lake.sql(
        "CREATE TABLE clinic.bills USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name') AS SELECT DATE '2025-05-01' AS day, 40 AS fee");
    lake.write(
        "copied.sql", "-- @cairn.materialization.type: table\nSELECT day, fee FROM clinic.bills");
    for (String name : List.of("bills", "copied")) {
      lake.write(
          name + "_metrics.yaml",
          """
          data_source:
            name: %1$s
            sql_table: clinic.%1$s
            dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
            measures: [{name: %1$s_fees, agg: sum, expr: fee, create_metric: true}]
          ---
          materialization: {name: %1$s_daily, metrics: [%1$s_fees], dimensions: [metric_time]}
          """
              .formatted(name));
    }
    cairn("materialize", "--all");
  }

  @AfterAll
  void dropSchema() {
    lake.sql("DROP SCHEMA clinic CASCADE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Row Filter", "# Column Masks"})
  void noTableAnswersForItNorForAViewOfIt(String line) {
    String sql = "SELECT day, sum(fee) FROM clinic.bills GROUP BY day";
    lake.sql("ALTER TABLE clinic.bills ADD COLUMN `%s` INT".formatted(line));
    try {
      for (String metric : List.of("bills_fees", "copied_fees")) {
        assertThat(cairn("query", "--metrics", metric, "--explain"))
            .contains("has a row filter or a column mask")
            .doesNotContain(": used");
      }
      assertThat(cairn("sql", sql, "--explain")).doesNotContain(": used");
    } finally {
      lake.sql("ALTER TABLE clinic.bills DROP COLUMN `%s`".formatted(line));
    }
    assertThat(cairn("query", "--metrics", "bills_fees", "--explain")).contains(": used");
  }

  private String cairn(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--definitions=" + lake.definitions(), "--set=cairn.schema=clinic"));
    Lakehouse.Outcome outcome = Lakehouse.runExactly(all);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out();
  }
}
