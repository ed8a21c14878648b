package dev.cairn.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet stands in for the connector, since Spark offers both the same filters. */
class TextFiltersTest {
  @Test
  void onlyFiltersOnOtherTypesReachTheSource(@TempDir Path root) {
    String folder = root.resolve("rows").toString();
    Dataset<Row> made =
        new Lakehouse(root)
            .sql(
                "SELECT id, text AS `the.sku`, named_struct('sku', text) AS item FROM VALUES (1, 'A_1'), (2, 'AB1'), (3, NULL) t(id, text)");
    made.write().parquet(folder);
    Dataset<Row> rows = made.sparkSession().read().parquet(folder);
    Dataset<Row> kept = TextFilters.keptInSpark(rows);
    assertThat(kept.schema()).isEqualTo(rows.schema());
    assertThat(kept.collectAsList()).containsExactlyInAnyOrderElementsOf(rows.collectAsList());
    for (String filter :
        List.of("startswith(`the.sku`, 'A_')", "contains(item.sku, '_')", "`the.sku` = 'A_1'")) {
      assertThat(pushed(rows, filter)).contains("sku");
      assertThat(pushed(kept, filter + " AND id < 3"))
          .contains("LessThan(id,3)")
          .doesNotContain("sku");
      assertThat(kept.where(filter).collectAsList()).map(row -> row.get(0)).containsExactly(1);
    }
  }

  private static String pushed(Dataset<Row> rows, String filter) {
    return rows.where(filter).queryExecution().sparkPlan().collectLeaves().head()
            instanceof FileSourceScanExec scan
        ? scan.metadata().apply("PushedFilters")
        : "";
  }
}
