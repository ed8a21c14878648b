package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.StateKind;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SqlTemplate;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The stored states that give one part of a query. A part is all of its aggregates over the same
 * source rows.
 *
 * @param statesByLeaf the states of each leaf, which may have fewer filters than it
 * @param filters the leaves' other filters, as SQL over the states
 */
record StateMatch(
    MaterializationNode target,
    Map<Formula.Leaf, LeafStates> statesByLeaf,
    StoredFields columns,
    List<String> filters) {
  /** What is wanted of the states. */
  enum Use {
    VALUES,
    /** Only the counts of rows, which tell the groups. */
    GROUPS
  }

  private enum Miss {
    FACTS,
    NARROWER,
    FILTER,
    MEASURE
  }

  /** Returns the leaves of some formulas, with those together that aggregate the same rows. */
  static Collection<List<Formula.Leaf>> leavesOf(ResolvedQuery query) {
    return query.metrics().stream()
        .flatMap(metric -> metric.formula().orElseThrow().leaves())
        .distinct()
        .collect(
            Collectors.groupingBy(
                leaf ->
                    List.of(
                        leaf.aggregate().facts(),
                        leaf.window(),
                        leaf.aggregate().filters(),
                        leaf.aggregate().groups()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  /**
   * Returns the states for such leaves, or throws {@link TableRejected} with why the definition has
   * none.
   */
  static StateMatch of(List<Formula.Leaf> leaves, Use use, MaterializationNode target) {
    Aggregate first = leaves.get(0).aggregate();
    Set<State> stored = Set.copyOf(target.design().states());
    List<Aggregate> offered =
        target.design().states().stream()
            .filter(state -> state.kind() == StateKind.COUNT)
            .map(State::aggregate)
            .filter(own -> own.facts().hash().equals(first.facts().hash()))
            .toList();
    // Of several reasons, the one that came nearest to a match is given.
    NavigableMap<Miss, String> reasons =
        new TreeMap<>(Map.of(Miss.FACTS, "it has no states of " + first.facts().source().name()));
    for (Aggregate own : offered) {
      StoredFields columns =
          new StoredFields(
              first.facts(),
              own.groups(),
              Optional.of(quote(MaterializationDesign.STATE_DAY)),
              Grain.DAY);
      Set<String> applied =
          own.filters().stream().map(StateMatch::hash).collect(Collectors.toSet());
      List<SqlTemplate<Field>> added =
          first.filters().stream().filter(filter -> !applied.contains(hash(filter))).toList();
      Optional<String> lacking =
          first.groups().entrySet().stream()
              .filter(group -> columns.of(group.getValue()).isEmpty())
              .map(Map.Entry::getKey)
              .findFirst();
      if (lacking.isPresent()) {
        throw new TableRejected("it is not by " + lacking.get());
      }
      if (!first.filters().stream().map(StateMatch::hash).toList().containsAll(applied)) {
        reasons.put(Miss.NARROWER, "its states are filtered more narrowly than the query");
      } else if (added.stream().anyMatch(filter -> columns.of(filter).isEmpty())) {
        reasons.put(Miss.FILTER, "a filter reads what it is not grouped by");
      } else {
        Map<Formula.Leaf, LeafStates> statesByLeaf = new LinkedHashMap<>();
        leaves.forEach(leaf -> statesByLeaf.put(leaf, leafStates(leaf, own, use)));
        Optional<LeafStates> missing =
            statesByLeaf.values().stream()
                .filter(leafStates -> !stored.containsAll(leafStates.storedStates()))
                .findFirst();
        if (missing.isEmpty()) {
          return new StateMatch(
              target,
              statesByLeaf,
              columns,
              added.stream().flatMap(filter -> columns.of(filter).stream()).toList());
        }
        reasons.put(
            Miss.MEASURE,
            "it has no states for "
                + missing.get().leaf().aggregate().measure()
                + (missing.get().holistic()
                    ? ", whose values are kept only with keep_states"
                    : ""));
      }
    }
    throw new TableRejected(reasons.lastEntry().getValue());
  }

  private static LeafStates leafStates(Formula.Leaf leaf, Aggregate own, Use use) {
    Aggregate asked = leaf.aggregate();
    LeafStates leafStates =
        LeafStates.of(
            new Formula.Leaf(
                new Aggregate(
                    asked.measure(),
                    asked.facts(),
                    asked.expr(),
                    asked.aggregation(),
                    own.filters(),
                    own.groups()),
                leaf.window()),
            own.groups(),
            /* keepValues= */ true);
    return new LeafStates(
        leafStates.leaf(), leafStates.rows(), leafStates.parts(), use == Use.VALUES);
  }

  private static String hash(SqlTemplate<Field> filter) {
    return filter.hash(Field::hash);
  }

  Formula.Leaf first() {
    return statesByLeaf.keySet().iterator().next();
  }

  TableName table() {
    return target.design().statesTable();
  }

  /** Returns the days for which all of its states may be used. */
  DaySet usable(FreshCoverage coverage) {
    return coverage
        .usable(
            statesByLeaf.values().stream()
                .flatMap(leafStates -> leafStates.storedStates().stream())
                .toList())
        .minus(coverage.erasedBeyond(first().aggregate().groups().keySet()));
  }
}
