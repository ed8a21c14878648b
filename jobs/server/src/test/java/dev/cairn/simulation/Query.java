package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse.Outcome;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The check that {@code query} gives the oracle's answer, and the same when asked in another way.
 */
record Query(Question question, List<Way> ways) implements Step {
  enum Way {
    /** Cairn chooses the route. Each filter is an option of its own. */
    PLAIN,
    NO_CACHE,
    /** The filters are in other words, in reverse order, and joined by AND. */
    RESPELLED,
    /** From the server, as over HTTP. */
    REQUEST,
    /** From the server, in SQL if that can say it. */
    STATEMENT,
    /** Only the rows in which the first metric has a value. */
    HAVING
  }

  static Query choose(Dice dice, Project project) {
    Question question = Questions.about(dice, project);
    Way other =
        question.slice().filters().isEmpty() || dice.chance(30) ? Way.NO_CACHE : Way.RESPELLED;
    return new Query(
        question,
        other == Way.RESPELLED || dice.chance(40)
            ? List.of(Way.PLAIN, other, Way.REQUEST)
            : List.of(dice.chance(30) ? Way.HAVING : Way.PLAIN, Way.STATEMENT));
  }

  @Override
  public void apply(World world) {
    world.asked().stream()
        .reduce((earlier, later) -> later)
        .ifPresent(last -> new Query(last, List.of(Way.STATEMENT)).check(world));
    world.asked().add(question);
    check(world);
  }

  private void check(World world) {
    if (!world.project().defines(question)) {
      return;
    }
    Map<Way, List<Row>> answers = new EnumMap<>(Way.class);
    for (Way way : ways) {
      Outcome outcome =
          way == Way.REQUEST || way == Way.STATEMENT
              ? world.serve(question, way == Way.STATEMENT)
              : world.cairn(command(question, world.setup(), way));
      if (way != Way.NO_CACHE && needsExpiredRows(world) && World.refused(outcome, "--no-cache")) {
        world.tally().count("refusals");
        continue;
      }
      JsonNode answer = World.succeeded("A query", outcome);
      String read = answer.path("read").toString();
      world
          .tally()
          .count(
              "answers from "
                  + (read.contains("__states")
                      ? "states"
                      : read.contains("cairn.") ? "tables" : "sources"));
      answers.put(way, Cells.of(answer));
    }
    world.oracle().require("A query is wrong", oracle -> difference(world, oracle, answers));
    if (!world.project().retention()
        && answers.keySet().stream()
                .filter(way -> way != Way.HAVING && !mayEndEarlier(way, world.setup()))
                .map(way -> answers.get(way).size())
                .distinct()
                .count()
            > 1) {
      throw new Finding("A query has two answers", answers.toString());
    }
  }

  /** In SQL a range is a WHERE, which adds no days to a spine that ends with the facts. */
  private boolean mayEndEarlier(Way way, Setup setup) {
    return way == Way.STATEMENT
        && Server.sql(question, setup).isPresent()
        && question.slice().range().isPresent()
        && question.usesUndeclaredSpine(setup);
  }

  private Expected expected(Way way, Oracle oracle) {
    if (mayEndEarlier(way, oracle.setup())) {
      return oracle.picked(question);
    }
    return (way == Way.NO_CACHE ? oracle.ofSources() : oracle).answer(question);
  }

  private Optional<String> difference(World world, Oracle oracle, Map<Way, List<Row>> answers) {
    return answers.keySet().stream()
        .flatMap(
            way ->
                expected(way, oracle)
                    .where(
                        row -> way != Way.HAVING || row.get(question.metrics().firstKey()) != null)
                    .difference(answers.get(way))
                    .map(
                        difference ->
                            String.join(" ", command(question, world.setup(), way))
                                + "\nAsked as "
                                + way
                                + Server.sql(question, world.setup())
                                    .filter(sql -> way == Way.STATEMENT)
                                    .map(sql -> ": " + sql)
                                    .orElse("")
                                + "\n"
                                + difference)
                    .stream())
        .findFirst();
  }

  /**
   * Returns whether it or its windows may read expired days, other than for a table by day as that
   * is stored.
   */
  private boolean needsExpiredRows(World world) {
    Slice slice = question.slice();
    LocalDateTime lastExpired = world.setup().lastExpiredDay().atStartOfDay();
    boolean stored =
        slice.isBy(Period.DAY)
            && world.project().materializations().stream()
                .anyMatch(one -> one.wide().equals(question));
    return world.project().factsExpire()
        && !stored
        && (question.usesSpine()
            || slice
                .range()
                .map(
                    days ->
                        !slice
                            .period()
                            .orElse(Period.DAY)
                            .start(days.first().atStartOfDay())
                            .isAfter(lastExpired))
                .orElse(true));
  }

  static List<String> command(Question question, Setup setup, Way way) {
    List<String> command =
        new ArrayList<>(
            List.of("query", "--metrics", String.join(",", question.metrics().keySet())));
    question.groupBy(setup).forEach(column -> command.addAll(List.of("--group-by", column)));
    question.slice().range().ifPresent(days -> command.addAll(days.arguments()));
    Names names = question.names(setup);
    List<Filter> filters = new ArrayList<>(question.slice().filters());
    if (way == Way.RESPELLED) {
      Collections.reverse(filters);
      command.add(
          "--where=" + filters.stream().map(one -> one.respelled(names)).collect(joining(" AND ")));
    } else {
      filters.forEach(filter -> command.add("--where=" + filter.sql(names)));
    }
    if (way == Way.HAVING) {
      command.add("--having=" + question.metrics().firstKey() + " IS NOT NULL");
    }
    if (way == Way.NO_CACHE) {
      command.add("--no-cache");
    }
    return command;
  }

  @Override
  public String toString() {
    return "Query " + question.metrics().keySet() + " " + question.slice() + " " + ways;
  }
}
