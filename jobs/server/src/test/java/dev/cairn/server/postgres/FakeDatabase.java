package dev.cairn.server.postgres;

import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.Request;
import dev.cairn.server.live.Turns;
import dev.cairn.server.pgcatalog.PgCatalog;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Schemas;
import dev.cairn.server.sql.Statement;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The real catalog over one virtual table. A query of that table gives fixed rows, or waits until
 * it is cancelled.
 */
final class FakeDatabase implements Database, AutoCloseable {
  static final ZoneId ZONE = ZoneId.of("Europe/Amsterdam");
  static final List<PgCatalog.Attribute> COLUMNS =
      List.of(
          new PgCatalog.Attribute("metric_time", "", DataTypes.DateType),
          new PgCatalog.Attribute("shop", "Where it's \"sold\"", DataTypes.StringType),
          new PgCatalog.Attribute("seen", "", DataTypes.TimestampType),
          new PgCatalog.Attribute("buyers", "People who bought", DataTypes.LongType),
          new PgCatalog.Attribute("amount", "", DataTypes.createDecimalType(18, 2)),
          new PgCatalog.Attribute("share", "", DataTypes.DoubleType));
  static final String SAME_SHAPE =
      """
      CREATE SCHEMA metrics;
      SET search_path = metrics;
      CREATE TABLE daily (metric_time date, shop text, seen timestamptz, buyers bigint, amount numeric(18, 2), share float8);
      COMMENT ON TABLE daily IS 'Sales by day';
      COMMENT ON COLUMN daily.shop IS 'Where it''s "sold"';
      COMMENT ON COLUMN daily.buyers IS 'People who bought'""";
  static final List<Object> ROW =
      List.of(
          LocalDate.of(2025, 2, 1),
          "né",
          Instant.parse("2025-02-01T10:00:00.5Z"),
          3L,
          new BigDecimal("-12345.60"),
          0.25);

  final CountDownLatch waiting = new CountDownLatch(1);
  final CountDownLatch released = new CountDownLatch(1);
  volatile List<Expr> parameters = List.of();

  private final PgCatalog catalog = new PgCatalog(ZONE, 1000);
  private final Turns turns = new Turns(1, Optional::empty);

  @Override
  public ZoneId zone() {
    return ZONE;
  }

  @Override
  public Request request(User user, Duration limit) {
    return new Request(user, Collections.min(List.of(limit, Duration.ofSeconds(20))), turns);
  }

  @Override
  public Table query(Statement statement, List<Expr> given, Request request) {
    if (!statement.readsMetrics("daily"::equals)) {
      return catalog.query(
          statement,
          given,
          () -> List.of(new PgCatalog.Relation("daily", "Sales by day", COLUMNS)),
          Schemas.DAILY,
          request);
    }
    parameters = given;
    while (statement.text().contains("slowly") && released.getCount() > 0) {
      waiting.countDown();
      request.check();
      LockSupport.parkNanos(1_000_000);
    }
    return Table.of(columns(), List.of(ROW, Collections.nCopies(ROW.size(), null), ROW));
  }

  @Override
  public Table explain(Statement statement, List<Expr> given, Request request) {
    return Table.ofLines(EXPLAIN_COLUMN, List.of(statement.text()));
  }

  @Override
  public Engine.Description describe(
      Statement statement, List<Optional<DataType>> given, Request request) {
    return statement.readsMetrics("daily"::equals)
        ? new Engine.Description(
            Collections.nCopies(statement.parameters(), DataTypes.StringType), columns())
        : catalog.describe(statement, given, Schemas.DAILY, request);
  }

  private static List<Table.Column> columns() {
    return COLUMNS.stream().map(column -> new Table.Column(column.name(), column.type())).toList();
  }

  @Override
  public void close() {
    catalog.close();
  }
}
