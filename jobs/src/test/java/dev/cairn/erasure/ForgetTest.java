package dev.cairn.erasure;

import static dev.cairn.Till.BY_MONTH;
import static dev.cairn.Till.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.Shop;
import dev.cairn.Till;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForgetTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) throws IOException {
    lake = Till.open(root);
  }

  @Test
  void aKeyLeavesEveryFileAndTheTotalsStay() throws IOException {
    lake.sql(
        "CREATE TABLE @s.people USING delta AS SELECT email, 'web' AS channel FROM VALUES ('ann@mail'), ('bob@mail') AS v(email)");
    lake.write(
        "people.yaml",
        "data_source: {name: people, sql_table: s.people, identifiers: [{name: customer, type: primary, expr: email}], dimensions: [{name: channel, type: categorical}]}");
    Till.define(lake, "amount, buyers", "keep_states: true");
    lake.write(
        "customers.yaml",
        "materialization: {name: by_customer, metrics: [amount], dimensions: [metric_time, customer, customer__channel], partition_by: customer, destinations: [{location: FAST_CACHE}]}");
    lake.write(
        "letters.sql",
        "/* @cairn\nmaterialization: {strategy: append, incremental_key: day}\n@cairn */\nSELECT day, concat('To <', upper(email), '>') AS heading FROM s.sales");
    String first = lake.cairn("materialize", "--all").path("run").asText();
    lake.sql("UPDATE @s.sales SET amount = 12 WHERE amount = 10");
    lake.materialize();
    lake.cairn("materialize", "--name", "daily", "--sandbox", "anna");
    Till.source(lake, "amount", "retention: " + Shop.backTo("01-05"));
    lake.sql("DELETE FROM @s.sales WHERE day = '2025-01-05'");
    lake.materialize();

    String[] forget = {"forget", "--entity", "customer", "--key", "ann@mail"};
    assertThat(lake.refused(1, forget))
        .contains("source 'people'", "source 'sales'")
        .doesNotContain("ann@");
    lake.sql("DELETE FROM @s.sales WHERE email LIKE 'ann%'");
    lake.sql("DELETE FROM @s.people WHERE email LIKE 'ann%'");
    assertThat(lake.cairn(forget).toString())
        .contains("anna.daily__states", "cairn.letters", "FAST_CACHE")
        .doesNotContain("ann@");
    for (String schema : List.of("cairn", "anna")) {
      for (File file : FileUtils.listFiles(lake.warehouse().resolve(schema).toFile(), null, true)) {
        assertThat(file + " " + contentOf(file))
            .doesNotContainIgnoringCase("ann@")
            .doesNotContainIgnoringCase("ann%40");
      }
    }
    assertThat(lake.rows("SELECT count(*) FROM @cairn.letters")).containsExactly("[2]");
    lake.always("--set", "cairn.compute.method=rows");
    lake.materialize();
    assertThat(rows(lake, "query --metrics amount,buyers")).isEqualTo("[[33,2]]");
    assertThat(rows(lake, "query --metrics amount --group-by customer"))
        .isEqualTo("[[bob@mail,21]]");
    assertThat(lake.refused(1, "query", "--metrics", "amount", "--group-by", "customer__channel"))
        .contains("2025-01-05");
    assertThat(rows(lake, BY_MONTH + " --as-of " + first)).isEqualTo("[[01-01,15],[02-01,20]]");
    assertThat(
            rows(
                lake,
                "query --metrics amount --group-by metric_time,customer,customer__channel --as-of "
                    + first))
        .isEqualTo("[[01-06,bob@mail,web,1],[02-05,bob@mail,web,20]]");
    lake.cairn("verify", "--name", "daily", "--name", "by_customer");
  }

  @Test
  void statesThatAreNoLongerKeptAreEmptiedAndStopNothing() {
    Till.source(
        lake,
        "amount",
        "  - {name: sizes, agg: count_distinct, expr: amount, create_metric: true}");
    Till.define(lake, "amount, sizes", "keep_states: true");
    lake.materialize();
    String states = "SELECT to_json(struct(*)) FROM @cairn.daily__states";
    assertThat(lake.rows(states).toString()).contains("\"value\":10");
    Till.define(lake, "amount, sizes", "");
    lake.materialize();

    lake.cairn("forget", "--entity", "customer", "--key", "10");
    assertThat(lake.rows(states).toString()).doesNotContain("\"value\"");

    Till.define(lake, "amount, sizes", "keep_states: true");
    lake.sql("UPDATE @s.sales SET amount = 4 WHERE amount = 10");
    lake.materialize();
    assertThat(rows(lake, "query --metrics amount,sizes --group-by metric_time__month"))
        .isEqualTo("[[01-01,9,2],[02-01,20,1]]");
  }

  @Test
  void aSecondKeyThatTheRecordNeverHadIsForgotten() {
    lake.write(
        "customers.yaml",
        "materialization: {name: by_customer, metrics: [amount], dimensions: [metric_time, customer]}");
    lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-01-05', 'north', 'cy@mail', 2)");
    lake.materialize();
    for (String key : List.of("cy@mail", "ann@mail")) {
      lake.sql("UPDATE @s.sales SET amount = amount + 1 WHERE email = 'bob@mail'");
      lake.materialize();
      lake.sql("DELETE FROM @s.sales WHERE email = '%s'".formatted(key));
      assertThat(lake.cairn("forget", "--entity", "customer", "--key", key).toString())
          .contains("cairn.by_customer__changes");
    }
    assertThat(lake.rows("SELECT customer, amount FROM @cairn.by_customer"))
        .containsExactlyInAnyOrder("[bob@mail,22]", "[bob@mail,3]");
  }

  private String contentOf(File file) throws IOException {
    if (!file.getName().matches("[^.].*\\.parquet")) {
      return new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1);
    }
    Path copy =
        Files.copy(
            file.toPath(), lake.definitions().resolveSibling(UUID.randomUUID() + ".parquet"));
    return Lakehouse.spark().read().parquet(copy.toString()).collectAsList().toString();
  }
}
