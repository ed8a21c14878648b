package dev.cairn.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Metrics by dimensions, with every name still as the user wrote it.
 *
 * @param orderBy metrics and group-bys, with a leading {@code -} for descending
 * @param groupByExpressions SQL over dimensions. Their columns follow those of the group-bys
 * @param rowFilter holds for every source row that is read, also where other filters do not apply:
 *     in the metrics of a filter, and for conversion events
 * @param asTable whether it is asked as SQL over a table. A filter on metric time is then about the
 *     time of the result's rows, whatever the dialect
 * @param having filters on the values of metrics, which need not be among those that are asked for
 */
public record MetricQuery(
    List<LocatedText> metrics,
    List<LocatedText> groupBy,
    List<LocatedText> where,
    List<LocatedText> orderBy,
    Optional<Integer> limit,
    List<LocatedText> groupByExpressions,
    Optional<LocatedText> rowFilter,
    List<LocatedText> having,
    boolean asTable) {
  public MetricQuery {
    groupByExpressions = List.copyOf(groupByExpressions);
    metrics = List.copyOf(metrics);
    groupBy = List.copyOf(groupBy);
    where = List.copyOf(where);
    orderBy = List.copyOf(orderBy);
    having = List.copyOf(having);
  }

  public MetricQuery(
      List<LocatedText> metrics,
      List<LocatedText> groupBy,
      List<LocatedText> where,
      List<LocatedText> orderBy,
      Optional<Integer> limit) {
    this(
        metrics,
        groupBy,
        where,
        orderBy,
        limit,
        List.of(),
        Optional.empty(),
        List.of(),
        /* asTable= */ false);
  }

  /** Returns the same metrics and filters by other group-bys, in no order and without a limit. */
  public MetricQuery by(List<LocatedText> others) {
    return new MetricQuery(
        metrics, others, where, List.of(), Optional.empty(), List.of(), rowFilter, having, asTable);
  }

  public MetricQuery ofTable() {
    return new MetricQuery(
        metrics,
        groupBy,
        where,
        orderBy,
        limit,
        groupByExpressions,
        rowFilter,
        having,
        /* asTable= */ true);
  }

  public MetricQuery withMetrics(List<LocatedText> others) {
    return new MetricQuery(
        others, groupBy, where, orderBy, limit, groupByExpressions, rowFilter, having, asTable);
  }

  public MetricQuery withWhere(List<LocatedText> filters) {
    return new MetricQuery(
        metrics, groupBy, filters, orderBy, limit, groupByExpressions, rowFilter, having, asTable);
  }

  /** Returns it with these filters before its own. */
  public MetricQuery under(List<LocatedText> filters) {
    return withWhere(Stream.concat(filters.stream(), where.stream()).toList());
  }

  public MetricQuery withHaving(List<LocatedText> filters) {
    return new MetricQuery(
        metrics, groupBy, where, orderBy, limit, groupByExpressions, rowFilter, filters, asTable);
  }

  public MetricQuery withExpressions(List<LocatedText> expressions) {
    return new MetricQuery(
        metrics, groupBy, where, orderBy, limit, expressions, rowFilter, having, asTable);
  }

  public MetricQuery withRowFilter(Optional<String> sql) {
    return new MetricQuery(
        metrics,
        groupBy,
        where,
        orderBy,
        limit,
        groupByExpressions,
        sql.map(text -> new LocatedText(text, Position.NOWHERE)),
        having,
        asTable);
  }

  /**
   * Returns the metrics and the group-bys of a saved query with these filters. Its order and its
   * limit hold unless this has its own.
   */
  public MetricQuery about(MetricQuery saved) {
    return new MetricQuery(
        saved.metrics,
        saved.groupBy,
        where,
        orderBy.isEmpty() ? saved.orderBy : orderBy,
        limit.or(saved::limit),
        groupByExpressions,
        rowFilter,
        having,
        asTable);
  }
}
