package dev.cairn.source.jdbc;

import dev.cairn.config.Secrets;
import dev.cairn.platform.Failures;
import dev.cairn.text.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Spark and a database's own driver, on the driver and on the executors, and masks
 * the secrets in whatever that throws. A cluster writes Spark's logs where Cairn cannot mask them.
 */
public final class MaskingDriver implements Driver {
  /** The option that holds the {@link Target}. Spark hides an option with such a name. */
  static final String TARGET = "cairn.secret.target";

  /** {@code driver} is the name of a class, or empty to look for one. */
  record Target(String driver, String url, List<String> secrets) {}

  @Override
  public @Nullable Connection connect(String unused, Properties properties) throws SQLException {
    String text = properties.getProperty(TARGET);
    if (text == null) {
      return null;
    }
    Target target = Json.read(text, Target.class);
    Secrets secrets = Secrets.of(target.secrets());
    Properties own = new Properties();
    own.putAll(properties);
    own.remove(TARGET);
    JdbcDrivers.silence();
    try {
      Connection connection = driverFor(target).connect(target.url(), own);
      if (connection == null) {
        throw new SQLException("The driver does not take the URL " + target.url());
      }
      return Connection.class.cast(guarded(connection, Connection.class, secrets));
    } catch (SQLException | ReflectiveOperationException | RuntimeException e) {
      throw masked(e, secrets);
    }
  }

  private static Driver driverFor(Target target) throws SQLException, ReflectiveOperationException {
    Optional<String> name =
        Optional.of(target.driver())
            .filter(given -> !given.isEmpty())
            .or(() -> JdbcDrivers.classFor(target.url()));
    return name.isEmpty()
        ? DriverManager.getDriver(target.url())
        : Class.forName(name.get(), true, Thread.currentThread().getContextClassLoader())
            .asSubclass(Driver.class)
            .getConstructor()
            .newInstance();
  }

  /** Statements, results and all else that a connection hands out are guarded in turn. */
  private static Object guarded(Object object, Class<?> type, Secrets secrets) {
    return Proxy.newProxyInstance(
        MaskingDriver.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> call(object, method, arguments, secrets));
  }

  private static @Nullable Object call(
      Object object, Method method, Object @Nullable [] arguments, Secrets secrets)
      throws Throwable {
    try {
      Object result = method.invoke(object, arguments);
      Class<?> type = method.getReturnType();
      return result != null && type.isInterface() && type.getPackageName().equals("java.sql")
          ? guarded(result, type, secrets)
          : result;
    } catch (InvocationTargetException e) {
      Throwable thrown = e.getTargetException();
      // Spark goes by the class of some exceptions, so one without a secret stays as it is.
      throw holdsSecret(thrown, secrets) ? masked(thrown, secrets) : thrown;
    }
  }

  private static boolean holdsSecret(Throwable failure, Secrets secrets) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return !secrets.redact(trace.toString()).equals(trace.toString());
  }

  /** Returns a copy of a failure and of its causes, in which no message holds a secret. */
  static SQLException masked(Throwable failure, Secrets secrets) {
    List<Throwable> chain = Failures.causes(failure).toList();
    SQLException copy = copy(chain.get(chain.size() - 1), null, secrets);
    for (int i = chain.size() - 2; i >= 0; i--) {
      copy = copy(chain.get(i), copy, secrets);
    }
    return copy;
  }

  private static SQLException copy(Throwable one, @Nullable Throwable cause, Secrets secrets) {
    SQLException copy =
        one instanceof SQLException sql
            ? new SQLException(
                secrets.redact(String.valueOf(sql.getMessage())),
                sql.getSQLState(),
                sql.getErrorCode(),
                cause)
            : new SQLException(secrets.redact(one.toString()), cause);
    copy.setStackTrace(one.getStackTrace());
    return copy;
  }

  /** Only the option {@link #TARGET} leads here, so no one else's connection does. */
  @Override
  public boolean acceptsURL(String url) {
    return false;
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }
}
