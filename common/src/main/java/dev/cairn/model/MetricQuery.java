package dev.cairn.model;

import java.util.List;
import java.util.Optional;

/**
 * Metrics by dimensions, with every name still as the user wrote it.
 *
 * @param orderBy metrics and group-bys, with a leading {@code -} for descending
 * @param groupByExpressions SQL over dimensions. Their columns follow those of the group-bys
 * @param rowFilter holds for every source row that is read, also where other filters do not apply:
 *     in the metrics of a filter, and for conversion events
 */
public record MetricQuery(
    List<LocatedText> metrics,
    List<LocatedText> groupBy,
    List<LocatedText> where,
    List<LocatedText> orderBy,
    Optional<Integer> limit,
    List<LocatedText> groupByExpressions,
    Optional<LocatedText> rowFilter) {
  public MetricQuery {
    groupByExpressions = List.copyOf(groupByExpressions);
    metrics = List.copyOf(metrics);
    groupBy = List.copyOf(groupBy);
    where = List.copyOf(where);
    orderBy = List.copyOf(orderBy);
  }

  /** Returns the same metrics and filters by other group-bys, in no order and without a limit. */
  public MetricQuery by(List<LocatedText> others) {
    return new MetricQuery(
        metrics, others, where, List.of(), Optional.empty(), List.of(), rowFilter);
  }

  public MetricQuery(
      List<LocatedText> metrics,
      List<LocatedText> groupBy,
      List<LocatedText> where,
      List<LocatedText> orderBy,
      Optional<Integer> limit) {
    this(metrics, groupBy, where, orderBy, limit, List.of(), Optional.empty());
  }
}
