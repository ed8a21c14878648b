package dev.cairn.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.cloud.spark.bigquery.repackaged.io.grpc.TlsServerCredentials;
import com.google.cloud.spark.bigquery.repackaged.io.grpc.netty.NettyServerBuilder;
import dev.cairn.Lakehouse;
import dev.cairn.model.Mirror;
import dev.cairn.store.Store;
import dev.cairn.time.Grain;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import javax.net.ssl.KeyManagerFactory;

/** What {@link BigQueryIT} runs in a JVM that is shut in: the real connector, and the stand-in. */
final class BigQueryScenario {
  private static final String ORDERS = "test.shop.orders";
  private static final String SALES = "test.mart.sales";
  private static final String DEFINITIONS =
      """
      data_source:
        name: orders
        bigquery: {table: shop.orders}
        dimensions:
          - {name: placed, type: time, type_params: {is_primary: true, time_granularity: day}}
          - {name: kind, type: categorical}
        measures: [{name: revenue, agg: sum, expr: price, create_metric: true}]
      ---
      materialization:
        name: sales
        metrics: [revenue]
        dimensions: [metric_time, kind]
        ttl: 20000 days
        destinations: [{location: BIGQUERY, table: test.mart.sales, rollups: [[kind]]}]
      """;

  private final StandInTables tables = new StandInTables();
  private final StandInReads reads = new StandInReads(tables);
  private final StandInRest rest;
  private final Lakehouse lake;
  private final Map<String, String> settings = new HashMap<>();

  private BigQueryScenario(Path root) throws Exception {
    String address = System.getenv("GCE_METADATA_HOST");
    rest = new StandInRest(tables, Integer.parseInt(address.substring(address.indexOf(':') + 1)));
    char[] password = BigQueryIT.PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(root.resolve(BigQueryIT.KEYS).toFile(), password), password);
    int port =
        NettyServerBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                TlsServerCredentials.newBuilder().keyManager(keys.getKeyManagers()).build())
            .addService(reads)
            .addService(new StandInWrites(tables))
            .build()
            .start()
            .getPort();
    Map.of(
            "gcpAccessToken", "any",
            "project", "test",
            "parentProject", "test",
            "bigQueryHttpEndpoint", "http://" + address,
            "bigQueryStorageGrpcEndpoint", "127.0.0.1:" + port)
        .forEach((key, value) -> settings.put("cairn.bigquery." + key, value));
    settings.put("cairn.time-zone", "Europe/Oslo");
    lake = new Lakehouse(root);
    settings.forEach((key, value) -> lake.always("--set", key + "=" + value));
  }

  public static void main(String[] args) {
    int status = 1;
    try {
      assertThat(System.getProperty("jdk.net.hosts.file")).as("the JVM is shut in").isNotNull();
      assertThat(System.getenv()).containsEntry("NO_GCE_CHECK", "true");
      BigQueryScenario scenario = new BigQueryScenario(Path.of(args[0]));
      scenario.firstRunCreatesTheTables();
      scenario.changedPartitionsReplaceTheirDaysAlsoWhenRetried();
      scenario.aDatasetsDefaultExpiryRemovesNoRows();
      scenario.policiesOutliveNewRowsAndAnotherTtl();
      scenario.aForgottenKeyLeavesTheMirror();
      scenario.otherTablesAreLeftAlone();
      scenario.strategiesAndLayoutsFollowTheDefinition();
      scenario.tableWithoutPartitionsIsComparedByItsRowsUnlessItIsStreamed();
      scenario.aGuardedTableIsReadRightWithoutTimeTravelAndItsColumnsAreKnownByName();
      scenario.moreDaysThanOneStatementTakesComeInParts();
      assertThat(scenario.rest.unknown).isEmpty();
      status = 0;
    } catch (Throwable e) {
      e.printStackTrace(System.out);
    }
    System.exit(status);
  }

  private List<String> rows(String table) {
    return tables.run("SELECT * FROM `" + table + "`").stream()
        .map(Object::toString)
        .sorted()
        .toList();
  }

  private List<String> written() {
    List<String> written =
        tables.statements.stream().filter(sql -> !sql.startsWith("SELECT")).toList();
    tables.statements.clear();
    return written;
  }

  private void firstRunCreatesTheTables() {
    tables
        .create(ORDERS, "`placed` TIMESTAMP, `kind` STRING, `price` INT64, `note` STRING")
        .putObject("timePartitioning")
        .put("type", "DAY")
        .put("field", "placed");
    tables.change(
        ORDERS,
        """
        INSERT INTO `test.shop.orders` VALUES
          (TIMESTAMP '2025-01-01 10:00:00Z', 'a', 1, ''), (TIMESTAMP '2025-01-01 23:30:00Z', 'a', 2, ''),
          (TIMESTAMP '2025-01-04 10:00:00Z', NULL, 4, ''), (TIMESTAMP '2025-01-06 10:00:00Z', 'b', 8, ''),
          (TIMESTAMP '2025-01-08 10:00:00Z', 'b', 16, ''), (NULL, 'b', 32, '')""");
    lake.write("sales.yaml", DEFINITIONS);
    assertThat(lake.materialize()).containsExactly("01-01..01-08 missing");
    assertThat(rows(SALES))
        .containsExactly(
            "[2025-01-01, a, 1]",
            "[2025-01-02, a, 2]",
            "[2025-01-04, null, 4]",
            "[2025-01-06, b, 8]",
            "[2025-01-08, b, 16]");
    assertThat(written().get(0))
        .contains("PARTITION BY `metric_time`", "partition_expiration_days = 20001");
    assertThat(tables.find(SALES).orElseThrow().at("/labels/cairn_config_hash").asText())
        .isEqualTo(
            Tables.open(Tables.store(lake, settings), "sales")
                .metadata()
                .properties()
                .get("cairn.config-hash"));
    assertThat(reads.reads).allMatch(read -> read.atSnapshot() && !read.columns().contains("note"));

    reads.reads.clear();
    assertThat(lake.materialize()).isEmpty();
    assertThat(reads.reads).isEmpty();
    assertThat(tables.statements).isEmpty();
  }

  private void changedPartitionsReplaceTheirDaysAlsoWhenRetried() {
    tables.change(ORDERS, "UPDATE `test.shop.orders` SET `price` = 9 WHERE `price` = 8");
    tables.change(ORDERS, "DELETE FROM `test.shop.orders` WHERE `price` = 4");
    List<String> expected =
        List.of(
            "[2025-01-01, a, 1]",
            "[2025-01-02, a, 2]",
            "[2025-01-06, b, 9]",
            "[2025-01-08, b, 16]");
    rest.refuseLabels = true;
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("is behind", "bigquery.tables.update");
    assertThat(reads.reads.get(0)).isEqualTo(new StandInReads.Read(List.of("placed"), 1, true));
    assertThat(reads.reads).as("BigQuery is told the days").allMatch(read -> read.rows() <= 1);
    assertThat(rows(SALES)).isEqualTo(expected);

    rest.refuseLabels = false;
    written();
    reads.reads.clear();
    assertThat(lake.materialize()).isEmpty();
    assertThat(reads.reads).isEmpty();
    assertThat(written().get(0))
        .startsWith("MERGE")
        .contains("2025-01-04", "2025-01-06")
        .doesNotContain("01-01", "01-08");
    assertThat(rows(SALES)).isEqualTo(expected);
    assertThat(rows(SALES + "__by_kind")).containsExactly("[a, 3]", "[b, 25]");
    assertThat(tables.names()).containsExactly(SALES, SALES + "__by_kind", ORDERS);
  }

  private void tableWithoutPartitionsIsComparedByItsRowsUnlessItIsStreamed() {
    lake.write(
        "sales.yaml",
        DEFINITIONS.replace("shop.orders", "shop.plain").replaceFirst("destinations:.*", ""));
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("sales.yaml:2", "no table test.shop.plain");
    String plain = "test.shop.plain";
    ObjectNode resource = tables.create(plain, "`placed` DATE, `kind` STRING, `price` INT64");
    tables.change(
        plain,
        "INSERT INTO `test.shop.plain` VALUES (DATE '2025-01-01', 'a', 1), (DATE '2025-01-02', 'a', 2)");
    lake.materialize();
    tables.change(plain, "UPDATE `test.shop.plain` SET `price` = 3 WHERE `price` = 2");
    assertThat(lake.materialize()).containsExactly("01-02 source_changed");

    resource.putObject("streamingBuffer").put("estimatedRows", "1");
    tables.run("INSERT INTO `test.shop.plain` VALUES (DATE '2025-01-01', 'a', 10)");
    assertThat(lake.materialize()).containsExactly("01-01..01-02 unverifiable");
    assertThat(lake.rows("SELECT revenue FROM @cairn.sales")).containsExactly("[11]", "[3]");
  }

  private void aGuardedTableIsReadRightWithoutTimeTravelAndItsColumnsAreKnownByName() {
    String guarded = "test.shop.guarded";
    ObjectNode resource =
        tables
            .create(guarded, "`placed` DATE, `kind` STRING, `price` INT64, `net` INT64")
            .put("requirePartitionFilter", true);
    resource.putObject("timePartitioning").put("type", "DAY").put("field", "placed");
    tables.change(
        guarded,
        "INSERT INTO `test.shop.guarded` VALUES (DATE '2025-01-01', 'A_1', 1, 10), (DATE '2025-01-02', 'AB1', 2, 20)");
    tables.rowPolicies.put(guarded, Map.of("all", "TRUE"));
    lake.write(
        "sales.yaml",
        DEFINITIONS
            .replace("shop.orders", "shop.guarded")
            .replaceFirst("destinations:.*", "")
            .replace("name: sales", "name: guarded"));
    reads.reads.clear();
    lake.materialize();
    assertThat(reads.reads).isNotEmpty().noneMatch(StandInReads.Read::atSnapshot);
    assertThat(
            lake.cairn("query", "--metrics=revenue", "--no-cache", "--where=startswith(kind, 'A_')")
                .path("rows"))
        .hasToString("[[1]]");

    for (String names :
        List.of(
            "`price` RENAME TO `spare`", "`net` RENAME TO `price`", "`spare` RENAME TO `net`")) {
      tables.change(guarded, "ALTER TABLE `test.shop.guarded` ALTER COLUMN " + names);
    }
    ((ObjectNode) resource.at("/schema/fields/2")).put("name", "net");
    ((ObjectNode) resource.at("/schema/fields/3")).put("name", "price");
    lake.materialize();
    assertThat(lake.rows("SELECT revenue FROM @cairn.guarded")).containsExactly("[10]", "[20]");
  }

  private void moreDaysThanOneStatementTakesComeInParts() {
    lake.sql(
        "CREATE TABLE @shop.long USING delta AS SELECT date_add(DATE '2010-01-01', int(id)) AS placed, 'a' AS kind, 1L AS price FROM range(0, 4100, 1, 1)");
    lake.write(
        "sales.yaml",
        DEFINITIONS
            .replace("bigquery: {table: shop.orders}", "sql_table: shop.long")
            .replace("sales", "long")
            .replace(", rollups: [[kind]]", ""));
    written();
    lake.materialize("--set", "cairn.batch.days=5000");
    assertThat(written())
        .map(sql -> sql.split(" ", -1)[0])
        .containsExactly("CREATE", "MERGE", "MERGE");
    assertThat(rows("test.mart.long")).hasSize(4100).doesNotHaveDuplicates();
    lake.materialize();
    assertThat(written()).isEmpty();
  }

  private void aDatasetsDefaultExpiryRemovesNoRows() {
    List<String> all = rows(SALES);
    tables.defaultExpiry = Optional.of(60L);
    lake.edit("sales.yaml", "  ttl: 20000 days\n", "");
    lake.materialize();
    assertThat(rows(SALES)).isEqualTo(all);

    // As an earlier release left it.
    tables.expire(SALES, tables.defaultExpiry);
    tables.change(SALES, "SELECT 1");
    assertThat(rows(SALES)).isEmpty();
    lake.materialize();
    assertThat(rows(SALES)).isEqualTo(all);

    written();
    lake.materialize();
    assertThat(written()).isEmpty();
    tables.defaultExpiry = Optional.empty();
  }

  private void policiesOutliveNewRowsAndAnotherTtl() {
    List<String> all = rows(SALES);
    Map<String, String> policies = new HashMap<>(Map.of("north", "kind = 'a'"));
    tables.rowPolicies.put(SALES, policies);
    lake.edit("sales.yaml", "  destinations:", "  ttl: 30000 days\n  destinations:");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains("row access policy 'north'", "cairn.bigquery.stagingDataset");
    assertThat(written()).noneMatch(sql -> sql.contains("`" + SALES + "`"));

    lake.always("--set", "cairn.bigquery.stagingDataset=hidden");
    assertThat(lake.refused(1, "materialize", "--all")).contains("FILTER USING (TRUE)");
    assertThat(rows(SALES)).isEqualTo(all);
    assertThat(written()).anyMatch(sql -> sql.endsWith("partition_expiration_days = 30001)"));

    policies.put("writer", "TRUE");
    lake.materialize();
    assertThat(written()).singleElement().asString().contains("USING `test.hidden.sales__staging");
    assertThat(rows(SALES)).isEqualTo(all);
    assertThat(tables.rowPolicies).containsKey(SALES);
  }

  private void aForgottenKeyLeavesTheMirror() throws IOException {
    lake.sql(
        "CREATE TABLE @s.visits USING delta AS SELECT DATE '2025-01-01' AS day, email FROM VALUES ('ann'), ('bob') AS v(email)");
    lake.write(
        "visits.yaml",
        """
        data_source:
          name: visits
          sql_table: s.visits
          identifiers: [{name: visitor, type: foreign, expr: email}]
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: visits, agg: sum, expr: "1", create_metric: true}]
        ---
        materialization:
          name: visitors
          metrics: [visits]
          dimensions: [metric_time, visitor]
          destinations: [{location: BIGQUERY, table: test.mart.visitors}]
        """);
    lake.cairn("materialize", "--name", "visitors");
    lake.sql("DELETE FROM @s.visits WHERE email = 'ann'");
    assertThat(
            lake.cairn("forget", "--entity", "visitor", "--key", "ann").at("/mirrors/0").asText())
        .isEqualTo("BIGQUERY test.mart.visitors");
    assertThat(rows("test.mart.visitors")).containsExactly("[2025-01-01, bob, 1]");

    lake.cairn("drop-materialization", "--name", "visitors");
    Files.delete(lake.definitions().resolve("visits.yaml"));
    written();
  }

  private void otherTablesAreLeftAlone() {
    tables.delete(SALES);
    tables.create(SALES, "`mine` INT64");
    assertThat(lake.refused(1, "materialize", "--all"))
        .contains(SALES + " in BigQuery exists and Cairn did not create it");
    lake.cairn("drop-materialization", "--name", "sales");
    assertThat(tables.names()).containsExactly(SALES, ORDERS);
    assertThat(tables.fields(SALES)).hasSize(1);
  }

  private void strategiesAndLayoutsFollowTheDefinition() {
    Tables.create(
        lake,
        "events",
        "SELECT TIMESTAMP '2025-01-01 23:30:00.000001Z' AS at, 4321 AS id, TIMESTAMP_NTZ '2025-03-30 02:30:00' AS clock, 1.25BD AS price, double('NaN') AS share, TRUE AS yes");
    String events = "test.cairn.events";
    String row = "[2025-01-01T23:30:00.000001Z, 4321, 2025-03-30T02:30, 1.25, NaN, true]";
    settings.put("cairn.bigquery.stagingDataset", "test.hidden");
    Store store = Tables.store(lake, settings);
    Mirror to = Tables.to(Mirror.Location.BIGQUERY, Optional.empty());
    Mirrors mirrors = new Mirrors(store, "events", Tables.name("events"));
    BiConsumer<String, Publication.Strategy> sync =
        (column, strategy) ->
            mirrors
                .sync(
                    List.of(
                        new Publication.Table(
                            to,
                            Tables.open(store, "events"),
                            Optional.of("at"),
                            List.of(),
                            Optional.of(new Publication.Partitioning.By(column, Grain.HOUR)),
                            List.of("yes"),
                            Optional.empty(),
                            strategy,
                            "hash")),
                    () -> {})
                .throwIfFailed();

    sync.accept("id", Publication.Strategy.CREATE_REPLACE);
    assertThat(written())
        .singleElement()
        .asString()
        .contains("GENERATE_ARRAY(0, 10000, 10)) CLUSTER BY `yes`");
    assertThat(rows(events)).containsExactly(row);

    lake.sql("INSERT INTO @cairn.events (at, id) VALUES (TIMESTAMP '2025-02-01 00:00:00Z', 1)");
    tables.find(events).orElseThrow().withObject("/labels").put("team", "sales");
    sync.accept("id", Publication.Strategy.CREATE_REPLACE);
    assertThat(written())
        .singleElement()
        .asString()
        .startsWith("CREATE OR REPLACE")
        .contains("('team', 'sales')");

    ObjectNode price = (ObjectNode) tables.fields(events).get(3);
    price.putObject("policyTags").putArray("names").add("secret");
    lake.sql("UPDATE @cairn.events SET price = 7 WHERE id = 1");
    sync.accept("id", Publication.Strategy.CREATE_REPLACE);
    assertThat(written()).singleElement().asString().startsWith("MERGE");
    assertThat(rows(events)).hasSize(2).anyMatch(one -> one.contains("7.00"));

    price.putArray("dataPolicies").addObject().put("name", "masked");
    tables.rowPolicies.put(events, Map.of("north", "id = 1", "writer", "TRUE"));
    assertThatThrownBy(() -> sync.accept("at", Publication.Strategy.DELETE_INSERT))
        .hasMessageContainingAll(
            "'north'", "'writer'", "tag secret on 'price'", "policy masked on 'price'");
    price.remove(List.of("policyTags", "dataPolicies"));
    tables.rowPolicies.clear();
    rest.refusePolicies = true;
    assertThatThrownBy(() -> sync.accept("at", Publication.Strategy.DELETE_INSERT))
        .hasMessageContaining("bigquery.rowAccessPolicies.list");
    rest.refusePolicies = false;
    assertThat(written()).isEmpty();

    sync.accept("at", Publication.Strategy.DELETE_INSERT);
    assertThat(written()).singleElement().asString().contains("TIMESTAMP_TRUNC(`at`, HOUR)");
    assertThat(rows(events)).hasSize(2);

    lake.sql("DELETE FROM @cairn.events WHERE id = 1");
    sync.accept("at", Publication.Strategy.DELETE_INSERT);
    assertThat(written()).singleElement().asString().startsWith("MERGE");
    assertThat(rows(events)).containsExactly(row);

    List<Publication> view =
        List.of(
            new Publication.View(
                to, Tables.name("events"), "SELECT count(*) AS n FROM `test.shop.orders`", "hash"));
    Map<String, String> production = new HashMap<>(settings);
    production.put("cairn.environment", "prod");
    assertThat(
            new Mirrors(Tables.store(lake, production), "events", Tables.name("events"))
                .sync(view, () -> {})
                .failures())
        .singleElement()
        .asString()
        .contains("belongs to the environment 'dev'");
    tables.rowPolicies.put(events, Map.of("north", "id = 1"));
    assertThat(mirrors.sync(view, () -> {}).failures())
        .singleElement()
        .asString()
        .contains("would drop the row access policy 'north'");
    assertThat(rows(events)).containsExactly(row);
    tables.rowPolicies.clear();
    mirrors.sync(view, () -> {}).throwIfFailed();
    assertThat(rows(events)).containsExactly("[5]");
    assertThat(mirrors.behind(view)).isFalse();
    assertThat(mirrors.sync(List.of(), () -> {}).dropped()).containsExactly("BIGQUERY " + events);
    assertThat(tables.names()).containsExactly(SALES, ORDERS);
  }
}
