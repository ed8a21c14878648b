package dev.cairn.benchmark;

import static java.util.Objects.requireNonNull;

import dev.cairn.text.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;

/**
 * Times {@code cairn serve} beside a PostgreSQL that holds the same tables, and then keeps it under
 * load while commits land.
 *
 * <p>Arguments: the minutes of load, the folder of pgbench's scripts, the warehouse, PostgreSQL's
 * port, and the command.
 */
public final class ServerTimes {
  private static final int SECONDS = 20;
  private static final int CLIENTS = 8;
  private static final int COMMIT_PAUSE_MILLIS = 10_000;
  private static final String PASSWORD = UUID.randomUUID().toString();

  private final Path warehouse;
  private final String dashboard;
  private final String explore;

  private ServerTimes(Path scripts, Path warehouse) {
    this.warehouse = warehouse;
    this.dashboard = "--file=" + scripts.resolve("dashboard.pgbench");
    this.explore = "--file=" + scripts.resolve("explore.pgbench");
  }

  public static void main(String[] args) throws IOException, InterruptedException, SQLException {
    ServerTimes times = new ServerTimes(Path.of(args[1]), Path.of(args[2]));
    String postgres = "postgresql://127.0.0.1:" + args[3] + "/postgres?user=postgres";
    List<String> command = new ArrayList<>(List.of(args).subList(4, args.length));
    command.add("--set=cairn.serve.users.bench.password=" + PASSWORD);
    try (SparkSession spark = SqlScript.start()) {
      times.copyTables(spark, postgres);
      Process server =
          new ProcessBuilder(command)
              .redirectError(times.warehouse.resolve("server.log").toFile())
              .start();
      try {
        String port =
            requireNonNull(server.inputReader(StandardCharsets.UTF_8).readLine())
                .replaceFirst(".*\"pg_port\": ?(\\d+).*", "$1");
        String cairn = "postgresql://127.0.0.1:" + port + "/cairn?user=bench&password=" + PASSWORD;
        requireSameAnswers(postgres, cairn);
        times.compare(postgres, cairn);
        times.load(Integer.parseInt(args[0]), spark, cairn, server);
        server.toHandle().destroy();
        System.out.println("Exit status after SIGTERM: " + server.waitFor());
      } finally {
        server.destroyForcibly();
      }
    }
  }

  /** PostgreSQL gets the indexes that suit the questions. */
  private void copyTables(SparkSession spark, String postgres) throws SQLException {
    Properties driver = new Properties();
    driver.setProperty("driver", "org.postgresql.Driver");
    try (Connection client = DriverManager.getConnection("jdbc:" + postgres);
        Statement statement = client.createStatement()) {
      statement.execute("CREATE SCHEMA metrics");
      for (String table : List.of("sales", "sales__by_metric_time")) {
        spark
            .read()
            .format("delta")
            .load(warehouse.resolve("cairn").resolve(table).toString())
            .orderBy("metric_time")
            .write()
            .jdbc("jdbc:" + postgres, "metrics." + table, driver);
      }
      statement.execute(
          "CREATE INDEX ON metrics.sales (customer__channel, customer__region, metric_time)");
      statement.execute("CREATE INDEX ON metrics.sales__by_metric_time (metric_time)");
      statement.execute("VACUUM ANALYZE");
    }
  }

  private static void requireSameAnswers(String postgres, String cairn) throws SQLException {
    String question =
        "SELECT SUM(orders) FROM metrics.sales WHERE customer__region = 'region 3' AND metric_time < '2025-05-17'";
    if (number(postgres, question) != number(cairn, question)) {
      throw new IllegalStateException("The two answer differently");
    }
  }

  private static long number(String url, String question) throws SQLException {
    try (Connection client = DriverManager.getConnection("jdbc:" + url);
        Statement statement = client.createStatement();
        ResultSet answer = statement.executeQuery(question)) {
      answer.next();
      return answer.getLong(1);
    }
  }

  private void compare(String postgres, String cairn) throws IOException, InterruptedException {
    double theirs =
        warm(postgres, CLIENTS, dashboard, "--define=by_day=metrics.sales__by_metric_time")
            .perSecond();
    double ours = warm(cairn, CLIENTS, dashboard, "--define=by_day=metrics.sales").perSecond();
    System.out.printf(
        Locale.ROOT,
        "A repeated question: %.0f a second, and PostgreSQL %.0f (%.2f)%n",
        ours,
        theirs,
        ours / theirs);
    theirs = warm(postgres, 1, explore).median();
    ours = warm(cairn, 1, explore).median();
    System.out.printf(
        Locale.ROOT,
        "New questions: a median of %.2f ms, and PostgreSQL %.2f ms (%.2f)%n",
        ours,
        theirs,
        ours / theirs);
  }

  /** Returns the figures of a second run. */
  private Pgbench.Figures warm(String url, int clients, String... options)
      throws IOException, InterruptedException {
    var unused = new Pgbench(warehouse, url, clients, SECONDS, options).figures();
    return new Pgbench(warehouse, url, clients, SECONDS, options).figures();
  }

  /** Each commit adds an order, which the very next answer has to count. */
  private void load(int minutes, SparkSession spark, String cairn, Process server)
      throws IOException, InterruptedException, SQLException {
    String question = "SELECT SUM(orders) FROM metrics.sales WHERE metric_time >= '2025-12-01'";
    long before = number(cairn, question);
    int commits = 0;
    for (int minute = 1; minute <= minutes; minute++) {
      Pgbench load =
          new Pgbench(
              warehouse, cairn, CLIENTS, 60, dashboard, explore, "--define=by_day=metrics.sales");
      while (load.isRunning()) {
        spark.sql(
            "INSERT INTO delta.%s VALUES (-2, 5, 5, 20, false, DATE '2025-12-31')"
                .formatted(Sql.quote(warehouse.resolve("shop/orders").toString())));
        commits++;
        if (number(cairn, question) != before + commits) {
          throw new IllegalStateException("The answer after commit " + commits + " is stale");
        }
        Thread.sleep(COMMIT_PAUSE_MILLIS);
      }
      Pgbench.Figures figures = load.figures();
      System.out.printf(
          Locale.ROOT,
          "Minute %d: %d answers, in %.1f ms (median) and %.0f ms (longest); %d commits so far; live heap %d MB%n",
          minute,
          figures.answers(),
          figures.median(),
          figures.longest(),
          commits,
          Heap.liveBytes(server) >> 20);
    }
  }
}
