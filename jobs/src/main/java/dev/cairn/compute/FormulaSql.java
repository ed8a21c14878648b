package dev.cairn.compute;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.AlgebraicAggregation;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.State;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.source.Sources;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/**
 * Finishes formulas from merged states, with the types that the plain path gives. It notes which
 * states it uses.
 */
final class FormulaSql {
  private final Sources sources;
  private final ColumnAliases columnAliases;
  private final boolean values;
  private final Map<Optional<Formula.Window>, Set<State>> used = new LinkedHashMap<>();

  /** {@code values} says whether the rows have the holistic results, beside the states. */
  FormulaSql(Sources sources, ColumnAliases columnAliases, boolean values) {
    this.values = values;
    this.sources = sources;
    this.columnAliases = columnAliases;
  }

  /** Returns the states that the SQL so far needs merged, by window. */
  Map<Optional<Formula.Window>, Set<State>> used() {
    return used;
  }

  /** {@code total} says that the table has no dimensions, so that every metric has its one row. */
  String of(TableDesign.Column column, boolean total) {
    return value(column.formula().orElseThrow(), statesByLeafOf(column), total);
  }

  /** Returns a condition for the groups that a column has, be it NULL there or not. */
  String groupsOf(TableDesign.Column column) {
    return present(column.formula().orElseThrow(), statesByLeafOf(column));
  }

  private static Map<Formula.Leaf, LeafStates> statesByLeafOf(TableDesign.Column column) {
    return column.statesByLeaf().stream()
        .collect(Collectors.toMap(LeafStates::leaf, leafStates -> leafStates));
  }

  /** Is NULL for a group that the formula has no row for. */
  private String value(Formula formula, Map<Formula.Leaf, LeafStates> statesByLeaf, boolean total) {
    if (formula instanceof Formula.Derived derived) {
      return "IF(%s, %s, NULL)"
          .formatted(
              total ? "TRUE" : present(derived, statesByLeaf),
              derived.expr().render(input -> value(input, statesByLeaf, total)));
    }
    LeafStates leafStates = requireNonNull(statesByLeaf.get((Formula.Leaf) formula));
    Aggregate aggregate = leafStates.leaf().aggregate();
    Aggregation aggregation = aggregate.aggregation();
    if (!(aggregation instanceof AlgebraicAggregation algebraic)) {
      String result = columnAliases.holistic(leafStates);
      return aggregation.zeroWhenEmpty()
          ? "coalesce(%s, IF(%s, 0L, NULL))"
              .formatted(result, total ? "TRUE" : present(formula, statesByLeaf))
          : result;
    }
    DataType type = sources.typeOf(aggregate.facts().source(), aggregate.sql());
    String result =
        Finisher.sql(
            sources.session(),
            algebraic,
            leafStates.parts().stream().map(state -> merged(leafStates, state)).toList(),
            type);
    return type instanceof DecimalType ? "CAST(" + result + " AS " + type.sql() + ")" : result;
  }

  private String present(Formula formula, Map<Formula.Leaf, LeafStates> statesByLeaf) {
    if (formula instanceof Formula.Derived derived) {
      return derived.inputs().stream()
          .map(input -> present(input, statesByLeaf))
          .distinct()
          .collect(joining(derived.needsAll() ? " AND " : " OR ", "(", ")"));
    }
    LeafStates leafStates = requireNonNull(statesByLeaf.get((Formula.Leaf) formula));
    String counted = "coalesce(" + merged(leafStates, leafStates.rows()) + ", 0L) > 0";
    // Where dimensions are kept, a result from the source may be in a group that has no states.
    return values && leafStates.holistic()
        ? "(%s OR %s IS NOT NULL)".formatted(counted, columnAliases.holistic(leafStates))
        : counted;
  }

  private String merged(LeafStates leafStates, State state) {
    used.computeIfAbsent(leafStates.leaf().window(), window -> new LinkedHashSet<>()).add(state);
    return columnAliases.state(state, leafStates.leaf().window());
  }
}
