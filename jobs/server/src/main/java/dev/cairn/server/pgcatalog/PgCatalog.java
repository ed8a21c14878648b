package dev.cairn.server.pgcatalog;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.error.UserError;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.server.postgres.ParameterReader;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.Statement;
import dev.cairn.server.sql.VirtualTable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Answers the queries that read no virtual table. Tools send these on connecting, and they change
 * with each release of a tool.
 */
public final class PgCatalog implements AutoCloseable {
  /** Users with other row filters may see other columns. */
  private static final int MOST_DATABASES = 8;

  private static final long POLL_MILLIS = 50;
  private static final Pattern MISSING_COLUMN =
      Pattern.compile("Referenced column|does not have a column");

  /** A virtual table. */
  public record Relation(String name, String description, List<Attribute> columns) {}

  /** A column of one. */
  public record Attribute(String name, String description, DataType type) {}

  private final int maxRows;
  private final LoadingCache<List<Relation>, DuckDBConnection> databases;
  private final ScheduledExecutorService watchdog =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "cairn-catalog");
            thread.setDaemon(true);
            return thread;
          });

  public PgCatalog(ZoneId zone, int maxRows) {
    this.maxRows = maxRows;
    this.databases =
        Caffeine.newBuilder()
            .maximumSize(MOST_DATABASES)
            .executor(Runnable::run)
            .<List<Relation>, DuckDBConnection>removalListener(
                (relations, database, cause) -> close(database))
            .build(relations -> CatalogTables.create(relations, zone));
  }

  /**
   * {@code relations} is asked only by a query that may read them, since their types take Spark.
   */
  public Table query(
      Statement statement,
      List<Expr> parameters,
      Supplier<List<Relation>> relations,
      VirtualTable.Schema schema,
      Request request) {
    try {
      CatalogQuery query;
      try (Connection parser = connect(List.of())) {
        query =
            CatalogQuery.of(CatalogText.of(statement, parameters, request.user()), parser, schema);
      }
      try (Connection connection = connect(query.readsRelations() ? relations.get() : List.of());
          PreparedStatement prepared = connection.prepareStatement(query.sql())) {
        Future<?> watch =
            watchdog.scheduleWithFixedDelay(
                () -> cancelIfDue(prepared, request),
                POLL_MILLIS,
                POLL_MILLIS,
                TimeUnit.MILLISECONDS);
        try (ResultSet rows = prepared.executeQuery()) {
          return CatalogRows.read(rows, query.names(), maxRows);
        } finally {
          watch.cancel(false);
        }
      }
    } catch (SQLException e) {
      request.check();
      String message =
          String.valueOf(e.getMessage())
              .lines()
              .filter(line -> !line.startsWith("Invalid Input Error: Attempting"))
              .findFirst()
              .orElse("");
      SqlState state =
          message.contains("Out of Memory")
              ? SqlState.TOO_LARGE
              : MISSING_COLUMN.matcher(message).find()
                  ? SqlState.UNKNOWN_COLUMN
                  : SqlState.NOT_SUPPORTED;
      throw state.error("The catalog cannot answer this. " + message);
    }
  }

  /** A parameter is text unless it is declared or cast. */
  public Engine.Description describe(
      Statement statement,
      List<Optional<DataType>> given,
      VirtualTable.Schema schema,
      Request request) {
    List<DataType> types =
        IntStream.range(0, statement.parameters())
            .mapToObj(
                i ->
                    (i < given.size() ? given.get(i) : Optional.<DataType>empty())
                        .orElseGet(() -> CatalogText.castOf(statement, i + 1)))
            .toList();
    List<Expr> nulls = types.stream().map(ParameterReader::nullOf).toList();
    return new Engine.Description(
        types, query(statement, nulls, List::of, schema, request).columns());
  }

  /**
   * A database lasts as long as any connection to it, so it can be dropped from the cache under a
   * query.
   */
  private synchronized Connection connect(List<Relation> relations) throws SQLException {
    return databases.get(relations).duplicate();
  }

  private static void cancelIfDue(PreparedStatement query, Request request) {
    try {
      request.check();
    } catch (UserError due) {
      try {
        query.cancel();
      } catch (SQLException e) {
        LoggerFactory.getLogger(PgCatalog.class).debug("The query has ended meanwhile", e);
      }
    }
  }

  private static void close(@Nullable Connection database) {
    try {
      requireNonNull(database).close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(PgCatalog.class).warn("A catalog was not closed", e);
    }
  }

  @Override
  public synchronized void close() {
    watchdog.shutdownNow();
    databases.invalidateAll();
  }
}
