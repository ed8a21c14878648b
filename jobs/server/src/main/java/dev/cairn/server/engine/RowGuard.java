package dev.cairn.server.engine;

import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.text.Sql;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StringType;

/**
 * Keeps a client's expressions from the rows outside a user's row filter. Spark is free to reorder
 * filters, and one that fails on a hidden row would tell what is in it.
 */
final class RowGuard {
  private RowGuard() {}

  /** Takes a query whose filters and expressions are all the client's. */
  static MetricQuery guarded(LiveProject project, MetricQuery query, Request request) {
    if (query.rowFilter().isEmpty()) {
      return query;
    }
    String allowed = Sql.enclose(query.rowFilter().get().text());
    // Spark turns a plain IF in a filter into an AND. It does not look into an array.
    UnaryOperator<LocatedText> guard =
        sql ->
            new LocatedText(
                "get(IF(%s, array(%s), NULL), 0)".formatted(allowed, Sql.enclose(sql.text())),
                sql.position());
    List<LocatedText> where =
        query.where().stream()
            .map(
                sql ->
                    new ClientFilter(sql.text())
                            .neverFails(name -> mayBeText(project, name, request))
                        ? sql
                        : guard.apply(sql))
            .toList();
    if (!where.equals(query.where())) {
      requireFilterOfRowsAlone(project, query);
    }
    MetricQuery guarded =
        query
            .withWhere(where)
            .withExpressions(query.groupByExpressions().stream().map(guard).toList());
    if (!guarded.equals(query)) {
      requireNoTotal(project, query);
    }
    return guarded;
  }

  /**
   * An input across some dimensions has to see which of them an expression reads, and a guard adds
   * those of the row filter.
   */
  private static void requireNoTotal(LiveProject project, MetricQuery query) {
    project
        .catalog()
        .withAcross(project.resolver().question(query, TimeRange.OPEN))
        .ifPresent(
            metric -> {
              throw SqlState.NOT_ALLOWED.error(
                  "The metric '%s' has a total across dimensions, so under your row filter a query of it can only group by dimensions and compare them with values."
                      .formatted(metric));
            });
  }

  /**
   * Returns an answer whose later steps stay later. Spark would move a condition on the groups down
   * to the rows of a joined source, but moves none past one that it takes for chance.
   */
  static Dataset<Row> fenced(Dataset<Row> answer, Request request) {
    return request.user().rowFilter().isPresent()
        ? answer.where("spark_partition_id() >= 0")
        : answer;
  }

  /** A spine has to see what a filter says about time alone, which a guard hides. */
  private static void requireFilterOfRowsAlone(LiveProject project, MetricQuery query) {
    Optional<ResolvedQuery.MetricColumn> filled =
        project.resolver().question(query, TimeRange.OPEN).resolved().stream()
            .flatMap(resolved -> resolved.metrics().stream())
            .filter(metric -> !metric.standalone())
            .findFirst();
    if (filled.isPresent()) {
      throw SqlState.NOT_ALLOWED.error(
          "The metric '%s' fills gaps, so under your row filter a condition on it can only compare dimensions with values."
              .formatted(filled.get().name()));
    }
  }

  private static boolean mayBeText(LiveProject project, String name, Request request) {
    String cut = StringUtils.substringAfterLast(name, "__");
    if (name.equals(Expr.Dimension.METRIC_TIME)
        || (name.startsWith(Expr.Dimension.METRIC_TIME + "__")
            && (Grain.named(cut).isPresent() || cut.startsWith("extract_")))) {
      return false;
    }
    // The same name may stand for a column of another type in another source.
    return project.catalog().isDefinedTwice(name)
        || project
            .types()
            .ifKnown(List.of(new Expr.Dimension(name, "", Optional.empty())), request)
            .get(0)
            .filter(type -> !(type instanceof StringType))
            .isEmpty();
  }
}
