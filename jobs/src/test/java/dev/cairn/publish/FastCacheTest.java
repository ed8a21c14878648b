package dev.cairn.publish;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Kiosks;
import dev.cairn.Lakehouse;
import dev.cairn.LocalPostgres;
import dev.cairn.Shop;
import dev.cairn.Till;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Mirror;
import dev.cairn.store.Owner;
import dev.cairn.store.Store;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FastCacheTest {
  private static final String LONG =
      "a_name_that_is_longer_than_the_sixty_three_bytes_of_postgresql_";
  private static final String KINDS =
      """
      SELECT * FROM VALUES
        (1, DATE '2025-01-01', TIMESTAMP '2025-01-01 23:59:59.999999Z', TIMESTAMP_NTZ '2025-03-30 02:30:00.000001', 'O''Hare "?"', 1.50BD, double('NaN'), float(0.1), 1Y, 2S, 9223372036854775807L, TRUE, X'00ff', array(1)),
        (2, DATE '1600-02-29', TIMESTAMP '1901-01-01 00:00:00Z', TIMESTAMP_NTZ '0001-01-01 00:00:00', '\\U0001F600', 123456789012345678901234567890123456.78BD, double('-Infinity'), float('NaN'), -128Y, -2S, -1L, FALSE, X'', array()),
        (3, DATE '2025-01-02', TIMESTAMP '2025-01-02 00:00:00Z', NULL, '\\uFFFD', 0.00BD, 0.1D + 0.2D, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (5, DATE '2025-01-02', NULL, NULL, '%2$s', -100.00BD, 4.9E-324D, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (6, DATE '2025-01-03', NULL, NULL, 'Z ', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
      AS t(id, day, moment, clock, `wo"rd`, price, xmax, small, %1$s1, %1$s2, big, yes, bytes, nested)"""
          .formatted(
              LONG, IntStream.range(0, 500).mapToObj(i -> Hashes.of("" + i)).collect(joining()));

  private static LocalPostgres postgres;

  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    postgres = new LocalPostgres();
  }

  @AfterAll
  static void stop() throws IOException {
    postgres.close();
  }

  private static Map<String, String> onServer() {
    return Map.of("cairn.fast-cache.url", postgres.url(), "cairn.fast-cache.user", "postgres");
  }

  private static String server(String sql) throws SQLException {
    try (Connection connection = postgres.connect()) {
      if (sql.startsWith("SELECT")) {
        return CacheDatabase.ask(connection, sql).orElse("");
      }
      CacheDatabase.execute(connection, sql);
      return "";
    }
  }

  private static List<Publication.Table> wanted(Store store, String table, String... dimensions) {
    return List.of(
        new Publication.Table(
            Tables.to(Mirror.Location.FAST_CACHE, Optional.empty()),
            Tables.open(store, table),
            Optional.of(dimensions[0]),
            List.of(dimensions),
            Optional.empty(),
            List.of(),
            Optional.empty(),
            Publication.Strategy.DELETE_INSERT,
            "hash"));
  }

  private static Mirrors mirrors(Store store, String table) {
    return new Mirrors(store, table, Tables.name(table));
  }

  private static Collection<DaySet> sync(Store store, String table, String... dimensions) {
    Mirrors.Result result = mirrors(store, table).sync(wanted(store, table, dimensions), () -> {});
    result.throwIfFailed();
    return result.written().values();
  }

  private static CacheQuery all(String... columns) {
    return new CacheQuery(
        List.of(columns),
        Optional.empty(),
        Stream.of(columns).map(column -> new CacheQuery.Order(column, false)).toList(),
        Optional.empty());
  }

  private static Optional<List<List<Object>>> read(Store store, String table, CacheQuery lookup) {
    return new FastCache(store).read(Tables.open(store, table), lookup);
  }

  /** Spells values with their classes, so that a Short does not pass for a Byte. */
  private static List<String> spelled(Stream<List<Object>> rows) {
    return rows.flatMap(List::stream)
        .map(
            value ->
                value instanceof byte[] bytes
                    ? Arrays.toString(bytes)
                    : value == null ? "NULL" : value.getClass().getSimpleName() + " " + value)
        .toList();
  }

  private static void assertMirrors(Store store, String table, String... columns) {
    StoredTable stored = Tables.open(store, table);
    String[] quoted = Stream.of(columns).map(Sql::quote).toArray(String[]::new);
    Stream<List<Object>> expected =
        stored
            .rows()
            .selectExpr(quoted)
            .coalesce(1)
            .sortWithinPartitions(quoted[0], quoted)
            .collectAsList()
            .stream()
            .map(row -> IntStream.range(0, row.length()).mapToObj(row::get).toList());
    assertThat(spelled(read(store, table, all(columns)).orElseThrow().stream()))
        .isNotEmpty()
        .isEqualTo(spelled(expected));
  }

  @Test
  void bothDatabasesGiveSparksValuesInSparksOrder() throws Exception {
    Lakehouse lake = new Lakehouse(root);
    Tables.create(lake, "kinds", KINDS);
    for (Map<String, String> where : List.of(Map.<String, String>of(), onServer())) {
      Map<String, String> settings = new HashMap<>(where);
      settings.put("cairn.time-zone", "Asia/Tokyo");
      Store store = Tables.store(lake, settings);
      assertThat(sync(store, "kinds", "day", "wo\"rd", "moment")).containsExactly(DaySet.ALL);
      assertMirrors(
          store, "kinds", "wo\"rd", "id", "day", "moment", "clock", "price", "xmax", "small",
          LONG + 1, LONG + 2, "big", "yes", "bytes");
      Store reader = Tables.embedded(lake, settings);
      LocalDate second = LocalDate.parse("2025-01-02");
      CacheQuery inTokyo =
          new CacheQuery(
              List.of("id"),
              Optional.of(new CacheQuery.Days("moment", new DayRange(second, second))),
              List.of(new CacheQuery.Order("xmax", true)),
              Optional.of(1));
      assertThat(read(reader, "kinds", inTokyo)).contains(List.of(List.of(1)));
      assertThat(read(reader, "kinds", all("nested"))).isEmpty();
      assertThat(read(reader, "kinds", all("unknown"))).isEmpty();
      assertThat(
              mirrors(reader, "kinds").behind(wanted(reader, "kinds", "day", "wo\"rd", "moment")))
          .isFalse();
      assertThat(reader.warehouse().session().ifStarted()).isEmpty();
    }
    assertThat(server("SELECT count(*) FROM pg_indexes WHERE tablename = 'kinds'")).isEqualTo("3");
    assertThat(server("SELECT nested FROM cairn.kinds WHERE id = 1")).isEqualTo("[1]");
    assertThat(lake.warehouse().resolve("cairn/_cairn/_fast_cache/kinds")).doesNotExist();
  }

  @Test
  void aWideMirrorIsRetypedMoreOftenThanDroppedColumnsWouldAllow() throws Exception {
    Owner owner = new Owner("wide", "dev");
    PostgresCacheDatabase database =
        new PostgresCacheDatabase(
            Map.of("url", onServer().get("cairn.fast-cache.url"), "user", "postgres"),
            Duration.ofSeconds(5),
            Tables.name("wide"));
    // PostgreSQL allows 1,600 columns, dropped ones included, so only the first change has room.
    for (String type : List.of("integer", "long", "double")) {
      List<CacheColumn> columns =
          IntStream.range(0, 1560)
              .mapToObj(
                  i -> new CacheColumn("c" + i, '"' + (i < 30 ? type : "integer") + '"', false))
              .toList();
      try (CacheDatabase.Refresh refresh = database.refresh(owner)) {
        refresh.reset(columns);
        refresh.commit(
            new CacheMetadata(MirrorVersion.ofView(owner, Tables.name("wide"), type), columns));
      }
    }
    assertThat(
            server(
                "SELECT count(*) FROM information_schema.columns WHERE table_name = 'wide' AND data_type = 'double precision'"))
        .isEqualTo("30");
  }

  @Test
  void refreshIsAllOrNothingAndFollowsDaysAndColumns() throws Exception {
    for (Map<String, String> settings : List.of(Map.<String, String>of(), onServer())) {
      Lakehouse lake = new Lakehouse(root.resolve("lake" + settings.size()));
      Tables.create(lake, "steps", "SELECT DATE '2025-01-01' AS day, 1 AS n");
      Store store = Tables.store(lake, settings);
      sync(store, "steps", "day");
      StoredTable first = Tables.open(store, "steps");
      Runnable lost =
          () -> {
            assertThat(new FastCache(store).read(first, all("n"))).contains(List.of(List.of(1)));
            throw new UserError(ErrorCode.SPARK_FAILED, "The lock is lost.");
          };

      lake.sql("INSERT INTO @cairn.steps VALUES (DATE '2025-01-05', 2), (NULL, 3)");
      assertThat(mirrors(store, "steps").sync(wanted(store, "steps", "day"), lost).failures())
          .hasSize(1);
      assertThat(new FastCache(store).read(first, all("n"))).contains(List.of(List.of(1)));
      assertThat(read(store, "steps", all("n"))).isEmpty();
      assertThat(sync(store, "steps", "day"))
          .containsExactly(DaySet.UNTIMED.plus(DaySet.parse("2025-01-05")));
      assertThat(read(store, "steps", all("n")).orElseThrow()).hasSize(3);

      lake.sql("ALTER TABLE @cairn.steps ADD COLUMN note STRING");
      assertThat(read(store, "steps", all("n"))).isEmpty();
      assertThat(sync(store, "steps", "day")).containsExactly(DaySet.ALL);
      assertThat(read(store, "steps", all("n", "note")).orElseThrow()).hasSize(3);
    }
  }

  @Test
  void paddedTextComesBackPaddedAndMatchesWithoutItsSpaces() throws Exception {
    Lakehouse lake = new Lakehouse(root);
    lake.sql("CREATE TABLE @raw.codes (day DATE, code CHAR(4)) USING delta");
    lake.sql("INSERT INTO @raw.codes VALUES (DATE '2025-01-01', 'ab')");
    Tables.create(lake, "codes", "SELECT * FROM @raw.codes");

    for (Map<String, String> settings : List.of(Map.<String, String>of(), onServer())) {
      Store store = Tables.store(lake, settings);
      sync(store, "codes", "day", "code");
      assertThat(read(store, "codes", all("code"))).contains(List.of(List.of("ab  ")));
    }
    assertThat(server("SELECT count(*) FROM cairn.codes WHERE code = 'ab'")).isEqualTo("1");
  }

  @Test
  void leavesOtherTablesAloneAndMendsItsOwn() throws Exception {
    Lakehouse lake = new Lakehouse(root);
    Tables.create(lake, "taken", "SELECT DATE '2025-01-01' AS day");
    Store store = Tables.store(lake, onServer());
    server("CREATE SCHEMA IF NOT EXISTS cairn; CREATE TABLE cairn.taken AS SELECT 7 AS mine");
    assertThatThrownBy(() -> sync(store, "taken", "day")).hasMessageContaining("did not create it");
    assertThat(mirrors(store, "taken").drop(() -> {}).dropped()).isEmpty();
    assertThat(server("SELECT mine FROM cairn.taken")).isEqualTo("7");

    server("DROP TABLE cairn.taken");
    sync(store, "taken", "day");
    Map<String, String> production = new HashMap<>(onServer());
    production.put("cairn.environment", "prod");
    Store other = Tables.store(lake, production);
    assertThatThrownBy(() -> sync(other, "taken", "day"))
        .hasMessageContaining("belongs to the environment 'dev'");
    assertThat(mirrors(other, "taken").drop(() -> {}).dropped()).isEmpty();
    try (Connection busy = postgres.connect()) {
      busy.setAutoCommit(false);
      CacheDatabase.execute(busy, "LOCK TABLE cairn.taken");
      assertThat(read(store, "taken", all("day"))).isEmpty();
      busy.rollback();
    }
    assertThat(read(store, "taken", all("day"))).isPresent();

    Store embedded = Tables.store(lake, Map.of());
    sync(embedded, "taken", "day");
    Files.writeString(
        lake.warehouse().resolve("cairn/_cairn/_fast_cache/taken/mirror.mv.db"), "torn");
    assertThat(read(embedded, "taken", all("day"))).isEmpty();
    assertThat(sync(embedded, "taken", "day")).containsExactly(DaySet.ALL);
    assertThatThrownBy(() -> mirrors(embedded, "taken").drop(() -> {}).throwIfFailed())
        .hasMessageContaining("Set cairn.fast-cache.url");
    assertThat(mirrors(store, "taken").drop(() -> {}).dropped())
        .containsExactly("FAST_CACHE cairn.taken");
  }

  @Test
  void aMirrorThatSomeoneElseChangedDoesNotAnswerAndIsCopiedAgain() throws Exception {
    Lakehouse lake = new Lakehouse(root);
    Tables.create(lake, "edited", "SELECT DATE '2025-01-01' AS day, 1 AS n");
    Store store = Tables.store(lake, onServer());
    sync(store, "edited", "day");
    server(
        "CREATE ROLE editor; GRANT USAGE ON SCHEMA cairn TO editor; GRANT ALL ON cairn.edited TO editor");
    for (String edit : List.of("UPDATE cairn.edited SET n = 2", "TRUNCATE cairn.edited")) {
      server("SET ROLE editor; " + edit);
      assertThat(read(store, "edited", all("n"))).isEmpty();
      assertThat(sync(store, "edited", "day")).containsExactly(DaySet.ALL);
      assertThat(read(store, "edited", all("n"))).contains(List.of(List.of(1)));
    }
    assertThat(mirrors(store, "edited").drop(() -> {}).dropped()).hasSize(1);
  }

  @Test
  void aGarbledFileAndACutRegisterAreNamedAndWrittenAgain() throws Exception {
    Lakehouse lake = new Lakehouse(root);
    Tables.create(lake, "worn", "SELECT DATE '2025-01-01' AS day, 1 AS n");
    Store store = Tables.store(lake, Map.of());
    sync(store, "worn", "day");
    Kiosks.garble(lake.warehouse().resolve("cairn/_cairn/_fast_cache/worn/mirror.mv.db"));
    Files.writeString(lake.warehouse().resolve("cairn/_cairn/worn/mirrors.json"), "{");

    assertThat(read(store, "worn", all("n"))).isEmpty();
    assertThat(sync(store, "worn", "day")).containsExactly(DaySet.ALL);
    assertThat(String.join("\n", store.warehouse().damage().drain()))
        .contains("mirror.mv.db does not match its checksum", "mirrors.json is cut short");
    assertThat(mirrors(store, "worn").behind(wanted(store, "worn", "day"))).isFalse();
    assertThat(store.warehouse().damage().drain()).isEmpty();
  }

  @Test
  void aForgottenKeyLeavesTheServersFilesToo() throws Exception {
    Lakehouse lake = Till.open(root);
    onServer().forEach((key, value) -> lake.always("--set", key + "=" + value));
    lake.write(
        "customers.yaml",
        "materialization: {name: customers, metrics: [amount], dimensions: [metric_time, customer], destinations: [{location: FAST_CACHE}]}");
    String filesWithKey =
        "SELECT count(*) FROM pg_class WHERE (oid IN ('cairn.customers'::regclass, 'pg_statistic'::regclass) OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'cairn.customers'::regclass)) AND position('ann@mail'::bytea IN pg_read_binary_file(pg_relation_filepath(oid))) > 0";
    lake.materialize();
    server("ANALYZE cairn.customers");
    server("CHECKPOINT");
    assertThat(server(filesWithKey)).isNotEqualTo("0");

    lake.sql("DELETE FROM @s.sales WHERE email LIKE 'ann%'");
    lake.cairn("forget", "--entity", "customer", "--key", "ann@mail");
    server("CHECKPOINT");
    assertThat(server(filesWithKey)).isEqualTo("0");
    assertThat(server("SELECT sum(amount) FROM cairn.customers")).isEqualTo("21");
  }

  @Test
  void commandsWriteCatchUpAndDropMirrors() throws Exception {
    Lakehouse lake = Shop.open(root);
    lake.write(
        "sales.yaml",
        "materialization: {name: sales, metrics: [revenue], dimensions: [metric_time], destinations: [{location: FAST_CACHE, rollups: [[metric_time__month]]}, {location: TABLEAU}]}");
    Store store = Tables.store(lake, Map.of());
    assertThat(
            lake.refused(
                1,
                "materialize",
                "--all",
                "--set",
                "cairn.fast-cache.url=jdbc:postgresql://127.0.0.1:port/db?password=hunter2"))
        .contains(
            "mirror of cairn.sales is behind",
            "jdbc:postgresql://HOST",
            "TABLEAU of 'sales' is not written")
        .doesNotContain("hunter2");
    assertThat(lake.refused(1, "materialize", "--all")).contains("Remove that destination");
    lake.edit("sales.yaml", ", {location: TABLEAU}", "");
    List<String> work = lake.withoutFilesOf("shop.orders", lake::materialize);
    assertThat(work).isEmpty();
    Path rollup = lake.warehouse().resolve("cairn/_cairn/_fast_cache/sales__by_metric_time__month");
    assertThat(rollup).isNotEmptyDirectory();

    lake.sql("DELETE FROM @shop.orders WHERE day = DATE '2025-02-03'");
    lake.edit("sales.yaml", "FAST_CACHE,", "FAST_CACHE}, {location: DW,");
    assertThat(lake.run("materialize", "--all").err())
        .contains(
            "Wrote FAST_CACHE cairn.sales for 2025-02-03\n", "Dropped FAST_CACHE cairn.sales__by");
    assertMirrors(store, "sales", "metric_time", "revenue");
    assertThat(rollup).doesNotExist();
    assertThat(
            lake.withoutFilesOf("cairn.sales", () -> read(store, "sales", all("revenue")))
                .orElseThrow())
        .hasSize(29);

    lake.refused(1, "drop-materialization", "--name", "sales", "--set", "cairn.environment=prod");
    assertThat(lake.cairn("drop-materialization", "--name", "sales").findValuesAsText("table"))
        .contains("FAST_CACHE cairn.sales", "cairn.sales");
    assertThat(rollup.getParent()).isEmptyDirectory();
  }
}
