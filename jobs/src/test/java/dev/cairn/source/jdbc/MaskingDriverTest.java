package dev.cairn.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cairn.Lakehouse;
import dev.cairn.config.Secrets;
import dev.cairn.config.Settings;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Spark throws here, with no mask of Cairn's after it, is what a cluster would log. */
class MaskingDriverTest {
  private static final String SECRET = "open-sesame";

  private String url;

  @BeforeEach
  void createDatabase(@TempDir Path root) throws SQLException {
    url = "jdbc:h2:" + root.resolve("shop") + ";USER=shop;PASSWORD=${KEY}";
    try (Connection database = DriverManager.getConnection(url.replace("${KEY}", SECRET));
        Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE notes AS SELECT 7 AS n, '" + SECRET + "' AS note");
    }
  }

  private static Dataset<Row> read(String url, String table, Map<String, String> options) {
    Secrets secrets =
        Settings.load(Optional.empty(), Map.of("cairn.secrets.KEY", SECRET)).secrets();
    Origin.Jdbc source = new Origin.Jdbc(url, table, options);
    return Lakehouse.spark()
        .read()
        .format("jdbc")
        .options(JdbcDrivers.options(secrets, source, new Position("shop.yaml", 1)))
        .load();
  }

  private static void assertMasked(Runnable attempt) {
    assertThat(ExceptionUtils.getStackTrace(catchThrowable(attempt::run)))
        .contains("***")
        .doesNotContain(SECRET);
  }

  @Test
  void rowsComeThroughUnchanged() {
    assertThat(read(url, "notes", Map.of()).first().toString()).isEqualTo("[7," + SECRET + "]");
  }

  @Test
  void anErrorOfConnectingIsMasked() {
    assertMasked(() -> read(url + ";MODE=${KEY}", "notes", Map.of()));
  }

  @Test
  void aUrlThatTheDriverDoesNotTakeIsMasked() {
    assertMasked(() -> read("jdbc:other:${KEY}", "notes", Map.of("driver", "org.h2.Driver")));
  }

  @Test
  void anErrorOnAnExecutorIsMasked() {
    assertMasked(read(url, "notes", Map.of("sessionInitStatement", "ECHO ${KEY}"))::collectAsList);
    assertMasked(
        read(url, "(SELECT CAST(note AS INT) AS n FROM notes) t", Map.of())::collectAsList);
  }
}
