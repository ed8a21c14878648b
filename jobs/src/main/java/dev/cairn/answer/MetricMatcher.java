package dev.cairn.answer;

import dev.cairn.graph.MaterializationNode;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Finds the tables for one metric query: one that matches it, or else states that merge to it. */
final class MetricMatcher {
  private final ServingCandidates servingCandidates;
  private final AdHocQuery question;
  private final StoredOnlyDays irreplaceable;
  private final FilterTypes types;
  private final TableSelector selector;

  MetricMatcher(
      ServingCandidates servingCandidates,
      AdHocQuery question,
      FilterTypes types,
      LocalDate today) {
    this.servingCandidates = servingCandidates;
    this.question = question;
    this.types = types;
    this.irreplaceable = new StoredOnlyDays(servingCandidates, question, today);
    this.selector = new TableSelector(servingCandidates);
  }

  /** Refuses a query that would have to read from the sources what only tables still have. */
  Route route() {
    Route route = best();
    if (route.tables().findAny().isEmpty()) {
      irreplaceable.requireNone();
    }
    return route;
  }

  /** Returns the states that merge to the query, also where a table matches it. */
  Route byStates() {
    return obstacle().isPresent()
        ? Route.SOURCES
        : new Route(
            Optional.empty(),
            stateScans(
                question.resolved().orElseThrow(),
                question.days().orElseThrow(),
                StateMatch.Use.VALUES),
            selector.choices());
  }

  private Route best() {
    Optional<String> obstacle = obstacle();
    if (obstacle.isPresent()) {
      servingCandidates
          .targets()
          .forEach(target -> selector.reject(target.nodeStorage().wide(), obstacle.get()));
      return new Route(Optional.empty(), List.of(), selector.choices());
    }
    ResolvedQuery query = question.resolved().orElseThrow();
    Optional<RollupScan> exact =
        selector.amongTables((target, table) -> exact(query, target, table)).stream().findFirst();
    if (exact.isEmpty()) {
      List<StateAnswer.StateScan> stateScans =
          stateScans(query, question.days().orElseThrow(), StateMatch.Use.VALUES);
      return new Route(exact, stateScans, selector.choices());
    }
    selector.choose(exact.get(), "it has these dimensions and metrics");
    List<StateAnswer.StateScan> counts =
        exact.get().knowsGroups()
            ? List.of()
            : stateScans(query, exact.get().stored(), StateMatch.Use.GROUPS);
    servingCandidates
        .targets()
        .forEach(
            target ->
                selector.passOver(target.design().statesTable(), "a table matches the query"));
    return new Route(exact, counts, selector.choices());
  }

  private Optional<String> obstacle() {
    if (question.resolved().filter(query -> query.whole().isEmpty()).isEmpty()) {
      return Optional.of("the query has no metric, or one with a window function");
    }
    if (question.days().filter(days -> !days.isEmpty()).isEmpty()) {
      return Optional.of("the range is not made of whole days");
    }
    return question.sources().stream()
        .filter(servingCandidates::isGuarded)
        .map(source -> "source '%s' has a row filter or a column mask".formatted(source.name()))
        .findFirst();
  }

  private RollupScan exact(ResolvedQuery query, MaterializationNode target, TableDesign table) {
    RollupMatch match = RollupMatch.of(query, target, table);
    RollupScan exact = RollupScan.of(question, match, servingCandidates.coverage(target));
    types.require(query, exact);
    irreplaceable.require(exact);
    return exact;
  }

  /** Returns states for every part of the query, or none. */
  private List<StateAnswer.StateScan> stateScans(
      ResolvedQuery query, DaySet asked, StateMatch.Use use) {
    Optional<String> unfit =
        query.metrics().stream()
            .filter(metric -> metric.formula().isEmpty())
            .map(metric -> metric.name() + " cannot be merged from the states of single days")
            .findFirst()
            .or(
                () ->
                    query.times().stream()
                        .filter(time -> time.grain().finerThan(Grain.DAY))
                        .map(time -> "states are by the day")
                        .findFirst());
    if (unfit.isPresent()) {
      servingCandidates
          .targets()
          .forEach(target -> selector.reject(target.design().statesTable(), unfit.get()));
      return List.of();
    }
    Collection<List<Formula.Leaf>> parts = StateMatch.leavesOf(query);
    List<StateAnswer.StateScan> found =
        parts.stream()
            .flatMap(
                leaves ->
                    selector.amongStates(target -> stateScan(leaves, asked, use, target)).stream()
                        .limit(1))
            .toList();
    if (found.size() < parts.size()
        || (use == StateMatch.Use.GROUPS
            && found.stream().anyMatch(StateAnswer.StateScan::readsSource))) {
      found.forEach(
          stateScan ->
              selector.passOver(
                  stateScan.table(), "other metrics of the query have no fresh states"));
      return List.of();
    }
    found.forEach(
        stateScan ->
            selector.choose(
                stateScan,
                use == StateMatch.Use.VALUES
                    ? "its states merge to the query's groups"
                    : "it tells which groups have rows but no value"));
    return found;
  }

  private StateAnswer.StateScan stateScan(
      List<Formula.Leaf> leaves, DaySet asked, StateMatch.Use use, MaterializationNode target) {
    StateMatch part = StateMatch.of(leaves, use, target);
    StateAnswer.StateScan stateScan =
        StateAnswer.StateScan.of(question, asked, part, servingCandidates.coverage(target));
    types.require(stateScan);
    irreplaceable.require(stateScan);
    return stateScan;
  }
}
