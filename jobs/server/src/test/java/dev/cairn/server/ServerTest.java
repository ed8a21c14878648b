package dev.cairn.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.Programs;
import dev.cairn.Till;
import dev.cairn.api.Cairn;
import dev.cairn.cli.ServerModule;
import dev.cairn.text.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole server over a few rows, through JDBC, HTTP and MCP. */
class ServerTest {
  private static final String USERS =
      "cairn.serve.users { ana { password = first, refresh = true }, bo { password = second, where = \"shop IS NULL\" } }";
  private static final String MONTHLY =
      "SELECT date_trunc('month', metric_time), SUM(buyers), SUM(amount) FROM metrics.daily GROUP BY 1 ORDER BY 1";

  private final StringWriter log = new StringWriter();
  private Lakehouse lake;
  private Cairn cairn;
  private ServerModule.Running server;

  @BeforeEach
  void start(@TempDir Path root) throws IOException {
    lake = Till.open(root);
    Till.define(lake, "amount, buyers, mean", "");
    lake.write(
        "more.yaml",
        """
        metric: {name: of_regulars, type: measure_proxy, type_params: {measure: amount}, constraint: "{{ Metric('amount', group_by=['customer']) }} > 10", display_name: From regulars, owners: [finance]}
        """);
    cairn = builder().build();
    server =
        new CairnServer()
            .serve(cairn, new ServerModule.Address("127.0.0.1", 0, 0), new PrintWriter(log, true));
  }

  private Cairn.Builder builder() {
    return Cairn.builder()
        .definitions(lake.definitions().toString())
        .warehouse(lake.warehouse().toString())
        .config("users.conf", USERS)
        .spark(Lakehouse.spark());
  }

  @AfterEach
  void stop() {
    server.close();
    assertThat(log.toString()).doesNotContain("INTERNAL_ERROR");
  }

  private static String passwordOf(String user) {
    return user.equals("ana") ? "first" : "second";
  }

  private List<String> sql(String user, String sql, Object... parameters) throws SQLException {
    try (Connection client =
            DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:"
                    + server.postgresPort()
                    + "/cairn"
                    + (parameters.length > 0 ? "?prepareThreshold=-1" : ""),
                user,
                passwordOf(user));
        PreparedStatement query = client.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        query.setObject(i + 1, parameters[i]);
      }
      List<String> rows = new ArrayList<>();
      for (ResultSet result = query.executeQuery(); result.next(); ) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  private HttpResponse<String> http(String user, String path, Object body, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + path))
            .header(
                "Authorization",
                "Basic "
                    + Base64.getEncoder()
                        .encodeToString(
                            (user + ":" + passwordOf(user)).getBytes(StandardCharsets.UTF_8)));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HttpClient.newHttpClient()
        .send(
            body == null
                ? request.build()
                : request.POST(HttpRequest.BodyPublishers.ofString(Json.write(body))).build(),
            HttpResponse.BodyHandlers.ofString());
  }

  private void await(String path, String text) throws Exception {
    for (int tries = 0; !http("ana", path, null).body().contains(text); tries++) {
      assertThat(tries).as("%s has no %s", path, text).isLessThan(300);
      Thread.sleep(200);
    }
  }

  @Test
  void answersFollowCommitsRunsAndEdits() throws Exception {
    assertThat(sql("ana", MONTHLY)).containsExactly("2025-01-01|2|15", "2025-02-01|1|20");
    assertThat(http("bo", "/v1/refresh", Map.of()).statusCode()).isEqualTo(403);
    assertThat(http("ana", "/v1/refresh", Map.of()).statusCode()).isEqualTo(202);
    await("/v1/status", "\"refreshing\":false");
    assertThat(http("ana", "/v1/query", Map.of("metrics", "amount")).body())
        .isEqualTo(
            "{\"columns\":[\"amount\"],\"rows\":[[35]],\"types\":[\"BIGINT\"],\"read\":[\"cairn.daily__states\"]}");
    assertThat(
            sql(
                "ana",
                "SELECT shop, MEASURE(mean) FROM daily WHERE metric_time <= ? GROUP BY 1 HAVING SUM(amount) > ? ORDER BY 1 LIMIT ?",
                LocalDate.of(2025, 1, 31),
                3,
                5))
        .containsExactly("north|5.5", "null|4.0");

    lake.sql("INSERT INTO @s.sales VALUES (DATE '2025-01-07', 'south', 'cat@mail', 100)");
    assertThat(sql("ana", MONTHLY)).containsExactly("2025-01-01|3|115", "2025-02-01|1|20");
    assertThat(
            sql(
                "ana",
                "SELECT coalesce(shop, 'north'), SUM(buyers) FROM daily GROUP BY 1 ORDER BY 1"))
        .containsExactly("north|2", "south|1");
    assertThat(
            sql(
                "ana",
                "SELECT SUM(buyers) FROM daily WHERE metric_time >= '2025-01-07' GROUP BY date_trunc('year', metric_time)"))
        .containsExactly("2");
    assertThat(
            sql(
                "ana",
                "SELECT count(*), max(b), sum(a) FROM (SELECT shop, SUM(buyers) b, SUM(amount) a FROM daily GROUP BY 1) t"))
        .containsExactly("3|2|135");
    assertThat(sql("ana", "SELECT min(metric_time), count(DISTINCT shop) FROM daily"))
        .containsExactly("2025-01-05|2");
    assertThat(sql("ana", "SELECT * FROM all_metrics WHERE 1 = 0")).isEmpty();
    assertThat(
            sql(
                "ana",
                "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'daily' ORDER BY ordinal_position"))
        .containsExactly(
            "metric_time|date",
            "shop|text",
            "amount|bigint",
            "buyers|bigint",
            "mean|double precision");

    lake.write(
        "broken.yaml",
        "metric: {name: lost, type: measure_proxy, type_params: {measure: nothing}}");
    await("/v1/status", "Unknown measure 'nothing'");
    assertThat(sql("ana", "SELECT MEASURE(amount) FROM daily")).containsExactly("135");
    lake.write(
        "broken.yaml", "metric: {name: found, type: measure_proxy, type_params: {measure: top}}");
    await("/v1/metrics", "found");
    assertThat(sql("ana", "SELECT found FROM all_metrics")).containsExactly("100");
  }

  @Test
  void aRowFilterComesBeforeAllThatAClientWrites() throws Exception {
    assertThat(sql("ana", "SELECT of_regulars FROM all_metrics")).containsExactly("35");
    assertThat(
            sql("bo", "SELECT amount, of_regulars FROM all_metrics WHERE shop = 'north' OR true"))
        .containsExactly("4|null");
    assertThat(sql("bo", "SELECT DISTINCT customer FROM all_metrics")).containsExactly("ann@mail");
    assertThat(
            sql("bo", "SELECT amount FROM all_metrics WHERE 1 / (strpos(customer, 'bob') - 1) < 0"))
        .containsExactly("4");
    assertThat(
            http(
                    "bo",
                    "/v1/query",
                    Map.of("metrics", "amount", "where", "CAST(shop AS INT) IS NULL"))
                .body())
        .contains("[[4]]");
    assertThat(
            http(
                    "bo",
                    "/v1/query",
                    Map.of("metrics", "amount", "where", "CAST(customer AS INT) > 0"))
                .body())
        .contains("server's log")
        .doesNotContain("@mail");
    assertThat(
            http("bo", "/v1/query", Map.of("metrics", "amount", "where", "true) OR (true"))
                .statusCode())
        .isEqualTo(400);
  }

  @Test
  void aRowFilterAlsoComesBeforeConditionsOnGroups() throws Exception {
    lake.sql(
        "CREATE TABLE @s.customers USING delta AS SELECT * FROM VALUES ('ann@mail', '7'), ('bob@mail', 'hidden') AS v(email, code)");
    lake.write(
        "customers.yaml",
        "data_source: {name: customers, sql_table: s.customers, identifiers: [{name: customer, type: primary, expr: email}], dimensions: [{name: code, type: categorical}]}");
    await("/v1/dimensions", "customer__code");
    String groups = "SELECT customer__code AS code, SUM(amount) FROM all_metrics GROUP BY 1";
    assertThat(sql("bo", groups + " HAVING 14 / customer__code > 1")).containsExactly("7|4");
    assertThat(sql("bo", "SELECT count(*) FROM (" + groups + ") t WHERE code::int > 1"))
        .containsExactly("1");
  }

  @Test
  void sqlMeansWhatItWouldOverATable() throws Exception {
    lake.write(
        "running.yaml",
        """
        metric: {name: running, type: cumulative, type_params: {measures: [amount], window: 7 days}}
        ---
        metric: {name: ever, type: cumulative, type_params: {measures: [amount]}}
        """);
    await("/v1/metrics", "running");
    String ever = "SELECT metric_time, ever FROM all_metrics ";
    assertThat(
            sql("ana", ever + "WHERE metric_time BETWEEN '2024-01-01' AND '2026-12-31' ORDER BY 1"))
        .isNotEmpty()
        .isEqualTo(sql("ana", ever + "ORDER BY 1"));
    String before = "SELECT metric_time, month_before FROM all_metrics WHERE ";
    assertThat(sql("ana", before + "metric_time IN ('2025-02-05')"))
        .containsExactly("2025-02-05|10");
    assertThat(sql("ana", before + "metric_time = TO_DATE('2025-02-06', 'YYYY-MM-DD')"))
        .containsExactly("2025-02-06|5");
    assertThat(
            sql(
                "ana",
                "SELECT metric_time__month, month_before FROM all_metrics WHERE metric_time BETWEEN '2025-02-01' AND '2025-02-05'"))
        .containsExactly("2025-02-01|10");
    assertThatThrownBy(
            () ->
                sql("ana", "SELECT SUM(running) FROM all_metrics WHERE metric_time = '2025-01-06'"))
        .hasMessageContaining("must be grouped by metric_time");
    assertThat(
            sql(
                "ana",
                "SELECT left(shop, -1), right(shop, -1), substring(shop FROM 0 FOR 2), shop::varchar(2), amount FROM daily WHERE shop = 'north' AND metric_time < TO_TIMESTAMP('2025-01-06 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US')"))
        .containsExactly("nort|orth|n|no|10");
  }

  @Test
  void weeksAndZonesAreThoseOfTheDefinitions() throws Exception {
    server.close();
    lake.sql(
        "CREATE TABLE @s.clicks USING delta AS SELECT timestamp(t) AS t FROM VALUES ('2025-03-01 20:00:00Z'), ('2025-03-02 02:00:00Z') AS v(t)");
    lake.write(
        "clicks.yaml",
        """
   data_source: {name: clicks, sql_table: s.clicks, dimensions: [{name: t, type: time, type_params: {is_primary: true, time_granularity: hour}}], measures: [{name: clicks, agg: sum, expr: 1, create_metric: true}]}
   ---
   materialization: {name: tokyo, metrics: [clicks], dimensions: [metric_time], time_zone: Asia/Tokyo}
   """);
    server =
        new CairnServer()
            .serve(
                builder().set("cairn.week-start", "sunday").build(),
                new ServerModule.Address("127.0.0.1", 0, 0),
                new PrintWriter(log, true));
    assertThat(sql("ana", "SELECT metric_time, clicks FROM tokyo")).containsExactly("2025-03-02|2");
    assertThat(
            sql(
                "ana",
                "SELECT extract(hour FROM metric_time), SUM(clicks) FROM tokyo GROUP BY 1 ORDER BY 1"))
        .containsExactly("5|1", "11|1");
    assertThat(
            http(
                    "ana",
                    "/v1/query",
                    Map.of(
                        "metrics",
                        "clicks",
                        "group_by",
                        "metric_time__hour",
                        "time_zone",
                        "Asia/Tokyo",
                        "having",
                        "clicks > 0"))
                .body())
        .contains("[[\"2025-03-02T05:00:00+09:00\",1],[\"2025-03-02T11:00:00+09:00\",1]]");
    assertThat(http("bo", "/v1/query", Map.of("saved_query", "daily")).body())
        .contains("[[\"2025-01-06\",null,4,1,4.0]]");
    assertThat(
            sql(
                "ana",
                "SELECT SUM(amount) FROM daily WHERE date_trunc('week', metric_time) = date_trunc('week', DATE '2025-01-07')"))
        .containsExactly("15");
    assertThat(
            sql(
                "ana",
                "SELECT (date_trunc('week', metric_time + INTERVAL '2 day') + INTERVAL '-2 day')::date, SUM(amount) FROM daily GROUP BY 1 ORDER BY 1"))
        .containsExactly("2025-01-04|15", "2025-02-01|20");
  }

  @Test
  void aRowFilterThatFitsNoMetricStopsTheStart() {
    assertThatThrownBy(
            () ->
                new CairnServer()
                    .serve(
                        builder().set("cairn.serve.users.bo.where", "shopp = 'a'").build(),
                        new ServerModule.Address("127.0.0.1", 0, 0),
                        new PrintWriter(log, true)))
        .hasMessageContaining("users.bo.where applies to no metric")
        .hasMessageContaining("Did you mean 'shop'?");
  }

  @Test
  void httpChecksWhoAsksAndFromWhere() throws Exception {
    assertThat(http("nobody", "/health", null).statusCode()).isEqualTo(200);
    assertThat(http("nobody", "/", null).statusCode()).isEqualTo(401);
    assertThat(
            http("ana", "/v1/query", Map.of("metrics", "amount"), "Origin", "http://elsewhere.test")
                .statusCode())
        .isEqualTo(403);
    assertThat(http("ana", "/v1/query", null).statusCode()).isEqualTo(405);
    assertThat(http("ana", "/v1/query", Map.of("metrics", "amont")).body())
        .contains("Did you mean 'amount'?", "INVALID_QUERY");
    assertThat(http("ana", "/v1/query", Map.of("metrics", "amount"), "Accept", "text/csv").body())
        .isEqualTo("amount\n35\n");
    assertThat(http("ana", "/v1/metrics", null).body())
        .contains(
            "\"label\":\"From regulars\"",
            "\"owners\":[\"finance\"]",
            "\"formula\":\"count(DISTINCT email)\"");
    assertThat(http("ana", "/v1/dimensions?metrics=amount,buyers", null).body())
        .contains("\"name\":\"shop\"");
    assertThat(http("ana", "/metrics", null).body())
        .contains("cairn_requests_total{outcome=\"INVALID_QUERY\",protocol=\"http\"} 1");
  }

  @Test
  void anAgentGetsEveryAnswerEvenIfItsInputEndsAtOnce() {
    String calls =
        """
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}
        {"jsonrpc": "2.0", "method": "notifications/initialized"}
        {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_dimension_values", "arguments": {"dimension": "customer"}}}
        {"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "query_metrics", "arguments": {"metrics": ["amount"], "where": "reflect('a', 'b') = ''"}}}
        """;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new CairnServer()
        .mcp(
            cairn,
            Optional.of("bo"),
            new ByteArrayInputStream(calls.getBytes(StandardCharsets.UTF_8)),
            out,
            new PrintWriter(log, true));
    assertThat(out.toString(StandardCharsets.UTF_8))
        .contains("ann@mail", "NOT_ALLOWED")
        .doesNotContain("bob@mail");
  }

  @Test
  void withACertificateBothPortsTakeOnlyTls(@TempDir Path keys) throws Exception {
    Programs.output(
        new ProcessBuilder(
                "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out chain.pem"
                    .split(" "))
            .directory(keys.toFile()));
    String chain = keys.resolve("chain.pem").toString();
    Cairn secured =
        builder()
            .set("cairn.serve.tls.certificate", chain)
            .set("cairn.serve.tls.key", keys.resolve("key.pem").toString())
            .build();
    try (ServerModule.Running tls =
        new CairnServer()
            .serve(
                secured, new ServerModule.Address("127.0.0.1", 0, 0), new PrintWriter(log, true))) {
      String url =
          "jdbc:postgresql://127.0.0.1:"
              + tls.postgresPort()
              + "/cairn?user=ana&password=first&sslmode=";
      try (Connection client =
          DriverManager.getConnection(url + "verify-full&sslrootcert=" + chain)) {
        assertThat(client.isValid(5)).isTrue();
      }
      assertThatThrownBy(() -> DriverManager.getConnection(url + "disable"))
          .hasMessageContaining("TLS");
      assertThat(
              Programs.output(
                  new ProcessBuilder(
                      "curl",
                      "--silent",
                      "--show-error",
                      "--noproxy",
                      "*",
                      "--cacert",
                      chain,
                      "--user",
                      "ana:first",
                      tls.url() + "/v1/metrics")))
          .contains("buyers");
      assertThat(
              Programs.run(
                      new ProcessBuilder(
                          "curl",
                          "--fail",
                          "--noproxy",
                          "*",
                          tls.url().replace("https", "http") + "/health"))
                  .status())
          .isNotZero();
    }
  }

  @Test
  void itRefusesToLeaveLoopbackWithoutTls() {
    assertThatThrownBy(
            () ->
                new CairnServer()
                    .serve(
                        cairn, new ServerModule.Address("192.0.2.1", 0, 0), new PrintWriter(log)))
        .hasMessageContaining("cairn.serve.tls");
  }
}
