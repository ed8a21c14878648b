package dev.cairn.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.text.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedTablesTest {
  private static final String COMMITS = "cairn/takings/_delta_log/*.json";

  private Lakehouse lake;

  @BeforeEach
  void build(@TempDir Path root) throws IOException {
    lake = Kiosks.built(root);
  }

  private Path firstFileOf(String table) throws IOException {
    return Kiosks.files(lake, "cairn/" + table + "/*.parquet").get(0);
  }

  private List<String> paidByDay() {
    JsonNode answer =
        lake.cairn(
            "query --metrics paid --group-by metric_time,kiosk__place --order metric_time"
                .split(" "));
    return List.of(0, 1, 2).stream().map(row -> answer.at("/rows/" + row + "/2").asText()).toList();
  }

  private void expireMarch1() {
    lake.edit(
        "takings.yaml",
        "sql_table: town.sales",
        "sql_table: town.sales\n  retention: " + Shop.backTo("03-01"));
    lake.sql("DELETE FROM @town.sales WHERE day = DATE '2025-03-01'");
  }

  @Test
  void aLostDataFileIsShownIsAnsweredAroundAndCostsJustItsDays() throws IOException {
    Path file = firstFileOf("takings");
    Files.delete(file);

    Lakehouse.Outcome status = lake.run("status");
    assertThat(status.err()).contains(file + " is missing");
    assertThat(status.json().findValue("calendar").asText()).isEqualTo("..#");
    assertThat(paidByDay()).containsExactly("1", "20", "300");
    assertThat(lake.refused(1, "maintain", "--all")).contains("Run materialize first");

    assertThat(lake.materialize()).containsExactly("03-01..03-02 missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
    assertThat(lake.run("materialize", "--all").err()).isEmpty();
  }

  @Test
  void aTableByNameIsRepairedOnceACommandHasFailedOnItsFile() throws IOException {
    lake.always("--set", "cairn.by-name=true");
    lake.materialize("--set", "cairn.batch.days=2");
    Path file =
        Path.of(
            URI.create(
                lake.sql(Kiosks.TAKINGS + " WHERE metric_time = '2025-03-01'")
                    .selectExpr("input_file_name()")
                    .first()
                    .getString(0)));
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
    assertThat(
            lake.refused(1, "query", "--metrics", "paid", "--group-by", "metric_time,kiosk__place"))
        .contains(file.getFileName() + " of cairn.takings is missing or cannot be read");

    assertThat(paidByDay()).containsExactly("1", "20", "300");
    assertThat(lake.materialize()).containsExactly("03-01..03-02 missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
    assertThat(lake.warehouse().resolve("cairn/_cairn/takings/ledgers/takings.damaged"))
        .doesNotExist();
  }

  @Test
  void theDaysOfAGarbledFileAreFoundInACheckpoint() throws IOException {
    lake.sql("ALTER TABLE @cairn.takings SET TBLPROPERTIES ('delta.checkpointInterval' = '1')");
    lake.sql("COMMENT ON TABLE @cairn.takings IS 'Checkpointed'");
    Kiosks.files(lake, "cairn/takings/_delta_log/*.checkpoint.parquet");
    Kiosks.garble(firstFileOf("takings"));

    assertThat(lake.materialize("--start-time", "2025-03-03"))
        .containsExactly("03-01..03-02 missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
  }

  @Test
  void lostFrozenDaysAreRefusedUntilTheLossIsAccepted() throws IOException {
    expireMarch1();
    Files.writeString(firstFileOf("takings"), "");
    Files.delete(firstFileOf("takings__states"));

    assertThat(lake.refused(1, "query", "--metrics", "paid")).contains("2025-03-02");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("cairn.takings has lost frozen days (2025-03-01)", "--allow-loss");
    assertThat(lake.materialize("--allow-loss")).containsExactly("03-02 missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT.subList(1, 3));
  }

  @Test
  void lostStatesAreComputedAgainAndStandInForFrozenDays() throws IOException {
    lake.edit(
        "takings.yaml",
        "{name: takings,",
        "{name: takings,  destinations: [{location: DW, rollups: [[metric_time__month]]}],");
    lake.materialize();
    Files.delete(firstFileOf("takings__states"));
    assertThat(lake.materialize()).containsExactly("03-01..03-02 missing");

    expireMarch1();
    Files.delete(firstFileOf("takings"));
    Files.delete(firstFileOf("takings__by_metric_time__month"));
    lake.materialize();
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
    assertThat(lake.rows("SELECT paid FROM @cairn.takings__by_metric_time__month"))
        .containsExactly("[321]");
  }

  @Test
  void aTableWithACutCommitIsNotTrustedAndIsBuiltAgain() throws IOException {
    Path commit = Kiosks.files(lake, COMMITS).get(1);
    Files.write(commit, Files.readAllLines(commit).subList(0, 1));

    assertThat(paidByDay()).containsExactly("1", "20", "300");
    assertThat(lake.run("materialize", "--all").err()).contains(commit + " is cut short");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
    assertThat(lake.run("materialize", "--all").err()).isEmpty();
  }

  @Test
  void aTableWithoutItsLogIsBuiltAgain() throws IOException {
    Path log = lake.warehouse().resolve("cairn/takings/_delta_log");
    FileUtils.deleteDirectory(log.toFile());
    DeltaLog.clearCache();

    assertThat(paidByDay()).containsExactly("1", "20", "300");
    assertThat(lake.run("materialize", "--all").err()).contains(log + " is missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theChecksumsOfLostCommitsDoNotSpoilTheNewOnes(int left) throws IOException {
    List<Path> commits = Kiosks.files(lake, COMMITS);
    for (Path commit : commits.subList(left, commits.size())) {
      Files.delete(commit);
    }
    lake.sql("UPDATE @town.sales SET day = DATE '2025-03-09' WHERE day = DATE '2025-03-03'");
    DeltaLog.clearCache();
    lake.materialize("--set", "cairn.batch.days=1");

    DeltaLog.clearCache();
    assertThat(lake.rows(Kiosks.TAKINGS))
        .isEqualTo(Kiosks.BUILT.stream().map(row -> row.replace("03-03", "03-09")).toList());
    for (Path checksum : Kiosks.files(lake, "cairn/takings/_delta_log/0*.crc")) {
      assertThat(Path.of(checksum.toString().replace(".crc", ".json")))
          .content()
          .contains(Json.read(Files.readString(checksum), JsonNode.class).path("txnId").asText());
    }
  }

  @Test
  void aCutCommitCostsNoFrozenDayOnceItIsRemoved() throws IOException {

    Files.delete(Kiosks.files(lake, "cairn/_cairn/takings/ledgers/takings__states.json").get(0));
    FileUtils.deleteDirectory(lake.warehouse().resolve("cairn/takings__states").toFile());
    expireMarch1();
    Path commit = Kiosks.files(lake, COMMITS).get(1);
    Files.writeString(commit, "");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains(commit + " is empty", "has lost frozen days (2025-03-01)");

    Files.delete(commit);
    assertThat(lake.materialize()).containsExactly("03-03 missing");
    assertThat(lake.rows(Kiosks.TAKINGS)).isEqualTo(Kiosks.BUILT);
    assertThat(lake.run("materialize", "--all").err()).isEmpty();
  }

  @Test
  void aLostOrGarbledCopyOfTheLedgerIsWrittenAgain() throws IOException {
    Path copy = Kiosks.files(lake, "cairn/_cairn/takings/ledgers/takings.json").get(0);
    String whole = Files.readString(copy);
    Files.writeString(copy, whole.replace("2025-03-03", "2025-03-04"));
    assertThat(lake.run("materialize", "--all").err()).contains(copy + " does not match");
    assertThat(copy).hasContent(whole);

    Files.delete(copy);
    assertThat(lake.run("materialize", "--all").err()).contains(copy + " is missing");
    assertThat(copy).hasContent(whole);
  }

  @Test
  void aDamagedHistoryKeepsTheRunsThatAreLeft() throws IOException {
    Files.writeString(Kiosks.files(lake, "cairn/cairn_runs/_delta_log/*.json").get(0), "");
    assertThat(lake.cairn("history").path("runs")).hasSize(1);
    lake.materialize("--force", "--start-time", "2025-03-03");
    assertThat(lake.rows("SELECT days FROM @cairn.cairn_runs")).containsExactly("[1]", "[3]");

    Files.writeString(firstFileOf("cairn_runs"), "cut");
    assertThat(lake.run("status").err()).contains("cairn_runs/part-", "has 3 bytes");
    lake.cairn("maintain", "--all");
    assertThat(lake.rows("SELECT days FROM @cairn.cairn_runs")).containsExactly("[1]");
  }

  @Test
  void aPartitionedTableKeepsItsOtherPartitions() throws IOException {
    lake.edit("takings.yaml", "{name: takings,", "{name: takings, partition_by: kiosk__place,");
    lake.materialize();
    Files.delete(Kiosks.files(lake, "cairn/takings/*=quay/*.parquet").get(0));

    assertThat(lake.materialize()).containsExactly("03-01 missing");
    assertThat(lake.rows("SELECT metric_time, kiosk__place, paid FROM @cairn.takings"))
        .isEqualTo(Kiosks.BUILT);
  }

  @Test
  void aTableWithACutCommitCanBeDropped() throws IOException {
    Files.writeString(Kiosks.files(lake, COMMITS).get(0), "");
    lake.cairn("drop-materialization", "--name", "takings");
    assertThat(lake.warehouse().resolve("cairn/takings")).doesNotExist();
  }
}
