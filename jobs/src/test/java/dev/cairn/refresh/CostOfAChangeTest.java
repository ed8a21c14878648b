package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change to one source or one day reads nothing else, under the default settings. */
class CostOfAChangeTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
  }

  @Test
  void aLateRowUnderARunningTotalLeavesTheDistinctCountsOfAnotherSourceAlone() throws IOException {
    Shop.define(lake, "visits_ever, buyers, median_price, revenue", "[metric_time]", "");
    lake.materialize();
    lake.sql("INSERT INTO @shop.visits VALUES (2, TIMESTAMP '2025-01-22 12:00:00')");

    List<String> work = lake.withoutFilesOf("shop.orders", () -> lake.materialize());
    assertThat(work).containsExactly("01-22..02-18 source_changed");
    lake.verify();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void distinctCountsOverLongWindowsEqualThePlainQuery(boolean keepStates) {
    lake.write(
        "windows.yaml",
        """
        data_source:
          name: tickets
          sql_table: shop.orders
          identifiers: [{name: customer, type: foreign, expr: customer_id}]
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: codes, agg: count_distinct, expr: "nullif(pmod(hash(order_id), 70), 3)"}]
        ---
        metric: {name: codes_16d, type: cumulative, type_params: {measures: [codes], window: 16 days}}
        ---
        metric: {name: codes_mtd, type: cumulative, type_params: {measures: [codes], grain_to_date: month}}
        ---
        metric: {name: codes_ever, type: cumulative, type_params: {measures: [codes]}}
        """);
    Shop.define(
        lake, "codes_16d, codes_mtd, codes_ever", "[metric_time]", "keep_states: " + keepStates);
    lake.materialize();
    Shop.order(lake, "01-25", 5);
    lake.materialize();
    lake.verify();
  }

  /** Spark alone would take it for a file without rows. */
  @Test
  void aSourceFileThatWasCutToNothingFailsTheRun() throws IOException {
    Shop.define(lake, "revenue", "", "");
    for (String uri : lake.sql("SELECT * FROM @shop.customers").inputFiles()) {
      Files.write(Path.of(URI.create(uri)), new byte[0]);
    }
    assertThat(lake.refused(1, "materialize", "--all")).contains("customers");
  }
}
