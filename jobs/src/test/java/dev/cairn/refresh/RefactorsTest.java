package dev.cairn.refresh;

import static dev.cairn.Till.BY_MONTH;
import static dev.cairn.Till.listed;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.Till;
import dev.cairn.compute.RowComparison;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefactorsTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  @Test
  void aRenamedColumnAndARenamedMaterializationKeepTheirFrozenDays() {
    Till.define(lake, "amount, mean, buyers", "keep_states: true");
    lake.sql("ALTER TABLE @s.sales SET TBLPROPERTIES (delta.columnMapping.mode = 'name')");
    lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-01-05', 'north', 'cat@mail', NULL)");
    String first = lake.cairn("materialize", "--all").path("run").asText();
    String retention = "retention: " + Shop.backTo("01-05");
    Till.source(lake, "amount", retention);
    lake.sql("DELETE FROM @s.sales WHERE day = '2025-01-05'");
    lake.materialize();
    lake.sql("ALTER TABLE @s.sales RENAME COLUMN amount TO usd");
    lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-02-05', 'north', 'ann@mail', 2)");

    Till.source(lake, "usd * 2", retention);
    assertThat(lake.refused(1, "materialize", "--all", "--adopt"))
        .contains("not adopted", "amount is 1, a rebuild gives 2");
    Till.source(lake, "usd", retention);
    assertThat(lake.refused(1, "materialize", "--all")).contains("--adopt");
    assertThat(lake.materialize("--adopt")).containsExactly("02-05 source_changed");
    String totals = "query --metrics amount,mean,buyers";
    assertThat(rows(lake, totals)).isEqualTo("[[37,7.4,3]]");

    lake.edit("daily.yaml", "name: daily,", "name: by_day,");
    assertThat(lake.refused(1, "materialize", "--all")).contains("renamed_from: daily");
    lake.edit("daily.yaml", "name: by_day,", "name: by_day, renamed_from: daily,");
    assertThat(rows(lake, totals)).isEqualTo("[[37,7.4,3]]");
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.warehouse().resolve("cairn/daily")).doesNotExist();
    assertThat(lake.rows("SELECT sum(amount) FROM @cairn.by_day")).containsExactly("[37]");
    assertThat(rows(lake, BY_MONTH + " --as-of " + first)).isEqualTo("[[01-01,15],[02-01,20]]");
  }

  @Test
  void aTableWithoutDimensionsIsComparedBeforeItIsAdopted() {
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [amount], dimensions: [metric_time], destinations: [{location: DW, rollups: [[]]}]}");
    lake.materialize();
    Till.source(lake, "amount + 0", "");
    assertThat(lake.materialize("--adopt")).isEmpty();

    Dataset<Row> differing =
        RowComparison.differences(
            List.of(),
            List.of("amount"),
            lake.sql("SELECT 35 AS amount"),
            lake.sql("SELECT 36 AS amount"));
    assertThat(RowComparison.examples(List.of(), differing, ZoneOffset.UTC))
        .containsExactly("the total: amount is 35, a rebuild gives 36");
  }

  @Test
  void diffAndASandboxShowAnEditAndChangeNoFileOutside() throws IOException {
    lake.write(
        "paid.sql",
        "/* @cairn\nname: v.daily\nmaterialization: {strategy: delete+insert, incremental_key: day}\n@cairn */\nSELECT * FROM s.sales");
    lake.edit("sales.yaml", "s.sales", "v.daily");
    Till.define(lake, "amount, mean", "");
    lake.materialize();
    Map<Path, Long> before = files("cairn", "v");
    lake.edit("sales.yaml", "sum, expr: \"amount\"", "sum, expr: \"if(amount > 5, amount, 0)\"");
    assertThat(
            listed(
                lake.cairn("diff", "--all").path("differences"), "metric", "period", "old", "new"))
        .containsExactly("amount 01-01 15 10");
    assertThat(lake.run("diff", "--all", "--format", "markdown").out())
        .contains("| cairn.daily | amount | 2025-01-01 | 15 | 10 | -33.33% |");

    for (String schema : List.of("cairn", "s", "V")) {
      assertThat(lake.refused(1, "materialize", "--all", "--sandbox", schema))
          .contains("cannot be a sandbox");
    }
    assertThat(
            listed(
                lake.cairn("materialize", "--all", "--sandbox", "anna")
                    .at("/materializations/1/work"),
                "reason",
                "metrics"))
        .containsOnly("definition_changed [amount]");
    lake.sql("UPDATE @s.sales SET amount = 30 WHERE amount = 20");
    assertThat(lake.materialize("--sandbox", "anna")).containsOnly("02-05 source_changed");
    JsonNode answer = lake.cairn((BY_MONTH + " --sandbox anna").split(" "));
    assertThat(answer.path("read") + " " + answer.at("/rows/0/1") + " " + answer.at("/rows/1/1"))
        .isEqualTo("[\"anna.cairn_daily__by_metric_time__month\"] 10 30");
    assertThat(lake.rows("SELECT sum(amount) FROM @anna.v_daily")).containsExactly("[45]");
    lake.cairn("drop-materialization", "--all", "--sandbox", "anna");
    lake.cairn("maintain", "--all", "--sandbox", "anna");
    assertThat(lake.warehouse().resolve("anna/cairn_daily")).doesNotExist();
    assertThat(files("cairn", "v")).isEqualTo(before);
  }

  private Map<Path, Long> files(String... schemas) {
    return Stream.of(schemas)
        .flatMap(
            schema ->
                FileUtils.listFiles(lake.warehouse().resolve(schema).toFile(), null, true).stream())
        .collect(Collectors.toMap(File::toPath, File::lastModified));
  }
}
