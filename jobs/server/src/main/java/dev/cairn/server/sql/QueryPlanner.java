package dev.cairn.server.sql;

import dev.cairn.server.sql.Block.Output;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans a SELECT: the innermost one asks for metrics, and those around it work on its rows. */
final class QueryPlanner {
  private final VirtualTable.Schema schema;
  private ZonedDateTime now;
  private boolean readsClock;

  /** What a SELECT reads. */
  private sealed interface Input {}

  /**
   * A virtual table, under any subqueries that only pick its columns and filter it. It has no grain
   * yet.
   */
  private record Virtual(VirtualTable table, List<Output> columns, List<Expr> conditions)
      implements Input {}

  /** The rows of a query. */
  private record Planned(Question question, List<Step> steps, List<String> names) implements Input {
    List<Output> columns() {
      List<Expr> outputs = ((Step.Projection) steps.get(steps.size() - 1)).outputs();
      return IntStream.range(0, names.size())
          .mapToObj(i -> new Output(names.get(i), new Expr.Slot(i, Traits.of(outputs.get(i)))))
          .toList();
    }
  }

  QueryPlanner(VirtualTable.Schema schema, ZonedDateTime now) {
    this.schema = schema;
    this.now = now;
  }

  QueryPlan plan(Select select) {
    Planned planned = rows(select, input(select.from()));
    return new QueryPlan(planned.question(), planned.steps(), planned.names(), readsClock);
  }

  private Input input(Select.From from) {
    if (!(from instanceof Select.Subquery subquery)) {
      VirtualTable table = table(((Select.Table) from).name());
      now = table.zone().map(now::withZoneSameInstant).orElse(now);
      return new Virtual(
          table,
          table.columns().stream()
              .map(column -> new Output(column.name(), column.value()))
              .toList(),
          List.of());
    }
    Input inner = input(subquery.query().from());
    if (inner instanceof Virtual virtual) {
      Block block = bind(subquery.query(), virtual.columns());
      if (block.onlySelects()) {
        List<String> names = renamed(block.outputs().stream().map(Output::name).toList(), subquery);
        return new Virtual(
            virtual.table(),
            IntStream.range(0, names.size())
                .mapToObj(i -> new Output(names.get(i), block.outputs().get(i).value()))
                .toList(),
            concat(virtual.conditions(), block.where()));
      }
    }
    return rowsOf(subquery, inner);
  }

  private Planned rowsOf(Select.Subquery subquery, Input inner) {
    Planned planned = rows(subquery.query(), inner);
    return new Planned(planned.question(), planned.steps(), renamed(planned.names(), subquery));
  }

  private Planned rows(Select select, Input input) {
    if (input instanceof Planned planned) {
      return over(
          planned.question(),
          planned.steps(),
          bind(select, planned.columns()),
          /* unique= */ false);
    }
    Virtual virtual = (Virtual) input;
    Block own = bind(select, virtual.columns());
    // A condition on a metric is about the rows that the subquery has by itself.
    if (own.where().stream().anyMatch(value -> value.has(Expr.Metric.class::isInstance))
        && select.from() instanceof Select.Subquery subquery) {
      return rows(select, rowsOf(subquery, input(subquery.query().from())));
    }
    Block block = own.where(concat(virtual.conditions(), own.where()));
    if (block.all().stream().anyMatch(value -> value.has(Expr.Metric.class::isInstance))) {
      MetricBlock metrics = new MetricBlock(virtual.table(), block, schema);
      return new Planned(metrics.question(), List.of(metrics.projection()), names(block));
    }
    // A count of a subquery's rows is of the groups that the subquery has by itself.
    if (block.aggregates() && select.from() instanceof Select.Subquery subquery) {
      return rows(select, rowsOf(subquery, input(subquery.query().from())));
    }
    return withoutMetrics(virtual.table(), block);
  }

  /**
   * A materialization has the groups of its metrics, and the table of all metrics the values that
   * occur.
   */
  private Planned withoutMetrics(VirtualTable table, Block block) {
    Set<Expr.Dimension> dimensions = new LinkedHashSet<>();
    List<Expr.Metric> metrics = new ArrayList<>();
    if (table.stored()) {
      table.columns().forEach(column -> column.value().collect(Expr.Dimension.class, dimensions));
      table.columns().forEach(column -> column.value().collect(Expr.Metric.class, metrics));
    }
    concat(block.results(), block.groupBy())
        .forEach(value -> value.collect(Expr.Dimension.class, dimensions));
    List<Expr.Aggregate> aggregates = new ArrayList<>();
    block.results().forEach(value -> value.collect(Expr.Aggregate.class, aggregates));
    boolean countsRows =
        aggregates.stream()
            .anyMatch(
                one -> !one.distinct() && !one.name().equals("min") && !one.name().equals("max"));
    if (!table.stored()
        && (countsRows
            || (dimensions.isEmpty()
                && block.where().stream().noneMatch(QueryPlan::isFalse)
                && block.limit().orElse(1) > 0))) {
      throw SqlState.GROUPING.error(
          "%s has no rows of its own to count. Select a metric or a dimension."
              .formatted(table.name()));
    }
    List<Expr> columns = List.copyOf(dimensions);
    Question question =
        new Question(
            table,
            List.copyOf(dimensions),
            List.of(),
            metrics,
            block.where().stream().map(TimeCuts::recognize).toList());
    return over(
        question,
        List.of(),
        block.where(List.of()).map(value -> slots(value, columns, Expr.Dimension.class)),
        /* unique= */ !block.aggregates());
  }

  /** Plans a block over rows, by the rules of any SQL. */
  private static Planned over(Question question, List<Step> before, Block block, boolean unique) {
    block.results().forEach(QueryPlanner::requireAdditive);
    List<Step> steps = new ArrayList<>(before);
    if (!block.aggregates()) {
      steps.add(block.projection(block.where(), value -> value, unique || block.distinct()));
      return new Planned(question, steps, names(block));
    }
    Set<Expr> aggregates = new LinkedHashSet<>();
    block.results().forEach(value -> value.collect(Expr.Aggregate.class, aggregates));
    for (Expr aggregate : aggregates) {
      if (((Expr.Aggregate) aggregate).name().equals("measure")
          || aggregate
              .children()
              .get(0)
              .has(part -> part instanceof Expr.Aggregate || part instanceof Expr.Window)) {
        throw SqlState.GROUPING.error(
            "MEASURE takes a metric of a virtual table, and no aggregate can hold another.");
      }
    }
    List<Expr> groups = block.groupBy().stream().distinct().toList();
    steps.add(new Step.Grouping(Block.allOf(block.where()), groups, List.copyOf(aggregates)));
    List<Expr> columns = concat(groups, List.copyOf(aggregates));
    steps.add(
        block.projection(
            block.having(), value -> slots(value, columns, Expr.Slot.class), block.distinct()));
    return new Planned(question, steps, names(block));
  }

  /** Refuses a sum or an average of values that come from a metric which does not add up. */
  static void requireAdditive(Expr value) {
    String name =
        value instanceof Expr.Aggregate aggregate
            ? aggregate.name()
            : value instanceof Expr.Window window ? window.name() : "";
    Optional<String> metric =
        name.equals("sum") || name.equals("avg")
            ? Traits.of(value).nonAdditive()
            : Optional.empty();
    if (metric.isPresent()) {
      throw SqlState.GROUPING.error(
          "The metric '%s' does not add up, so %s() over its groups would give a wrong number. Ask for MEASURE(%1$s) at the grain that you want."
              .formatted(metric.get(), name));
    }
    value.children().forEach(QueryPlanner::requireAdditive);
  }

  /**
   * Puts slots in the place of the parts that are among some columns. None of the kind {@code leaf}
   * may be left.
   */
  private static Expr slots(Expr value, List<Expr> columns, Class<? extends Expr> leaf) {
    int index = columns.indexOf(value);
    if (index < 0 && leaf.isInstance(value)) {
      throw SqlState.GROUPING.error(
          "A column that is selected has to be in GROUP BY or in an aggregate.");
    }
    return index >= 0
        ? new Expr.Slot(index, Traits.of(value))
        : value.map(part -> slots(part, columns, leaf));
  }

  private Block bind(Select select, List<Output> columns) {
    return new Scope(
            select.from().alias(),
            columns,
            schema,
            value -> clock(TimeCuts.inWeeks(value, schema.week())))
        .bind(select);
  }

  /** One statement has one time, wherever it is worked out. */
  private Expr clock(Expr value) {
    if (value instanceof Expr.Literal literal
        && literal.value() instanceof String text
        && text.strip().equalsIgnoreCase("now")) {
      readsClock = true;
    }
    String name = value instanceof Expr.Call call ? call.name() : "";
    readsClock |= name.equals("current_timestamp") || name.equals("localtimestamp");
    return switch (name) {
      case "current_date" -> new Expr.Literal(now.toLocalDate());
      case "current_timestamp" -> new Expr.Literal(now.toInstant().truncatedTo(ChronoUnit.MICROS));
      case "localtimestamp" ->
          new Expr.Literal(now.toLocalDateTime().truncatedTo(ChronoUnit.MICROS));
      default -> value;
    };
  }

  private VirtualTable table(List<String> name) {
    String last = name.get(name.size() - 1);
    boolean inSchema =
        List.of(
                List.of(),
                List.of(VirtualTable.SCHEMA),
                List.of(VirtualTable.DATABASE, VirtualTable.SCHEMA))
            .contains(name.subList(0, name.size() - 1));
    return schema
        .table(last)
        .filter(table -> inSchema)
        .orElseThrow(() -> schema.unknown(String.join(".", name)));
  }

  private static List<String> renamed(List<String> names, Select.Subquery subquery) {
    if (subquery.columns().size() > names.size()) {
      throw SqlState.SYNTAX.error(
          "'%s' is given more names than it has columns.".formatted(subquery.alias()));
    }
    return concat(subquery.columns(), names.subList(subquery.columns().size(), names.size()));
  }

  private static List<String> names(Block block) {
    return block.outputs().stream().map(Output::name).toList();
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
