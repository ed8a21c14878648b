package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.FailingLogStore;
import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedViewsTest {
  private static final String BY_DAY = "type: table, strategy: delete+insert, incremental_key: day";
  private static final List<String> ALL = List.of("[1]", "[20]", "[300]");

  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Kiosks.built(root);
    Files.delete(lake.definitions().resolve("takings.yaml"));
    lake.always("--set", "cairn.batch.days=2");
  }

  private void define(String materialization) {
    lake.write(
        "copied.sql",
        "/* @bruin\nname: mart.copied\nmaterialization: {%s}\n@bruin */\nSELECT day, paid FROM town.sales"
            .formatted(materialization));
  }

  private List<String> paid() {
    return lake.rows("SELECT paid FROM @mart.copied");
  }

  private Path first(String glob) throws IOException {
    return Kiosks.files(lake, "mart/" + glob).get(0);
  }

  @Test
  void aCrashBetweenTwoBatchesAppendsNoDayTwice() {
    define("type: table, strategy: append, incremental_key: day");
    AtomicInteger allowed = new AtomicInteger(1);
    Consumer<String> crash =
        table -> {
          if (table.equals("copied") && allowed.getAndDecrement() <= 0) {
            throw new UncheckedIOException(new IOException("Crash"));
          }
        };
    assertThat(FailingLogStore.with(crash, () -> lake.refused(1, "materialize", "--all")))
        .contains("Crash");
    assertThat(paid()).containsExactly("[1]", "[20]");

    assertThat(lake.materialize()).containsExactly("03-03 missing");
    assertThat(paid()).isEqualTo(ALL);
  }

  @Test
  void aViewByDayGetsBackTheDaysOfALostFileAndAllAfterACutCommit() throws IOException {
    define(BY_DAY);
    lake.materialize();
    Files.delete(first("copied/*.parquet"));
    Files.writeString(first("_cairn/copied/dependence.json"), "{");

    assertThat(lake.materialize()).containsExactly("03-01..03-02 unverifiable");
    assertThat(paid()).isEqualTo(ALL);

    Files.writeString(first("copied/_delta_log/*.json"), "");
    lake.materialize();
    assertThat(paid()).isEqualTo(ALL);
    assertThat(lake.run("materialize", "--all").err()).isEmpty();
  }

  @Test
  void rowsThatAViewHasGatheredAreGivenUpOnlyOnRequest() throws IOException {
    define("type: table, strategy: merge, unique_key: day");
    lake.materialize();
    Files.delete(first("copied/*.parquet"));

    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("mart.copied has lost rows that it had gathered");
    lake.materialize("--allow-loss");
    assertThat(paid()).isEqualTo(ALL);
  }

  @Test
  void theCutFileOfAViewThatIsNotStoredIsWrittenAgain() throws IOException {
    define("type: view");
    lake.materialize();
    Path file = first("copied/_view.json");
    String whole = Files.readString(file);
    Files.writeString(file, whole.substring(0, 20));

    assertThat(lake.run("materialize", "--all").err()).contains(file + " is cut short");
    assertThat(file).hasContent(whole);
  }

  @Test
  void aMetricOverAViewWithACutFileIsRightBeforeAndAfterTheRepair() throws IOException {
    define(BY_DAY);
    lake.write(
        "over.yaml",
        """
        data_source:
          name: copies
          sql_table: mart.copied
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: paid, agg: sum, create_metric: true}]
        ---
        materialization: {name: over, metrics: [paid], dimensions: [metric_time]}
        """);
    lake.materialize();
    Files.writeString(first("copied/*.parquet"), "cut");

    assertThat(lake.cairn("query", "--metrics", "paid").at("/rows/0/0").asInt()).isEqualTo(321);
    assertThat(lake.cairn("sql", "SELECT sum(paid) FROM mart.copied").at("/rows/0/0").asInt())
        .isEqualTo(321);
    lake.materialize();
    assertThat(lake.rows("SELECT paid FROM @cairn.over")).isEqualTo(ALL);
  }
}
