package dev.cairn.serve;

import dev.cairn.graph.Target;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.Question;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Chooses the tables for one query: one that matches it, or else states that merge to it. */
final class Router {
  private final Shelves shelves;
  private final Question question;
  private final Irreplaceable irreplaceable;
  private final FilterTypes types;
  private final Map<TableName, Choice> choices = new LinkedHashMap<>();

  Router(Shelves shelves, Question question, FilterTypes types, LocalDate today) {
    this.shelves = shelves;
    this.question = question;
    this.types = types;
    this.irreplaceable = new Irreplaceable(shelves, question, today);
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
      shelves.targets().forEach(target -> rejecting(target.site().wide()).accept(obstacle.get()));
      return routed(Optional.empty(), List.of());
    }
    ResolvedQuery query = question.resolved().orElseThrow();
    Optional<Exact> exact = exact(query);
    if (exact.isEmpty()) {
      return routed(exact, supplies(query, question.days().orElseThrow(), true));
    }
    Exact table = exact.get();
    choices.put(
        table.table(),
        Choice.of(table.table(), "it has these dimensions and metrics", table.rest()));
    List<Merged.Supply> counts = List.of();
    if (!table.knowsGroups()) {
      counts = supplies(query, table.stored(), false).stream().toList();
    }
    shelves
        .targets()
        .forEach(
            target ->
                choices.putIfAbsent(
                    target.design().statesTable(),
                    Choice.not(target.design().statesTable(), "a table matches the query")));
    return routed(exact, counts);
  }

  private Route routed(Optional<Exact> exact, List<Merged.Supply> supplies) {
    return new Route(exact, supplies, List.copyOf(choices.values()));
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

  /** Of those that leave the fewest days to the sources, the smallest wins. */
  private Optional<Exact> exact(ResolvedQuery query) {
    List<Exact> found = new ArrayList<>();
    for (Target target : shelves.targets()) {
      for (TableDesign table : target.design().tables()) {
        Consumer<String> why = rejecting(table.name());
        Match.of(query, target, table, why)
            .flatMap(
                match ->
                    shelves
                        .stock(target, why)
                        .flatMap(stock -> Exact.of(question, match, stock, why)))
            .filter(exact -> types.allow(query, exact, why) && irreplaceable.allows(exact, why))
            .ifPresent(found::add);
      }
    }
    found.sort(
        Comparator.comparingLong((Exact one) -> one.rest().size())
            .thenComparingLong(one -> one.stock().bytes(one.table())));
    found.stream()
        .skip(1)
        .forEach(
            other ->
                rejecting(other.table()).accept(found.get(0).table() + " is fresher or smaller"));
    return found.stream().findFirst();
  }

  /** Returns states for every part of the query, or none. */
  private List<Merged.Supply> supplies(ResolvedQuery query, DaySet asked, boolean values) {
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
          .forEach(target -> rejecting(target.design().statesTable()).accept(unfit.get()));
      return List.of();
    }
    List<Optional<Merged.Supply>> parts =
        Part.leavesOf(query).stream().map(leaves -> supply(leaves, asked, values)).toList();
    List<Merged.Supply> found = parts.stream().flatMap(Optional::stream).toList();
    if (found.size() < parts.size()
        || (!values && found.stream().anyMatch(Merged.Supply::readsSource))) {
      found.forEach(
          supply ->
              choices.putIfAbsent(
                  supply.part().table(),
                  Choice.not(
                      supply.part().table(), "other metrics of the query have no fresh states")));
      return List.of();
    }
    String how =
        values
            ? "its states merge to the query's groups"
            : "it tells which groups have rows but no value";
    found.forEach(
        supply ->
            choices.put(
                supply.part().table(), Choice.of(supply.part().table(), how, supply.rest())));
    return found;
  }

  private Optional<Merged.Supply> supply(List<Formula.Leaf> leaves, DaySet asked, boolean values) {
    List<Merged.Supply> found = new ArrayList<>();
    for (Target target : shelves.targets()) {
      Consumer<String> why = rejecting(target.design().statesTable());
      Part.of(leaves, values, target, why)
          .flatMap(
              part ->
                  shelves
                      .stock(target, why)
                      .map(stock -> Merged.Supply.of(question, asked, part, stock)))
          .ifPresent(
              supply -> {
                if (supply.stored().isEmpty()) {
                  why.accept("none of the days that are asked for is fresh in it");
                } else if (types.allow(supply, why) && irreplaceable.allows(supply, why)) {
                  found.add(supply);
                }
              });
    }
    found.sort(
        Comparator.comparingLong((Merged.Supply one) -> one.rest().size())
            .thenComparingLong(one -> one.stock().bytes(one.part().table())));
    found.stream()
        .skip(1)
        .forEach(
            other ->
                rejecting(other.part().table())
                    .accept(found.get(0).part().table() + " is fresher or smaller"));
    return found.stream().findFirst();
  }

  private Consumer<String> rejecting(TableName table) {
    return why -> choices.put(table, Choice.not(table, why));
  }
}
