package dev.cairn.rewrite;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.Average;
import dev.cairn.answer.FreshCoverage;
import dev.cairn.answer.StateMerger;
import dev.cairn.answer.TableRejected;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/**
 * Answers an aggregate from a table that has its very groups, which serves distinct counts and
 * percentiles without their states. Periods that are not fresh are aggregated from the source.
 */
final class RollupRewrite {
  private final RewriteContext context;
  private final StarAggregate query;
  private final BoundMaterialization binding;
  private final FreshCoverage coverage;
  private final TableDesign table;
  private final Map<TableDesign.Column, Aggregate> measures = new LinkedHashMap<>();
  private final TableMatch reading;

  private RollupRewrite(
      RewriteContext context,
      StarAggregate query,
      BoundMaterialization binding,
      FreshCoverage coverage,
      TableDesign table) {
    this.context = context;
    this.query = query;
    this.binding = binding;
    this.coverage = coverage;
    this.table = table;
    for (int i = 0; i < table.columns().size(); i++) {
      if (table.query().metrics().get(i).formula().orElse(null) instanceof Formula.Leaf leaf
          && leaf.window().isEmpty()
          && leaf.aggregate().facts().hash().equals(binding.facts().hash())
          && !coverage.usable(table, table.columns().get(i)).isEmpty()) {
        measures.put(table.columns().get(i), leaf.aggregate());
      }
    }
    if (measures.isEmpty()
        || table.time().filter(time -> time.grain().finerThan(Grain.DAY)).isPresent()
        || table.query().times().size() > 1) {
      throw new TableRejected("it has no fresh aggregate of that table by whole days");
    }
    this.reading =
        new TableMatch(
            context.session(),
            binding,
            coverage.table(table.name()).orElseThrow(),
            table.time().map(ResolvedQuery.TimeColumn::name),
            measures.values().iterator().next().groups());
  }

  static RewriteCandidate offer(
      RewriteContext context,
      StarAggregate query,
      BoundMaterialization binding,
      FreshCoverage coverage,
      TableDesign table) {
    return new RollupRewrite(context, query, binding, coverage, table).offer();
  }

  private RewriteCandidate offer() {
    List<Expression> keys = query.keys().stream().map(query.star()::flat).toList();
    List<Expression> times =
        keys.stream()
            .filter(key -> !reading.isAttribute(key))
            .flatMap(key -> reading.ofDay(key).stream())
            .toList();
    long attributes =
        keys.stream()
            .filter(reading::isAttribute)
            .map(Expression::canonicalized)
            .distinct()
            .count();
    if (keys.isEmpty()
        || attributes != table.query().attributes().size()
        || keys.stream().anyMatch(key -> !reading.isAttribute(key) && reading.ofDay(key).isEmpty())
        || times.isEmpty() != table.time().isEmpty()) {
      throw new TableRejected("it has other groups");
    }
    if (coverage.hasUntimedRows(binding.facts())
        || (table.grain() != Grain.DAY && reading.filtersByDay())) {
      throw new TableRejected(
          "the source has rows without a time, or a condition may cut its periods");
    }
    TableDesign.Column witness =
        find(List.of(), Aggregate::neverNull)
            .orElseThrow(() -> new TableRejected("it has no count under the query's conditions"));
    List<TableDesign.Column> results = query.calls().stream().map(this::result).toList();
    DaySet withRows = coverage.daysWithRows(binding.facts());
    DaySet asked = reading.asked(withRows);
    requireSameGroups(times, table.widen(asked).intersect(withRows), asked);
    DaySet fresh =
        coverage
            .usable(table, Stream.concat(results.stream(), Stream.of(witness)).toList())
            .intersect(table.time().isPresent() ? table.widen(asked) : DaySet.ALL)
            .minus(table.time().isPresent() ? table.widen(withRows.minus(asked)) : DaySet.NONE);
    DaySet stored =
        fresh.minus(table.widen(reading.unmatched(fresh, coverage.column(table, witness))));
    DaySet held = coverage.held(table);
    if (table.time().isPresent()
        ? stored.isEmpty()
        : !stored.equals(held) || !held.intersect(withRows).equals(asked)) {
      throw new TableRejected("it has none of the query's periods whole and fresh");
    }
    DaySet rest = asked.minus(stored);

    return new RewriteCandidate(
        table.name(),
        () -> plan(witness, results, stored, rest),
        "it has the query's groups",
        rest,
        /* isFinished= */ true,
        coverage.bytes(table.name()));
  }

  /** The keys have to be the same all through a period, and tell each period from the others. */
  private void requireSameGroups(List<Expression> times, DaySet days, DaySet asked) {
    if (times.isEmpty() || asked.isEmpty()) {
      return;
    }
    DaySet starts = DaySet.of(days.days().map(table.grain()::first).toList());
    Map<LocalDate, List<@Nullable Object>> values = reading.evaluate(days.plus(starts), times);
    boolean constant =
        values.keySet().stream()
            .allMatch(day -> Objects.equals(values.get(day), values.get(table.grain().first(day))));
    if (!constant
        || times.stream().anyMatch(Exprs::readsClock)
        || new HashSet<>(values.values()).size() != starts.size()) {
      throw new TableRejected("it is by the " + table.grain().label());
    }
  }

  private TableDesign.Column result(AggregateCall call) {
    return find(call.filter(), measure -> call.is(measure, binding))
        .filter(
            column ->
                !(call.aggregation() instanceof Average)
                    || !context.reader().averagesInexactly(call.value().dataType()))
        .orElseThrow(() -> new TableRejected("it has no " + call.original().sql()));
  }

  private Optional<TableDesign.Column> find(List<Expression> filter, Predicate<Aggregate> wanted) {
    return measures.entrySet().stream()
        .filter(
            measure ->
                wanted.test(measure.getValue()) && reading.filtersAlike(measure.getValue(), filter))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private LogicalPlan plan(
      TableDesign.Column witness, List<TableDesign.Column> results, DaySet stored, DaySet rest) {
    List<Expression> keys = new ArrayList<>();
    query
        .keys()
        .forEach(
            key ->
                keys.add(
                    Exprs.alias(
                        reading.over(query.star().flat(key)).orElseThrow(),
                        "__" + StarAggregate.key(keys.size()))));
    List<String> names =
        Stream.concat(Stream.of(witness), results.stream())
            .map(column -> coverage.column(table, column))
            .toList();
    List<String> columns = new ArrayList<>();
    query.keyNames().forEach(key -> columns.add("__%1$s AS %1$s".formatted(key)));
    for (int i = 0; i < results.size(); i++) {
      AggregateCall call = query.calls().get(i);
      boolean counts = call.isCount() || call.aggregation().zeroWhenEmpty();
      columns.add(
          (counts ? "coalesce(%s, 0L) AS %s" : "%s AS %s")
              .formatted(quote(names.get(i + 1)), StateMerger.column(i)));
    }
    Dataset<Row> rows =
        reading
            .rows(stored, names, keys)
            .where(quote(names.get(0)) + " IS NOT NULL")
            .selectExpr(columns.toArray(String[]::new));
    if (!rest.isEmpty()) {
      List<Expression> outputs = new ArrayList<>();
      query.keys().forEach(key -> outputs.add(Exprs.alias(key, "key")));
      query.calls().forEach(call -> outputs.add(Exprs.alias(call.original(), "value")));
      LogicalPlan input =
          query.input(
              binding,
              context.tables(),
              context.within(binding.facts(), rest, /* untimed= */ false));
      rows =
          rows.union(
              Plans.rows(
                  context.session().spark(),
                  Trees.with(
                      LogicalPlan.class,
                      Plans.withInputs(query.node(), List.of(input)),
                      1,
                      outputs)));
    }
    return query.over(rows);
  }
}
