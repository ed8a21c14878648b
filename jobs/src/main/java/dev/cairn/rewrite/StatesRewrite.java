package dev.cairn.rewrite;

import dev.cairn.aggregate.Average;
import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.StateKind;
import dev.cairn.answer.FreshCoverage;
import dev.cairn.answer.StateMerger;
import dev.cairn.answer.TableRejected;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.TableName;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Answers an aggregate by merging a materialization's states with the source rows of other days.
 */
final class StatesRewrite {
  private final RewriteContext context;
  private final StarAggregate query;
  private final BoundMaterialization binding;
  private final FreshCoverage coverage;
  private final List<State> states;
  private final TableMatch reading;
  private final List<State> used = new ArrayList<>();
  private final List<Expression> columns = new ArrayList<>();

  private StatesRewrite(
      RewriteContext context,
      StarAggregate query,
      BoundMaterialization binding,
      FreshCoverage coverage) {
    this.context = context;
    this.query = query;
    this.binding = binding;
    this.coverage = coverage;
    this.states =
        coverage.design().states().stream()
            .filter(
                state ->
                    state.aggregate().facts().hash().equals(binding.facts().hash())
                        && !coverage.usable(state).isEmpty())
            .toList();
    if (states.isEmpty()) {
      throw new TableRejected("it has no fresh states of that table");
    }
    this.reading =
        new TableMatch(
            context.session(),
            binding,
            coverage.table(coverage.design().statesTable()).orElseThrow(),
            Optional.of(MaterializationDesign.STATE_DAY),
            states.get(0).aggregate().groups());
  }

  static RewriteCandidate offer(
      RewriteContext context,
      StarAggregate query,
      BoundMaterialization binding,
      FreshCoverage coverage) {
    return new StatesRewrite(context, query, binding, coverage).offer();
  }

  private RewriteCandidate offer() {
    for (int i = 0; i < query.keys().size(); i++) {
      Expression key = query.keys().get(i);
      columns.add(
          Exprs.alias(
              reading
                  .over(query.star().flat(key))
                  .orElseThrow(() -> new TableRejected("it is not by " + key.sql())),
              StarAggregate.key(i)));
    }
    String count =
        column(
            rowsOf(List.of())
                .orElseThrow(
                    () -> new TableRejected("a condition reads what it is not grouped by")));
    StateMerger merge =
        new StateMerger(
            query.keyNames(), query.calls().stream().map(call -> need(call, count)).toList());
    DaySet asked = reading.asked(coverage.daysWithRows(binding.facts()));
    DaySet fresh = coverage.usable(used).intersect(asked);
    DaySet stored = fresh.minus(reading.unmatched(fresh, count));
    if (stored.isEmpty()) {
      throw new TableRejected(
          fresh.isEmpty()
              ? "none of the days that are asked for is fresh in it"
              : "an inner join may drop facts on every day");
    }
    DaySet rest = asked.minus(stored);
    TableName table = coverage.design().statesTable();
    return new RewriteCandidate(
        table,
        () -> plan(merge, count, stored, rest),
        "its states merge to the query's groups",
        rest,
        /* isFinished= */ false,
        coverage.bytes(table));
  }

  private LogicalPlan plan(StateMerger merge, String count, DaySet stored, DaySet rest) {
    List<String> names = used.stream().map(coverage::column).toList();
    Dataset<Row> rows =
        merge.ofStates(reading.rows(stored, names, columns).where(Sql.anyNotNull(names)), count);
    boolean untimed = coverage.hasUntimedRows(binding.facts());
    if (!rest.isEmpty() || untimed) {
      List<Expression> raw = new ArrayList<>();
      query.keys().forEach(key -> raw.add(Exprs.alias(key, StarAggregate.key(raw.size()))));
      query
          .calls()
          .forEach(
              call ->
                  raw.add(
                      Exprs.alias(
                          raw(call), StateMerger.column(raw.size() - query.keys().size()))));
      LogicalPlan input =
          query.input(binding, context.tables(), context.within(binding.facts(), rest, untimed));
      rows =
          rows.unionByName(
              merge.ofRows(Plans.rows(context.session().spark(), Plans.project(raw, input))), true);
    }
    return query.over(merge.finish(rows, query.keyNames()));
  }

  /**
   * Returns what a call takes from one source row: 0 or 1 for a count, and otherwise NULL where the
   * row is left out.
   */
  private static Expression raw(AggregateCall call) {
    AggregateExpression original = call.original();
    Expression function = original.aggregateFunction();
    Expression value = Exprs.children(function).get(0);
    List<Expression> conditions = new ArrayList<>(call.conditional() ? List.of(value) : List.of());
    if (original.filter().isDefined()) {
      conditions.add(original.filter().get());
    }
    Expression taken =
        conditions.stream()
            .reduce(And::new)
            .<Expression>map(all -> new If(all, value, new Literal(null, value.dataType())))
            .orElse(value);
    return call.isCount()
        ? new If(
            new IsNotNull(taken),
            Literal.create(1L, DataTypes.LongType),
            Literal.create(0L, DataTypes.LongType))
        : taken;
  }

  private StateMerger.Need need(AggregateCall call, String count) {
    List<Optional<State>> parts =
        call.isCount()
            ? List.of(counting(call))
            : call.aggregation().states().stream().map(kind -> stateOf(call, kind)).toList();
    List<String> stored =
        parts.stream().allMatch(Optional::isPresent)
            ? parts.stream().map(part -> column(part.orElseThrow())).toList()
            : List.of(ofDimensions(call, count));
    if (call.aggregation() instanceof Average
        && context.reader().averagesInexactly(call.value().dataType())) {
      String unit = "1e" + ((DecimalType) call.value().dataType()).scale();
      return new StateMerger.Need(
          call.aggregation(),
          stored,
          merged ->
              "CAST(try_divide(double(%s * %sBD), %s) / %2$sD AS %s)"
                  .formatted(merged.get(0), unit, merged.get(1), call.type().sql()));
    }
    return call.isCount()
        ? new StateMerger.Need(
            call.aggregation(), stored, merged -> "coalesce(%s, 0L)".formatted(merged.get(0)))
        : StateMerger.Need.of(context.session(), call.aggregation(), stored, call.type());
  }

  /**
   * A sum and an average's total can stand in for each other unless the values are whole numbers,
   * whose total is in floating point.
   */
  private Optional<State> stateOf(AggregateCall call, StateKind kind) {
    boolean whole = call.value().dataType().typeName().matches("byte|short|integer|long");
    return switch (kind) {
      case COUNT -> counting(call);
      case SUM, TOTAL ->
          whole
              ? valued(call, kind)
              : valued(call, StateKind.SUM).or(() -> valued(call, StateKind.TOTAL));
      case MIN, MAX, VALUES -> valued(call, kind);
    };
  }

  /** The least, the greatest and the distinct values of a dimension need no state of their own. */
  private String ofDimensions(AggregateCall call, String count) {
    Optional<Expression> overDimensions =
        call.aggregation().ignoresDuplicates() && call.filter().isEmpty()
            ? reading.over(call.value())
            : Optional.empty();
    Expression value =
        overDimensions.orElseThrow(
            () -> new TableRejected("it has no states for " + call.original().sql()));
    String name = "dimension" + columns.size();
    columns.add(Exprs.alias(value, name));
    return "IF(%s > 0, %s, NULL)"
        .formatted(
            count,
            call.aggregation() instanceof HolisticAggregation
                ? "array(named_struct('value', " + name + ", 'n', 1L))"
                : name);
  }

  private Optional<State> rowsOf(List<Expression> filter) {
    return find(
        filter,
        state -> state.kind() == StateKind.COUNT && state.aggregate().expr().strip().equals("1"));
  }

  private Optional<State> counting(AggregateCall call) {
    if (call.countsRows()) {
      return rowsOf(call.filter());
    }
    return find(
            call.filter(),
            state -> state.kind() == StateKind.SUM && call.counts(state.aggregate(), binding))
        .or(() -> call.conditional() ? Optional.empty() : valued(call, StateKind.COUNT));
  }

  private Optional<State> valued(AggregateCall call, StateKind kind) {
    return find(
        call.filter(),
        state -> state.kind() == kind && call.reads(state.aggregate().inputSql(), binding));
  }

  private Optional<State> find(List<Expression> filter, Predicate<State> wanted) {
    return states.stream()
        .filter(wanted)
        .filter(state -> reading.filtersAlike(state.aggregate(), filter))
        .findFirst();
  }

  private String column(State state) {
    used.add(state);
    return coverage.column(state);
  }
}
