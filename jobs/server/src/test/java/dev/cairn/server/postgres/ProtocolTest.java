package dev.cairn.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cairn.LocalPostgres;
import dev.cairn.Programs;
import dev.cairn.error.UserError;
import dev.cairn.server.DebianPython;
import dev.cairn.server.Monitor;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.auth.Users;
import dev.cairn.server.sql.Expr;
import dev.cairn.text.Resources;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol and the catalog, through PostgreSQL's own JDBC driver and psql. */
class ProtocolTest {
  private static final String PASSWORD = "fïrst secret";

  private final FakeDatabase database = new FakeDatabase();
  private final StringWriter log = new StringWriter();
  private final Monitor monitor = new Monitor(new PrintWriter(log, true));
  private final PostgresServer server =
      new PostgresServer(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
          Optional.empty(),
          new Users(Map.of("ana.password", PASSWORD)),
          database,
          monitor,
          new ServeSettings(1000, Duration.ofSeconds(20), 1, 3, 0, Set.of(), "", ""));

  @AfterEach
  void stop() {
    server.close();
    database.close();
    monitor.close();
  }

  private Connection connect(String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + server.port() + "/cairn?" + options, "ana", PASSWORD);
  }

  private static List<String> column(ResultSet rows, String name) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(name));
    }
    return values;
  }

  private static void requireState(
      String state, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            error -> assertThat(error.getSQLState()).as(error.getMessage()).isEqualTo(state));
  }

  @ParameterizedTest
  @ValueSource(strings = {"preferQueryMode=simple", "", "prepareThreshold=-1"})
  void valuesAreTheSameAsTextAndInBinary(String options) throws SQLException {
    try (Connection client = connect(options);
        PreparedStatement query = client.prepareStatement("SELECT * FROM metrics.daily");
        ResultSet rows = query.executeQuery()) {
      rows.next();
      assertThat(
              List.of(
                  rows.getObject(1, LocalDate.class),
                  rows.getString(2),
                  rows.getObject(3, OffsetDateTime.class).toInstant(),
                  rows.getObject(4),
                  rows.getBigDecimal(5),
                  rows.getObject(6)))
          .isEqualTo(FakeDatabase.ROW);
      rows.next();
      assertThat(rows.getObject(5)).isNull();
    }
  }

  @Test
  void parametersArriveAsValues() throws SQLException {
    try (Connection client = connect("");
        PreparedStatement query =
            client.prepareStatement("SELECT ?, ?, ?, ? FROM daily WHERE shop = ANY (?)")) {
      query.setString(1, "'; --");
      query.setLong(2, 7);
      query.setBigDecimal(3, new BigDecimal("-10000.0001"));
      query.setDouble(4, 0.1);
      query.setArray(5, client.createArrayOf("text", new String[] {"a \"b\",", null}));
      query.execute();
      assertThat(database.parameters)
          .containsExactly(
              new Expr.Literal("'; --"),
              new Expr.Literal(7L),
              new Expr.Literal(new BigDecimal("-10000.0001")),
              new Expr.Literal(0.1),
              Expr.call("array", new Expr.Literal("a \"b\","), Expr.Literal.NULL));
    }
  }

  @Test
  void theDriversMetadataCallsDescribeTheVirtualTables() throws SQLException {
    try (Connection client = connect("")) {
      DatabaseMetaData about = client.getMetaData();
      assertThat(column(about.getCatalogs(), "TABLE_CAT")).containsExactly("cairn");
      assertThat(column(about.getSchemas(), "TABLE_SCHEM")).contains("metrics");
      assertThat(column(about.getTables(null, "metrics", "%", new String[] {"TABLE"}), "REMARKS"))
          .containsExactly("Sales by day");
      assertThat(column(about.getColumns(null, "metrics", "daily", "%"), "TYPE_NAME"))
          .containsExactly("date", "text", "timestamptz", "int8", "numeric", "float8");
      assertThat(column(about.getColumns(null, "metrics", "daily", "shop"), "REMARKS"))
          .containsExactly("Where it's \"sold\"");
      assertThat(column(about.getColumns(null, "metrics", "daily", "amount"), "DECIMAL_DIGITS"))
          .containsExactly("2");
      assertThat(column(about.getTypeInfo(), "TYPE_NAME")).contains("numeric");
      for (ResultSet none :
          List.of(
              about.getPrimaryKeys(null, "metrics", "daily"),
              about.getImportedKeys(null, "metrics", "daily"),
              about.getIndexInfo(null, "metrics", "daily", false, true),
              about.getProcedures(null, "metrics", "%"),
              about.getFunctions(null, "metrics", "%"))) {
        assertThat(none.next()).isFalse();
      }
      assertThat(about.getSQLKeywords()).contains("measure");
      assertThat(client.getSchema()).isEqualTo("metrics");
      assertThat(client.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
      assertThat(client.isValid(5)).isTrue();
    }
  }

  @Test
  void psqlDescribesThem() throws Exception {
    ProcessBuilder psql =
        new ProcessBuilder(
                "psql",
                "-XAt",
                "-v",
                "ON_ERROR_STOP=1",
                "-h",
                "127.0.0.1",
                "-p",
                String.valueOf(server.port()),
                "-U",
                "ana",
                "cairn",
                "-c",
                "\\d+ metrics.daily",
                "-c",
                "\\dt+",
                "-c",
                "\\dn",
                "-c",
                "\\l",
                "-c",
                "SELECT current_user, 7 / 2, 'daily'::regclass")
            .redirectErrorStream(true);
    psql.environment().put("PGPASSWORD", PASSWORD);
    assertThat(Programs.output(psql).lines())
        .contains(
            "buyers|bigint||||plain|||People who bought",
            "amount|numeric(18,2)||||main|||",
            "metrics|daily|table|cairn|permanent|heap|0 bytes|Sales by day",
            "ana|3|daily");
  }

  @Test
  void pythonsDriversAndOdbcReadAndReflectThem() {
    DebianPython.run("clients.py", String.valueOf(server.port()), "ana", PASSWORD);
  }

  @Test
  void theCatalogAnswersAsPostgresqlDoes() throws Exception {
    try (LocalPostgres postgres = new LocalPostgres();
        Connection real = postgres.connect();
        Connection ours = connect("")) {
      real.createStatement().execute(FakeDatabase.SAME_SHAPE);
      for (String query :
          StringUtils.split(
              Resources.text(ProtocolTest.class, "catalog-queries.sql").strip(), ";")) {
        assertThat(rows(ours, query)).as(query).isEqualTo(rows(real, query));
      }
    }
  }

  private static List<List<String>> rows(Connection client, String query) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    for (ResultSet result = client.createStatement().executeQuery(query); result.next(); ) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(result.getString(i));
      }
      rows.add(row);
    }
    return rows;
  }

  @Test
  void theCatalogReachesNothingElse() throws SQLException {
    try (Connection client = connect("");
        Statement statement = client.createStatement()) {
      for (String table :
          List.of(
              "s.salaries",
              "cairn.daily",
              "'/etc/hostname'",
              "duckdb_tables",
              "cairn_columns",
              "system.main.duckdb_views")) {
        requireState("42P01", () -> statement.execute("SELECT * FROM " + table));
      }
      for (String sql :
          List.of(
              "SELECT * FROM read_text('/etc/hostname')",
              "SELECT getenv('HOME')",
              "SELECT repeat('x', 9)",
              "SELECT 1 WHERE EXISTS (SELECT * FROM duckdb_settings())")) {
        requireState("42883", () -> statement.execute(sql));
      }
      requireState("25006", () -> statement.execute("DELETE FROM pg_class"));
      requireState(
          "54000", () -> statement.execute("SELECT * FROM generate_series(1, 1000000000000)"));
      statement.execute("SET statement_timeout = '200ms'");
      requireState(
          "57014",
          () -> statement.execute("SELECT sum(n) FROM generate_series(1, 1000000000000) n"));
    }
  }

  @Test
  void aFailedTransactionTakesOnlyARollbackAndRowsComeInParts() throws SQLException {
    try (Connection client = connect("");
        Statement statement = client.createStatement()) {
      client.setAutoCommit(false);
      requireState("42601", () -> statement.execute("SELEC 1"));
      requireState("25P02", () -> statement.execute("SELECT 1"));
      client.rollback();
      statement.setFetchSize(2);
      assertThat(column(statement.executeQuery("SELECT * FROM daily"), "buyers"))
          .containsExactly("3", null, "3");
      statement.execute("DECLARE c CURSOR FOR SELECT * FROM daily");
      assertThat(column(statement.executeQuery("FETCH 2 FROM c"), "buyers"))
          .containsExactly("3", null);
      assertThat(column(statement.executeQuery("FETCH ALL c"), "buyers")).containsExactly("3");
      client.commit();
      requireState("34000", () -> statement.execute("FETCH c"));
    }
  }

  @Test
  void aQueryIsCancelledAndItsConnectionGoesOn() throws Exception {
    try (Connection client = connect("");
        Statement statement = client.createStatement()) {
      CompletableFuture<Void> slow =
          CompletableFuture.runAsync(
              () -> requireState("57014", () -> statement.execute("SELECT slowly FROM daily")),
              task -> new Thread(task).start());
      database.waiting.await();
      statement.cancel();
      slow.join();
      assertThat(column(statement.executeQuery("SELECT 1 AS n"), "n")).containsExactly("1");
    }
  }

  @Test
  void stoppingFinishesWhatIsInFlightAndEndsTheIdle() throws Exception {
    try (Connection busy = connect("");
        Connection idle = connect("")) {
      FutureTask<List<String>> slow =
          new FutureTask<>(
              () ->
                  column(
                      busy.createStatement().executeQuery("SELECT slowly FROM daily"), "buyers"));
      new Thread(slow).start();
      database.waiting.await();
      server.stopAccepting();
      database.released.countDown();
      assertThat(slow.get()).hasSize(3);
      server.close();
      assertThat(idle.isValid(5)).isFalse();
    }
  }

  @Test
  void strangersAreTurnedAwayAlikeAndNotNamedInTheLog() throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + server.port() + "/";
    requireState("28P01", () -> DriverManager.getConnection(url + "cairn", "ana", "wrong"));
    requireState("28P01", () -> DriverManager.getConnection(url + "cairn", PASSWORD, PASSWORD));
    requireState("3D000", () -> DriverManager.getConnection(url + "postgres", "ana", PASSWORD));
    List<Connection> all = List.of(connect(""), connect(""), connect(""));
    requireState("53300", () -> connect(""));
    for (Connection client : all) {
      client.close();
    }
    monitor.close();
    assertThat(log.toString())
        .contains("user=ana login NOT_AUTHENTICATED", "user=- login")
        .doesNotContain("secret");
  }

  /** Each round damages a few bytes of a sound exchange. */
  @Test
  void noMessageMakesItFailUnexpectedly() throws IOException {
    byte[] sound = exchange();
    Random random = new Random(1);
    int answered = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = sound.clone();
      for (int edits = round == 0 ? 0 : 1 + random.nextInt(3); edits > 0; edits--) {
        bytes[random.nextInt(bytes.length)] =
            (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(5) - 1);
      }
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Wire wire = new Wire(new ByteArrayInputStream(bytes), out);
      Conversation conversation =
          new Conversation(wire, new SqlSession(User.LOCAL, Map.of(), database));
      Throwable end =
          catchThrowable(
              () -> {
                while (conversation.answer(wire.read(1000))) {}
              });
      String said = out.toString(StandardCharsets.ISO_8859_1);
      assertThat(end == null || end instanceof Wire.Lost || end instanceof UserError)
          .as("round %d: %s", round, end)
          .isTrue();
      assertThat(said).as("round %d", round).doesNotContain("XX000");
      answered += said.contains("SELECT 1") ? 1 : 0;
    }
    assertThat(answered).isGreaterThan(100);
  }

  private static byte[] exchange() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Wire client = new Wire(new ByteArrayInputStream(new byte[0]), out);
    client
        .start('P')
        .string("s")
        .string("SELECT $1, $2, $3, $4 FROM daily")
        .int16(4)
        .int32(1700)
        .int32(1016)
        .int32(1082)
        .int32(0)
        .end();
    client.start('D').character('S').string("s").end();
    client
        .start('B')
        .string("p")
        .string("s")
        .int16(1)
        .int16(1)
        .int16(4)
        .int32(10)
        .int16(1)
        .int16(0)
        .int16(0)
        .int16(0)
        .int16(7)
        .int32(32)
        .int32(1)
        .int32(0)
        .int32(20)
        .int32(1)
        .int32(1)
        .int32(8)
        .int32(0)
        .int32(5)
        .int32(4)
        .int32(9000)
        .int32(-1)
        .int16(1)
        .int16(1)
        .end();
    client.start('D').character('P').string("p").end();
    client.start('E').string("p").int32(2).end();
    client.start('E').string("p").int32(0).end();
    client.start('C').character('S').string("s").end();
    client.start('S').end();
    client.start('Q').string("BEGIN; SET a TO 'b'; SHOW a; END").end();
    client.start('X').end();
    client.flush();
    return out.toByteArray();
  }
}
