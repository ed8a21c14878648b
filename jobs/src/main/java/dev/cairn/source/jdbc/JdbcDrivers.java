package dev.cairn.source.jdbc;

import dev.cairn.config.Secrets;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.text.Json;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Finds JDBC drivers in Cairn's jar and in those submitted with it. Spark's own search, through
 * DriverManager, sees only Spark's jars.
 */
public final class JdbcDrivers {
  private static final Logger POSTGRES_LOG = Logger.getLogger("org.postgresql");

  private JdbcDrivers() {}

  /** PostgreSQL's driver logs a URL that it cannot read, with any password in it. */
  public static void silence() {
    POSTGRES_LOG.setLevel(Level.OFF);
  }

  /**
   * Returns the options with which Spark reads a source. Where they hold a secret, Spark connects
   * through {@link MaskingDriver}.
   */
  public static Map<String, String> options(Secrets secrets, Origin.Jdbc jdbc, Position position) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.put("preferTimestampNTZ", "true");
    jdbc.options().forEach((key, value) -> options.put(key, secrets.fill(key, value, position)));
    String url = secrets.fill(jdbc.url(), position);
    options.put("url", url);
    options.put("dbtable", jdbc.table());
    List<String> held = secrets.heldBy(options.values());
    if (held.isEmpty()) {
      options.computeIfAbsent("driver", key -> classFor(url).orElse(null));
      return options;
    }
    if (options.containsKey("keytab")) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          ("%s: With a keytab Spark connects by itself, and would log a secret that the database repeats. Write the URL"
                  + " and the options of this source without ${NAME} and without a password.")
              .formatted(position));
    }
    options.put(
        MaskingDriver.TARGET,
        Json.write(new MaskingDriver.Target(options.getOrDefault("driver", ""), url, held)));
    options.put("driver", MaskingDriver.class.getName());
    // Spark repeats the URL in its own errors, and needs only its start to choose a dialect.
    options.put("url", url.replaceFirst("(?s)^(\\w+:[\\w-]+:)?.*", "$1"));
    return options;
  }

  /** Returns the class of the driver for a URL, as Spark's {@code driver} option wants it. */
  static Optional<String> classFor(String url) {
    return ServiceLoader.load(Driver.class, JdbcDrivers.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(driver -> accepts(driver, url))
        .map(driver -> driver.getClass().getName())
        .findFirst();
  }

  private static boolean accepts(Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException e) {
      return false;
    }
  }
}
