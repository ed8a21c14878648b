package dev.cairn.rewrite;

import dev.cairn.answer.StateMerger;
import dev.cairn.answer.TableRejected;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;

/**
 * An aggregate over a star, taken apart.
 *
 * @param keys what it groups by, as it is written
 */
record StarAggregate(
    LogicalPlan node, StarJoin star, List<Expression> keys, List<AggregateCall> calls) {
  static Optional<StarAggregate> of(LogicalPlan node, StarJoin star) {
    List<Expression> keys =
        Trees.arguments(node, 0, Expression.class).stream().map(Exprs::unaliased).toList();
    List<AggregateExpression> functions = new ArrayList<>();
    Trees.arguments(node, 1, Expression.class).stream()
        .flatMap(Exprs::all)
        .filter(AggregateExpression.class::isInstance)
        .map(AggregateExpression.class::cast)
        .filter(call -> functions.stream().noneMatch(call::semanticEquals))
        .forEachOrdered(functions::add);
    List<AggregateCall> calls =
        functions.stream().flatMap(call -> AggregateCall.of(call, star).stream()).toList();
    boolean understood =
        calls.size() == functions.size()
            && keys.stream().allMatch(Exprs::ofOneRow)
            && Plans.subqueries(node).isEmpty();
    return understood ? Optional.of(new StarAggregate(node, star, keys, calls)) : Optional.empty();
  }

  static String key(int index) {
    return "k" + index;
  }

  List<String> keyNames() {
    return IntStream.range(0, keys.size()).mapToObj(StarAggregate::key).toList();
  }

  /**
   * Returns the node's output from rows of the keys and the calls' results, named by their place.
   */
  LogicalPlan over(Dataset<Row> results) {
    LogicalPlan plan = Plans.of(results);
    Map<Expression, Attribute> columns = new LinkedHashMap<>();
    for (int i = 0; i < calls.size(); i++) {
      columns.put(calls.get(i).original(), Plans.column(plan, StateMerger.column(i)));
    }
    for (int i = 0; i < keys.size(); i++) {
      columns.put(keys.get(i), Plans.column(plan, key(i)));
    }
    columns.forEach(
        (original, column) -> {
          if (!original.dataType().catalogString().equals(column.dataType().catalogString())) {
            throw new TableRejected("it holds %s as another type".formatted(original.sql()));
          }
        });
    List<Expression> values =
        Trees.arguments(node, 1, Expression.class).stream()
            .map(
                output ->
                    Exprs.replace(
                        Exprs.unaliased(output),
                        part ->
                            columns.entrySet().stream()
                                .filter(column -> column.getKey().semanticEquals(part))
                                .<Expression>map(Map.Entry::getValue)
                                .findFirst()))
            .toList();
    if (!values.stream().allMatch(value -> value.references().subsetOf(plan.outputSet()))) {
      throw new TableRejected("the query selects what it does not group by");
    }
    return Plans.renamed(values, Plans.output(node), plan);
  }

  /** Returns the node's input, with the facts cut to some days and all tables pinned. */
  LogicalPlan input(BoundMaterialization binding, TableRecognizer tables, String condition) {
    return Plans.replace(
        Plans.input(node),
        part ->
            part.equals(star.facts())
                ? Optional.of(tables.pinned(part, binding.facts().source(), condition))
                : binding.dimensionJoins().entrySet().stream()
                    .filter(dimensionJoin -> dimensionJoin.getValue().table().equals(part))
                    .map(
                        dimensionJoin ->
                            tables.pinned(part, dimensionJoin.getKey().target(), "TRUE"))
                    .findFirst());
  }
}
