package dev.cairn.platform;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.Reach;
import dev.cairn.Shop;
import dev.cairn.Till;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.store.Store;
import dev.cairn.table.VersionedTable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables whose files only Spark may touch, as those that Unity Catalog manages. */
class ManagedTablesTest {
  private static final String ROWS =
      "SELECT metric_time, customer__channel, revenue FROM managed.sales";

  private Lakehouse lake;
  private Path storage;

  @BeforeEach
  void openShop(@TempDir Path root) throws IOException {
    lake = Shop.open(root);
    storage = root.resolve("__unitystorage");
    lake.sql("CREATE SCHEMA managed LOCATION '%s'".formatted(storage.resolve("schema")));
    for (String table : List.of("orders", "customers")) {
      Lakehouse.copy(lake.warehouse().resolve("shop/" + table), storage.resolve(table));
      lake.sql(
          "CREATE TABLE managed.%s USING delta LOCATION '%s'"
              .formatted(table, storage.resolve(table)));
      lake.edit("sources.yaml", "shop." + table, "managed." + table);
    }
  }

  @AfterEach
  void dropSchema() {
    lake.sql("DROP SCHEMA managed CASCADE");
  }

  private JsonNode cairn(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(
        List.of(
            "--format=json", "--definitions=" + lake.definitions(), "--set=cairn.schema=managed"));
    Lakehouse.Outcome outcome = Lakehouse.runExactly(all);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.json();
  }

  @Test
  void areKeptUpToDateByNameWithTheirStateInATable() {
    Shop.define(lake, "orders, revenue", "", "cluster_by: [customer__channel]");
    cairn("materialize", "--all");
    lake.sql("ALTER TABLE managed.sales SET TBLPROPERTIES (team = 'finance')");
    String identity = "id, properties.team, clusteringColumns";
    List<Row> before =
        lake.sql("DESCRIBE DETAIL managed.sales").selectExpr(identity.split(", ")).collectAsList();

    lake.sql("INSERT INTO managed.orders VALUES (9000, 77, 7.5, DATE '2025-02-03')");
    assertThat(Sales.work(cairn("plan", "--all"))).containsExactly("2025-02-03 source_changed");
    lake.sql("INSERT INTO managed.customers VALUES (77, 'shop')");
    lake.sql("DELETE FROM managed.sales WHERE metric_time = '2025-01-22'");
    assertThat(Sales.work(cairn("materialize", "--all")))
        .contains("2025-01-22 unverifiable")
        .hasSize(2);
    assertThat(
            lake.sql("DESCRIBE DETAIL managed.sales")
                .selectExpr(identity.split(", "))
                .collectAsList())
        .isEqualTo(before);

    Shop.define(lake, "revenue", "", "cluster_by: [customer__channel]");
    cairn("materialize", "--all");
    assertThat(
            lake.sql("DESCRIBE DETAIL managed.sales")
                .selectExpr(identity.split(", "))
                .collectAsList())
        .isEqualTo(before);
    assertThat(lake.rows(ROWS))
        .isEqualTo(
            lake.rows(
                "SELECT day, channel, sum(price) FROM managed.orders LEFT JOIN managed.customers USING (customer_id) GROUP BY 1, 2 "));
    assertThat(storage.resolve("schema/_cairn")).doesNotExist();

    cairn("drop-materialization", "--name=sales");
    assertThat(
            lake.sql("SHOW TABLES IN managed")
                .where("NOT isTemporary")
                .select("tableName")
                .collectAsList())
        .map(row -> row.getString(0))
        .containsExactlyInAnyOrder("orders", "customers", "cairn_runs", "cairn_state");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLIENT", "QUERIES"})
  void oneOfTwoRivalsGetsALockInTheStateTable(Reach reach) {
    Store store =
        Lakehouse.store(Settings.load(Optional.empty(), reach.settings()), Optional.empty());
    try (Warehouse warehouse = store.warehouse()) {
      StatePath lock = store.stateRoot(new TableName(List.of("managed", "sales"))).child("lock");
      for (String number : List.of("1", "2")) {
        List<Boolean> won = Parallel.map(List.of("a's ${x}", "b"), lock.child(number)::create);

        assertThat(won).containsExactlyInAnyOrder(true, false);
        assertThat(lock.child(number).read()).contains(won.get(0) ? "a's ${x}" : "b");
      }
      lock.child("1").delete();
      assertThat(lock.list()).containsExactly("2");
    }
  }

  @Test
  void aThreadWithoutAnActiveSessionWritesByName(@TempDir Path root) throws IOException {
    Lakehouse lake = Till.open(root);
    Till.define(lake, "amount", "keep_changes: 0 days");
    lake.always("--set", "cairn.by-name=true");
    lake.materialize("--end-time", "2025-01-31");
    SparkSession.clearActiveSession();
    try {
      assertThat(lake.materialize()).containsExactly("02-01..02-05 missing");
    } finally {
      SparkSession.setActiveSession(Lakehouse.spark());
    }
  }

  @Test
  void partitionsAreNotReplacedOverACommitThatCameSince() {
    lake.sql(
        "CREATE TABLE managed.texts USING delta PARTITIONED BY (id) AS SELECT 'a' AS id, 'first' AS text");
    try (Warehouse warehouse =
        Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty()).warehouse()) {
      VersionedTable seen =
          warehouse
              .catalog()
              .find(new TableName(List.of("managed", "texts")))
              .orElseThrow()
              .table()
              .orElseThrow();
      assertThat(seen.textRows("text", "fir")).contains(List.of(Map.of("text", "first")));
      assertThat(seen.textRows("text", "last")).contains(List.of());
      Optional<Dataset<Row>> mine =
          Optional.of(warehouse.session().sql("SELECT 'b' AS id, 'mine' AS text"));
      lake.sql("INSERT INTO managed.texts VALUES ('b', 'rival')");

      assertThat(seen.edit().tryReplacePartitions("id", Set.of("b"), mine)).isFalse();
      assertThat(lake.rows("SELECT * FROM managed.texts"))
          .containsExactly("[a,first]", "[b,rival]");
      assertThat(seen.reopen().edit().tryReplacePartitions("id", Set.of("b"), mine)).isTrue();
      assertThat(lake.rows("SELECT * FROM managed.texts")).containsExactly("[a,first]", "[b,mine]");
    }
  }

  @Test
  void aDamagedFileOfTheStateIsNamedWithTheStatementThatGivesItUp(@TempDir Path root)
      throws IOException {
    Lakehouse lake = Till.open(root);
    Till.define(lake, "amount", "keep_changes: 0 days");
    Reach.CLIENT.applyTo(lake);
    lake.materialize();
    Path file =
        Path.of(
            URI.create(
                lake.sql(
                        "SELECT input_file_name() FROM @cairn.cairn_state WHERE path = 'daily/ledgers/daily.json'")
                    .first()
                    .getString(0)));
    byte[] whole = Files.readAllBytes(file);
    Files.delete(file);
    String advice = lake.run("materialize", "--all").err();
    assertThat(advice).contains(file.getFileName() + " of cairn.cairn_state is missing");
    Files.write(file, new byte[whole.length]);
    assertThat(lake.refused(1, "status", "--all")).contains("DELETE FROM");

    lake.sql(advice.substring(advice.indexOf("DELETE FROM")).lines().findFirst().orElseThrow());
    assertThat(lake.materialize()).isEmpty();
    assertThat(lake.run("materialize", "--all").err()).isEmpty();
  }
}
