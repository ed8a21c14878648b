package dev.cairn.audit;

import static dev.cairn.Till.BY_MONTH;
import static dev.cairn.Till.listed;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.FailingLogStore;
import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.Till;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeRecordTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  private String run(String... more) {
    return lake.cairn(
            Stream.concat(Stream.of("materialize", "--all"), Stream.of(more))
                .toArray(String[]::new))
        .path("run")
        .asText();
  }

  private List<String> changes(String more) {
    return listed(
        lake.cairn(("changes --all " + more).strip().split(" ")).path("changes"),
        "dimensions",
        "metric",
        "old",
        "new",
        "reason",
        "sources");
  }

  @Test
  void valuesThatMoveAreListedAndUndoneThroughEditsOfTheDefinition() {
    Till.define(lake, "amount, top", "");
    String first = run();
    lake.sql("UPDATE @s.sales SET amount = 15, shop = 'south' WHERE amount = 10");
    lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-02-06', 'north', 'bob@mail', 2)");
    JsonNode report = lake.cairn("materialize", "--all");
    String second = report.path("run").asText();
    assertThat(report.at("/materializations/0/moved/values").asInt()).isEqualTo(6);
    assertThat(listed(report.at("/materializations/0/moved/largest"), "metric", "old", "new"))
        .containsExactly("amount null 15", "top null 15");
    assertThat(changes("--metrics amount"))
        .containsExactly(
            "{metric_time:01-05,shop:north} amount 10 null source_changed [sales]",
            "{metric_time:01-05,shop:south} amount null 15 source_changed [sales]",
            "{metric_time__month:01-01} amount 15 20 source_changed [sales]",
            "{metric_time__month:02-01} amount 20 22 missing []");
    assertThat(changes("--start-time 2025-02-20")).hasSize(1);

    Till.source(lake, "amount * 1.5", "");
    Till.define(lake, "amount, buyers", "");
    String third = run();
    lake.write(
        "daily.yaml",
        "materialization: {name: daily, metrics: [takings], dimensions: [metric_time]}");
    run();
    assertThat(changes("--since " + third))
        .isNotEmpty()
        .allMatch(line -> line.endsWith("null definition_changed []"));
    lake.sql("VACUUM @cairn.daily RETAIN 0 HOURS");
    lake.sql("DELETE FROM @s.sales");

    assertThat(
            rows(lake, "query --metrics amount,top --group-by metric_time,shop --as-of " + first))
        .isEqualTo("[[01-05,north,10,10],[01-06,north,1,1],[01-06,null,4,4],[02-05,north,20,20]]");
    assertThat(
            rows(
                lake,
                "query --metrics top --group-by metric_time,shop --where shop='south' --as-of "
                    + second))
        .isEqualTo("[[01-05,south,15]]");
    assertThat(rows(lake, BY_MONTH + " --as-of " + second)).isEqualTo("[[01-01,20],[02-01,22]]");
    assertThat(rows(lake, BY_MONTH + " --start-time 2025-02-10 --as-of " + third))
        .isEqualTo("[[02-01,33.0]]");
    assertThat(
            lake.refused(1, "query", "--metrics", "amount", "--group-by", "shop", "--as-of", first))
        .contains("cairn.daily had it by metric_time, shop");
    assertThat(lake.refused(1, (BY_MONTH + " --as-of 2025-03-01").split(" "))).contains("'daily'");
    assertThat(lake.refused(1, (BY_MONTH + " --as-of 20250301-101010-abcdef").split(" ")))
        .contains("neither a run nor a time");
    assertThat(lake.refused(2, (BY_MONTH + " --as-of 2999-01-01").split(" ")))
        .contains("still to come");
  }

  @Test
  void aMetricThatIsRenamedBesideItsTwinKeepsItsEarlierValues() {
    lake.write(
        "gross.yaml", "metric: {name: gross, type: measure_proxy, type_params: {measure: amount}}");
    Till.define(lake, "amount, gross", "");
    String first = run();
    Till.define(lake, "gross, takings", "");
    run();
    assertThat(rows(lake, BY_MONTH + " --as-of " + first)).isEqualTo("[[01-01,15],[02-01,20]]");
  }

  @Test
  void aChangeThatWasRecordedAndNotCommittedCountsOnceItIs() {
    Till.define(lake, "amount", "");
    String first = run();
    lake.sql("UPDATE @s.sales SET amount = 15 WHERE amount = 10");
    FailingLogStore.with(
        table -> {
          if (table.equals("daily")) {
            throw new UncheckedIOException(new IOException("Crash"));
          }
        },
        () -> lake.refused(1, "materialize", "--all"));
    assertThat(changes(""))
        .containsExactly("{metric_time__month:01-01} amount 15 20 source_changed [sales]");
    lake.sql("UPDATE @s.sales SET amount = 16 WHERE amount = 15");
    run();
    assertThat(lake.rows("SELECT old, new FROM @cairn.daily__changes WHERE metric IS NOT NULL"))
        .containsExactly("[10,16]", "[15,20]", "[20,21]");
    assertThat(lake.rows("SHOW TBLPROPERTIES @cairn.daily__changes"))
        .contains("[delta.dataSkippingNumIndexedCols,3]");
    String day =
        "query --metrics amount --group-by metric_time,shop --end-time 2025-01-05 --as-of " + first;
    assertThat(rows(lake, day)).isEqualTo("[[01-05,north,10]]");

    lake.sql("UPDATE @cairn.daily SET amount = 0 WHERE metric_time = '2025-01-05'");
    assertThat(lake.refused(1, day.split(" "))).contains("no longer known for 2025-01-05");
  }

  @ParameterizedTest(name = "by a restore: {0}")
  @ValueSource(booleans = {false, true})
  void aCommitThatWasMadeAndThenLostIsNotTakenForOneThatFailed(boolean restore) throws IOException {
    Till.define(lake, "amount", "");
    String day =
        "query --metrics amount --group-by metric_time,shop --end-time 2025-01-05 --as-of ";
    String first = run();
    lake.sql("UPDATE @s.sales SET amount = 15 WHERE amount = 10");
    String lost = run();
    long newest = lake.sql("DESCRIBE HISTORY @cairn.daily LIMIT 1").first().getLong(0);
    if (restore) {
      lake.sql("RESTORE TABLE @cairn.daily TO VERSION AS OF " + (newest - 1));
    } else {
      Files.delete(lake.warehouse().resolve("cairn/daily/_delta_log/%020d.json".formatted(newest)));
      DeltaLog.clearCache();
    }
    assertThat(lake.refused(1, (day + lost).split(" "))).contains("no longer known");
    lake.sql("UPDATE @s.sales SET amount = 16 WHERE amount = 15");
    String last = run();
    assertThat(lake.refused(1, (day + lost).split(" "))).contains("no longer known");
    if (restore) {
      assertThat(lake.refused(1, (day + first).split(" "))).contains("no longer known");
    } else {
      assertThat(rows(lake, day + first)).isEqualTo("[[01-05,north,10]]");
    }
    assertThat(rows(lake, day + last)).isEqualTo("[[01-05,north,16]]");
    assertThat(
            lake.rows(
                "SELECT old, new FROM @cairn.daily__changes WHERE metric IS NOT NULL AND `table` = 'cairn.daily'"))
        .containsExactly("[10,15]", "[10,16]");
  }

  @Test
  void maintainKeepsTheLongerPeriodsOfAnEarlierDefinitionAndNotesWhatItTakes() {
    String daily = "materialization: {name: daily, metrics: [amount], dimensions: [%s], %s}";
    String asOf = Till.BY_MONTH + " --start-time 2025-%s-01 --as-of ";
    lake.write("daily.yaml", daily.formatted("metric_time__month", ""));
    String monthly = run();
    lake.write("daily.yaml", daily.formatted("metric_time, shop", ""));
    run();
    lake.write("daily.yaml", daily.formatted("metric_time, shop", "ttl: " + Shop.backTo("02-03")));
    run();
    lake.cairn("maintain", "--all");
    assertThat(rows(lake, asOf.formatted("02") + monthly)).isEqualTo("[[02-01,20]]");

    lake.write("daily.yaml", daily.formatted("metric_time, shop", ""));
    assertThat(lake.refused(1, (asOf.formatted("01") + monthly).split(" ")))
        .contains("no longer known for 2025-01");
    assertThat(rows(lake, asOf.formatted("02") + monthly)).isEqualTo("[[02-01,20]]");
  }

  @Test
  void maintainTrimsTheRecordAndTheLaterRunsCanStillBeUndone() {
    Till.define(lake, "amount", "keep_changes: 5 days");
    run();
    lake.sql("UPDATE @s.sales SET amount = 15 WHERE amount = 10");
    String old = run();
    lake.sql("UPDATE @cairn.daily__changes SET `at` = `at` - INTERVAL 9 DAYS");
    lake.sql("UPDATE @s.sales SET amount = 25 WHERE amount = 20");
    run();
    lake.cairn("maintain", "--all");
    assertThat(lake.rows("SELECT old, new FROM @cairn.daily__changes WHERE metric IS NOT NULL"))
        .containsExactly("[20,25]", "[20,25]");
    assertThat(rows(lake, BY_MONTH + " --as-of " + LocalDate.now(ZoneOffset.UTC).minusDays(2)))
        .isEqualTo("[[01-01,20],[02-01,20]]");
    assertThat(lake.refused(1, (BY_MONTH + " --as-of " + old).split(" ")))
        .contains("keeps its changes for 5 days");
  }
}
