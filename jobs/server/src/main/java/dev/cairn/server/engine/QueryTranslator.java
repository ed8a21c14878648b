package dev.cairn.server.engine;

import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.UserSchema;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Order;
import dev.cairn.server.sql.QueryPlan;
import dev.cairn.server.sql.Question;
import dev.cairn.server.sql.Step;
import dev.cairn.server.sql.Traits;
import dev.cairn.server.sql.VirtualTable;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Says a request of {@code cairn query} as the plan of a statement, so that HTTP and agents get
 * their answers from memory too.
 */
final class QueryTranslator {
  private static final Expr METRIC_TIME =
      new Expr.Dimension(Expr.Dimension.METRIC_TIME, Grain.DAY.label(), Optional.of(Grain.DAY));

  private final LiveProject project;
  private final UserSchema schema;
  private final MetricQuery query;

  QueryTranslator(LiveProject project, UserSchema schema, MetricQuery query) {
    this.project = project;
    this.schema = schema;
    this.query = query;
  }

  /**
   * Gives nothing if a filter does more than compare dimensions with values, if there is one on the
   * values of metrics, or if there is a mistake.
   */
  Optional<QueryPlan> plan(TimeRange range) {
    try {
      AdHocQuery asked = project.resolver().question(query, range);
      List<Optional<List<Expr>>> conditions = new ArrayList<>(List.of(bounds(asked, range)));
      query
          .where()
          .forEach(
              sql ->
                  conditions.add(
                      new ClientFilter(sql.text())
                          .asCondition(this::dimension)
                          .map(Expr::conjuncts)));
      return asked
          .resolved()
          .filter(
              resolved ->
                  query.having().isEmpty() && conditions.stream().allMatch(Optional::isPresent))
          .flatMap(
              resolved ->
                  plan(
                      asked,
                      resolved,
                      conditions.stream()
                          .flatMap(Optional::stream)
                          .flatMap(List::stream)
                          .toList()));
    } catch (UserError e) {
      return Optional.empty();
    }
  }

  private Optional<QueryPlan> plan(
      AdHocQuery asked, ResolvedQuery resolved, List<Expr> conditions) {
    List<VirtualTable.Column> columns = schema.columnsOf(resolved);
    List<String> names = columns.stream().map(VirtualTable.Column::name).toList();
    List<Expr> values = columns.stream().map(VirtualTable.Column::value).toList();
    List<Expr.Dimension> dimensions = new ArrayList<>();
    List<Expr.Metric> metrics = new ArrayList<>();
    values.forEach(value -> value.collect(Expr.Dimension.class, dimensions));
    values.forEach(value -> value.collect(Expr.Metric.class, metrics));
    if (names.size() < resolved.dimensions().size() + resolved.metrics().size()
        || values.stream().distinct().count() < values.size()) {
      return Optional.empty();
    }
    List<Expr> slots =
        values.stream()
            .<Expr>map(value -> new Expr.Slot(values.indexOf(value), Traits.of(value)))
            .toList();
    Step step =
        new Step.Projection(
            Expr.Literal.TRUE,
            slots,
            /* distinct= */ false,
            asked.order().entrySet().stream()
                .map(
                    key ->
                        new Order(
                            slots.get(names.indexOf(key.getKey())),
                            key.getValue(),
                            /* nullsFirst= */ false))
                .toList(),
            asked.limit().map(OptionalInt::of).orElse(OptionalInt.empty()),
            0);
    VirtualTable table =
        new VirtualTable(
            VirtualTable.ALL, "", /* stored= */ false, List.of(), Optional.empty(), columns);
    return Optional.of(
        new QueryPlan(
            new Question(table, dimensions, List.of(), metrics, conditions),
            List.of(step),
            names,
            /* readsClock= */ false));
  }

  /** A name in a filter means what it would as a group-by. */
  private Optional<Expr> dimension(String name) {
    MetricQuery grouped =
        new MetricQuery(
            query.metrics(), LocatedText.of(List.of(name)), List.of(), List.of(), Optional.empty());
    return project.resolver().question(grouped, TimeRange.OPEN).resolved().stream()
        .flatMap(resolved -> schema.columnsOf(resolved).stream())
        .map(VirtualTable.Column::value)
        .filter(Expr.Dimension.class::isInstance)
        .findFirst();
  }

  /** Returns the widened range as conditions, unless it cuts a day, or a period of the facts. */
  private static Optional<List<Expr>> bounds(AdHocQuery asked, TimeRange range) {
    if (range.equals(TimeRange.OPEN)) {
      return Optional.of(List.of());
    }
    return asked
        .days()
        .filter(days -> !days.isEmpty() && !SparkAnswers.hasWeeklyFacts(asked))
        .map(
            days ->
                Stream.concat(
                        range.start().map(start -> bound(">=", days.first())).stream(),
                        range.end().map(end -> bound("<=", days.last())).stream())
                    .toList());
  }

  private static Expr bound(String operator, LocalDate day) {
    return Expr.call(operator, METRIC_TIME, new Expr.Literal(day));
  }
}
