package dev.cairn.server.sql;

import dev.cairn.time.Grain;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A SELECT of metrics from a virtual table, as a metric query and a step over its rows. */
final class MetricBlock {
  private static final Expr HAS_ROWS =
      Expr.call(">", new Expr.Aggregate("count", false, new Expr.Literal(1)), new Expr.Literal(0));

  private final Block block;
  private final Question question;
  private final List<Expr> columns;

  MetricBlock(VirtualTable table, Block written, VirtualTable.Schema schema) {
    Set<Expr.Metric> metrics = new LinkedHashSet<>();
    written.all().forEach(value -> value.collect(Expr.Metric.class, metrics));
    Grain grain =
        metrics.stream()
            .map(metric -> schema.grain(metric.name()))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    this.block =
        written.map(
            value ->
                withoutAggregates(
                    table.stored() && !grain.finerThan(Grain.DAY) ? value : atGrain(value, grain),
                    written,
                    metrics));
    if (block.groupBy().stream().anyMatch(MetricBlock::readsMetric)
        || (block.aggregates() && block.where().stream().anyMatch(MetricBlock::readsMetric))) {
      throw SqlState.GROUPING.error(
          "A metric has no value before the rows are grouped, so it cannot stand in GROUP BY or WHERE. Use HAVING.");
    }
    Set<Expr> groups = new LinkedHashSet<>();
    if (block.aggregates()) {
      block.groupBy().stream()
          .filter(value -> !value.isConstant())
          .forEach(value -> groups.add(TimeCuts.groupedBy(TimeCuts.recognize(value))));
    } else {
      block
          .outputs()
          .forEach(
              output -> TimeCuts.recognize(output.value()).collect(Expr.Dimension.class, groups));
    }
    this.question =
        new Question(
            table,
            groups.stream()
                .filter(Expr.Dimension.class::isInstance)
                .map(Expr.Dimension.class::cast)
                .toList(),
            groups.stream().filter(group -> !(group instanceof Expr.Dimension)).toList(),
            List.copyOf(metrics),
            block.where().stream()
                .filter(condition -> !readsMetric(condition))
                .map(TimeCuts::recognize)
                .toList());
    this.columns = question.columns();
  }

  Question question() {
    return question;
  }

  Step.Projection projection() {
    block.results().forEach(QueryPlanner::requireAdditive);
    return block.projection(
        Stream.concat(
                block.where().stream().filter(MetricBlock::readsMetric), block.having().stream())
            .toList(),
        this::slots,
        block.distinct());
  }

  private static boolean readsMetric(Expr value) {
    return value.has(Expr.Metric.class::isInstance);
  }

  /**
   * The table of all metrics has metric time by day, unless those that are asked for are coarser.
   * Any table can be cut as finely as its metrics.
   */
  private static Expr atGrain(Expr value, Grain grain) {
    if (value instanceof Expr.Dimension time && time.base().equals(Expr.Dimension.METRIC_TIME)) {
      return new Expr.Dimension(
          time.base(),
          time.grain().equals(Optional.of(Grain.DAY)) && Grain.DAY.finerThan(grain)
              ? grain.label()
              : time.cut(),
          Optional.of(grain));
    }
    return value.map(part -> atGrain(part, grain));
  }

  /** Takes SUM and MEASURE off the metrics, since each has its own way to aggregate. */
  private static Expr withoutAggregates(Expr value, Block block, Set<Expr.Metric> metrics) {
    if (value.equals(HAS_ROWS)) {
      // Tableau adds this so that a total over nothing has no row.
      return block.groupBy().isEmpty()
          ? new Expr.Call(
              "or",
              metrics.stream()
                  .map(metric -> Expr.call("not", Expr.call("is null", metric)))
                  .toList())
          : Expr.Literal.TRUE;
    }
    if (!(value instanceof Expr.Aggregate aggregate)) {
      return value.map(part -> withoutAggregates(part, block, metrics));
    }
    Expr plain = aggregate.value() instanceof Expr.Cast cast ? cast.value() : aggregate.value();
    if (plain instanceof Expr.Metric
        && !aggregate.distinct()
        && (aggregate.name().equals("sum") || aggregate.name().equals("measure"))) {
      return aggregate.value();
    }
    throw SqlState.GROUPING.error(
        plain instanceof Expr.Metric metric
            ? "%s() of the metric '%s' would depend on a grain that the query does not give. Write MEASURE(%2$s), or aggregate over a grouped subquery."
                .formatted(aggregate.name(), metric.name())
            : "Beside metrics, an aggregate can only be MEASURE or SUM of one metric. Do the arithmetic outside it, and filter by WHERE.");
  }

  private Expr slots(Expr value) {
    Expr recognized = TimeCuts.recognize(value);
    int index = columns.indexOf(recognized);
    if (index >= 0) {
      return new Expr.Slot(index, Traits.of(recognized));
    }
    if (value instanceof Expr.Dimension dimension) {
      throw SqlState.GROUPING.error(
          (block.aggregates()
                  ? "'%s' has to be in GROUP BY."
                  : "'%s' has to be selected, since the selected dimensions are the grain.")
              .formatted(dimension.base()));
    }
    return value.map(this::slots);
  }
}
