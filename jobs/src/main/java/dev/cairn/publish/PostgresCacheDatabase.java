package dev.cairn.publish;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.refresh.Refresh;
import dev.cairn.source.jdbc.JdbcDrivers;
import dev.cairn.store.Owner;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * A table in PostgreSQL, under the name of the mirrored table. Its label is its comment, so a table
 * that someone else creates under the same name has none.
 */
final class PostgresCacheDatabase implements CacheDatabase {

  /** Those that were dropped count too. */
  private static final int MOST_COLUMNS = 1_600;

  private final Map<String, String> server;
  private final Duration lockWait;
  private final TableName name;
  private final String schema;
  private final String table;
  private final OutsideWriteDetector writeDetector;

  /** {@code server} holds the url, the user and the password. */
  PostgresCacheDatabase(Map<String, String> server, Duration lockWait, TableName name) {
    this.server = server;
    this.lockWait = lockWait;
    this.name = name;
    List<String> namespace = name.namespace();
    this.schema =
        CacheColumn.identifier(namespace.get(namespace.size() - 1).toLowerCase(Locale.ROOT));
    this.table = schema + "." + CacheColumn.identifier(name.table().toLowerCase(Locale.ROOT));
    this.writeDetector = new OutsideWriteDetector(schema, table);
  }

  @Override
  public String table() {
    return table;
  }

  @Override
  public String bytewise(String column) {
    return column + " COLLATE \"C\"";
  }

  @Override
  public String literal(Connection connection, String text) throws SQLException {
    return CacheDatabase.ask(connection, "SELECT quote_literal(CAST(? AS text))", text)
        .orElseThrow();
  }

  @Override
  public <T> Optional<T> read(Work<T> work) throws SQLException {
    try (Connection connection = connect()) {
      if (label(connection).isEmpty()) {
        return Optional.empty();
      }
      connection.rollback();
      // The snapshot begins after the lock, which keeps the columns as they are.
      CacheDatabase.execute(
          connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      CacheDatabase.execute(connection, "LOCK TABLE " + table + " IN ACCESS SHARE MODE NOWAIT");
      Optional<CacheMetadata> label = label(connection);
      return label.isEmpty() ? Optional.empty() : Optional.of(work.run(connection, label.get()));
    }
  }

  @Override
  public Refresh refresh(Owner owner) throws SQLException {
    Connection connection = connect();
    try {
      createSchema(connection);
      lock(connection, table);
      Optional<CacheMetadata> before = label(connection);
      String where = "The table " + table + " in PostgreSQL";
      if (before.isEmpty()
          && CacheDatabase.ask(connection, "SELECT to_regclass(?)", table).isPresent()) {
        throw MirrorVersion.foreign(where);
      }
      before.ifPresent(
          label ->
              label
                  .stamp()
                  .requireOwner(
                      owner.materialization(),
                      owner.environment(),
                      MirrorVersion.key(name),
                      where));
      if (before.isPresent()) {
        // Readers go on. Other writers end first, or their change would pass for Cairn's.
        CacheDatabase.execute(connection, "LOCK TABLE " + table + " IN SHARE ROW EXCLUSIVE MODE");
      }
      return new Transaction(connection, label(connection));
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public boolean drop(Owner owner) throws SQLException {
    try (Connection connection = connect()) {
      lock(connection, table);
      boolean own =
          label(connection)
              .filter(
                  label ->
                      label
                          .stamp()
                          .isOf(
                              owner.materialization(),
                              owner.environment(),
                              MirrorVersion.key(name)))
              .isPresent();
      if (own) {
        CacheDatabase.execute(connection, "DROP TABLE " + table);
        writeDetector.remove(connection);
        connection.commit();
      }
      return own;
    }
  }

  /**
   * Writes the table and its indexes to new files, and takes new statistics, which hold values too.
   * PostgreSQL skips the catalog of those, with a warning, unless the user owns the database.
   */
  @Override
  public void purge(Owner owner) throws SQLException {
    try (Connection connection = connect()) {
      connection.setAutoCommit(true);
      CacheDatabase.execute(connection, "VACUUM (FULL, ANALYZE) " + table);
      CacheDatabase.execute(connection, "VACUUM (FULL) pg_catalog.pg_statistic");
    }
  }

  private Connection connect() throws SQLException {
    JdbcDrivers.silence();
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "Cairn");
    properties.setProperty("reWriteBatchedInserts", "true");
    Stream.of("user", "password")
        .filter(key -> !server.getOrDefault(key, "").isEmpty())
        .forEach(key -> properties.setProperty(key, server.getOrDefault(key, "")));
    String url = server.getOrDefault("url", "");
    Driver driver = driver();
    if (!driver.acceptsURL(url)) {
      throw new UserError(
          ErrorCode.INVALID_SETTING,
          "cairn.fast-cache.url has to read jdbc:postgresql://HOST:PORT/DATABASE, or be empty for the embedded database.");
    }
    Connection connection = requireNonNull(driver.connect(url, properties));
    connection.setAutoCommit(false);
    // A writer has to see what the one before it committed, whatever the server's default is.
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    return connection;
  }

  /**
   * DriverManager does not find a driver in a jar that Spark added. The class is not named in code,
   * since compiling against it takes the Checker Framework's annotations.
   */
  private static Driver driver() {
    try {
      return Class.forName("org.postgresql.Driver")
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Looks first, since even IF NOT EXISTS takes the right to create schemas. */
  private void createSchema(Connection connection) throws SQLException {
    lock(connection, schema);
    if (CacheDatabase.ask(connection, "SELECT to_regnamespace(?)", schema).isEmpty()) {
      CacheDatabase.execute(connection, "CREATE SCHEMA " + schema);
    }
    connection.commit();
  }

  /** Waits for other runs that write under this name, until the transaction ends. */
  private void lock(Connection connection, String what) throws SQLException {
    long millis = Math.max(1, Math.min(lockWait.toMillis(), Integer.MAX_VALUE));
    CacheDatabase.execute(connection, "SET LOCAL lock_timeout = " + millis);
    long key = HexFormat.fromHexDigitsToLong(Hashes.of(what), 0, 15);
    CacheDatabase.execute(connection, "SELECT pg_advisory_xact_lock(" + key + ")");
  }

  private Optional<CacheMetadata> label(Connection connection) throws SQLException {
    Optional<CacheMetadata> label =
        CacheDatabase.ask(connection, "SELECT obj_description(to_regclass(?), 'pg_class')", table)
            .flatMap(CacheMetadata::parse);
    return label.isEmpty() || writeDetector.isSet(connection)
        ? label
        : label.map(CacheMetadata::ofNoVersion);
  }

  /** The table is altered and never replaced, so it keeps its grants and the views over it. */
  private final class Transaction implements Refresh {
    private final Connection connection;
    private final Optional<CacheMetadata> before;

    Transaction(Connection connection, Optional<CacheMetadata> before) {
      this.connection = connection;
      this.before = before;
    }

    @Override
    public Connection connection() {
      return connection;
    }

    @Override
    public Optional<CacheMetadata> before() {
      return before;
    }

    @Override
    public void reset(List<CacheColumn> columns) throws SQLException {
      if (before.isEmpty()) {
        CacheDatabase.execute(connection, CacheDatabase.create(table, columns));
        return;
      }
      // TRUNCATE would block readers, and show those with an older snapshot an empty table.
      CacheDatabase.execute(connection, "DELETE FROM " + table);
      List<CacheColumn> old = before.get().columns();
      List<CacheColumn> added = new ArrayList<>(missing(columns, old));
      boolean full =
          added.size()
              > MOST_COLUMNS
                  - Integer.parseInt(
                      CacheDatabase.ask(
                              connection,
                              "SELECT relnatts FROM pg_class WHERE oid = to_regclass(?)",
                              table)
                          .orElseThrow());
      List<String> changes = new ArrayList<>();
      for (CacheColumn column : missing(old, columns)) {
        // Retyping rewrites the table as TRUNCATE does, so it is the last resort.
        Optional<CacheColumn> retyped =
            added.stream()
                .filter(other -> full && other.name().equals(column.name()) && !column.indexed())
                .findFirst();
        retyped.ifPresent(added::remove);
        changes.add(
            retyped
                .map(
                    other ->
                        "ALTER COLUMN %s TYPE %s USING NULL"
                            .formatted(
                                other.sql(), other.definition().substring(other.sql().length())))
                .orElse("DROP COLUMN " + column.sql()));
      }
      added.forEach(column -> changes.add("ADD COLUMN " + column.definition()));
      if (!changes.isEmpty()) {
        // One statement rewrites the table at most once.
        CacheDatabase.execute(
            connection, "ALTER TABLE " + table + " " + String.join(", ", changes));
      }
    }

    private static List<CacheColumn> missing(List<CacheColumn> columns, List<CacheColumn> among) {
      return columns.stream().filter(column -> !among.contains(column)).toList();
    }

    @Override
    public void commit(CacheMetadata label) throws SQLException {
      for (CacheColumn column :
          missing(label.columns(), before.map(CacheMetadata::columns).orElse(List.of()))) {
        if (column.indexed()) {

          CacheDatabase.execute(
              connection,
              "CREATE INDEX ON %s USING %s (%s)"
                  .formatted(table, column.kind().indexMethod(), column.sql()));
        }
      }
      CacheDatabase.execute(
          connection,
          "COMMENT ON TABLE " + table + " IS " + literal(connection, Json.write(label)));
      writeDetector.set(connection);
      connection.commit();
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }
}
