package dev.cairn.answer;

import dev.cairn.graph.Target;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.Question;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Finds the tables for one metric query: one that matches it, or else states that merge to it. */
final class Router {
  private final Shelves shelves;
  private final Question question;
  private final Irreplaceable irreplaceable;
  private final FilterTypes types;
  private final TableSelector selector;

  Router(Shelves shelves, Question question, FilterTypes types, LocalDate today) {
    this.shelves = shelves;
    this.question = question;
    this.types = types;
    this.irreplaceable = new Irreplaceable(shelves, question, today);
    this.selector = new TableSelector(shelves);
  }

  /** Refuses a query that would have to read from the sources what only tables still have. */
  Route route() {
    Route route = best();
    if (route.tables().findAny().isEmpty()) {
      irreplaceable.requireNone();
    }
    return route;
  }

  private Route best() {
    Optional<String> obstacle = obstacle();
    if (obstacle.isPresent()) {
      shelves.targets().forEach(target -> selector.reject(target.site().wide(), obstacle.get()));
      return new Route(Optional.empty(), List.of(), selector.choices());
    }
    ResolvedQuery query = question.resolved().orElseThrow();
    Optional<Exact> exact =
        selector.amongTables((target, table) -> exact(query, target, table)).stream().findFirst();
    if (exact.isEmpty()) {
      List<Merged.Supply> supplies =
          supplies(query, question.days().orElseThrow(), Part.Use.VALUES);
      return new Route(exact, supplies, selector.choices());
    }
    selector.choose(exact.get(), "it has these dimensions and metrics");
    List<Merged.Supply> counts =
        exact.get().knowsGroups()
            ? List.of()
            : supplies(query, exact.get().stored(), Part.Use.GROUPS);
    shelves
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
        .filter(shelves::isGuarded)
        .map(source -> "source '%s' has a row filter or a column mask".formatted(source.name()))
        .findFirst();
  }

  private Exact exact(ResolvedQuery query, Target target, TableDesign table) {
    Match match = Match.of(query, target, table);
    Exact exact = Exact.of(question, match, shelves.stock(target));
    types.require(query, exact);
    irreplaceable.require(exact);
    return exact;
  }

  /** Returns states for every part of the query, or none. */
  private List<Merged.Supply> supplies(ResolvedQuery query, DaySet asked, Part.Use use) {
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
      shelves
          .targets()
          .forEach(target -> selector.reject(target.design().statesTable(), unfit.get()));
      return List.of();
    }
    Collection<List<Formula.Leaf>> parts = Part.leavesOf(query);
    List<Merged.Supply> found =
        parts.stream()
            .flatMap(
                leaves ->
                    selector.amongStates(target -> supply(leaves, asked, use, target)).stream()
                        .limit(1))
            .toList();
    if (found.size() < parts.size()
        || (use == Part.Use.GROUPS && found.stream().anyMatch(Merged.Supply::readsSource))) {
      found.forEach(
          supply ->
              selector.passOver(supply.table(), "other metrics of the query have no fresh states"));
      return List.of();
    }
    found.forEach(
        supply ->
            selector.choose(
                supply,
                use == Part.Use.VALUES
                    ? "its states merge to the query's groups"
                    : "it tells which groups have rows but no value"));
    return found;
  }

  private Merged.Supply supply(
      List<Formula.Leaf> leaves, DaySet asked, Part.Use use, Target target) {
    Part part = Part.of(leaves, use, target);
    Merged.Supply supply = Merged.Supply.of(question, asked, part, shelves.stock(target));
    types.require(supply);
    irreplaceable.require(supply);
    return supply;
  }
}
