package dev.cairn.server;

import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Table;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.Request;
import dev.cairn.server.pgcatalog.PgCatalog;
import dev.cairn.server.postgres.Database;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Statement;
import dev.cairn.server.sql.VirtualTable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/** The database that SQL clients see: the virtual tables, and the catalog that describes them. */
final class MetricDatabase implements Database, AutoCloseable {
  private static final String PROTOCOL = "postgres";

  private final Engine engine;
  private final Monitor monitor;
  private final PgCatalog catalog;

  MetricDatabase(Engine engine, Monitor monitor, int maxRows) {
    this.engine = engine;
    this.monitor = monitor;
    this.catalog = new PgCatalog(zone(), maxRows);
  }

  @Override
  public ZoneId zone() {
    return engine.project().zone();
  }

  @Override
  public Request request(User user, Duration limit) {
    return engine.request(user, limit);
  }

  @Override
  public Table query(Statement statement, List<Expr> parameters, Request request) {
    return readsMetrics(statement, request)
        ? monitor.record(
            PROTOCOL, "query", request, () -> engine.sql(statement, parameters, request))
        : monitor.record(
            PROTOCOL,
            "catalog",
            request,
            () ->
                catalog.query(
                    statement,
                    parameters,
                    () -> tables(request),
                    engine.project().schema(request.user()),
                    request));
  }

  @Override
  public Table explain(Statement statement, List<Expr> parameters, Request request) {
    return monitor.record(
        PROTOCOL,
        "explain",
        request,
        () ->
            Table.ofLines(EXPLAIN_COLUMN, engine.explain(statement, parameters, request).lines()));
  }

  @Override
  public Engine.Description describe(
      Statement statement, List<Optional<DataType>> given, Request request) {
    return monitor.record(
        PROTOCOL,
        "describe",
        request,
        () ->
            readsMetrics(statement, request)
                ? engine.describe(statement, given, request)
                : catalog.describe(
                    statement, given, engine.project().schema(request.user()), request));
  }

  private boolean readsMetrics(Statement statement, Request request) {
    return statement.readsMetrics(name -> engine.project().schema(request.user()).has(name));
  }

  /** A column whose source cannot be read has no type, and is left out. */
  private List<PgCatalog.Relation> tables(Request request) {
    LiveProject project = engine.project();
    List<PgCatalog.Relation> relations = new ArrayList<>();
    for (VirtualTable table : project.schema(request.user()).tables()) {
      List<Optional<DataType>> types =
          project
              .types()
              .ifKnown(table.columns().stream().map(VirtualTable.Column::value).toList(), request);
      relations.add(
          new PgCatalog.Relation(
              table.name(),
              table.description(),
              IntStream.range(0, types.size())
                  .boxed()
                  .flatMap(
                      i ->
                          types
                              .get(i)
                              .map(
                                  type ->
                                      new PgCatalog.Attribute(
                                          table.columns().get(i).name(),
                                          table.columns().get(i).description(),
                                          type))
                              .stream())
                  .toList()));
    }
    return relations;
  }

  @Override
  public void close() {
    catalog.close();
  }
}
