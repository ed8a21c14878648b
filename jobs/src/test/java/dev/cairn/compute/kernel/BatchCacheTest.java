package dev.cairn.compute.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.ComputedRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchCacheTest {
  @Test
  void rowsThatAreKeptFromKeptRowsDoNotCarryTheirPlans(@TempDir Path root) {
    Lakehouse.spark();
    Settings plain = Settings.load(Optional.empty(), Map.of("cairn.compute.tuned", "false"));
    try (Warehouse warehouse = Lakehouse.store(plain, Optional.of(root.toString())).warehouse();
        BatchCache cache = new BatchCache(warehouse)) {
      Dataset<Row> rows =
          warehouse
              .session()
              .sql("SELECT 0 AS " + GroupingLevel.LEVEL + ", DATE '0001-01-01' AS day, 1L AS n");
      for (int depth = 0; depth < 2; depth++) {
        rows =
            cache
                .keep(
                    rows.union(rows)
                        .groupBy(GroupingLevel.LEVEL, "day")
                        .agg(functions.sum("n").as("n")))
                .rows();
        assertThat(rows.queryExecution().optimizedPlan().toString())
            .doesNotContain("InMemoryRelation");
        rows = ComputedRows.of(warehouse, rows).rows();
        assertThat(rows.queryExecution().optimizedPlan().toString())
            .doesNotContain("InMemoryRelation");
      }
      assertThat(rows.collectAsList()).singleElement().hasToString("[0,0001-01-01,4]");
    }
  }
}
