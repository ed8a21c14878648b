package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The checks that {@code sql} gives the oracle's answer, with rewriting and without. */
final class PlainSql {
  private PlainSql() {}

  /** Prefers an aggregate that a stored table has the measures and the groups for. */
  static Step choose(Dice dice, Project project) {
    if (project.hasView(view -> view.strategy() != View.Strategy.SOURCE_QUERY) && dice.chance(60)) {
      return new OfView(dice.chance(50));
    }
    Question wide = project.first().wide();
    Measure measure =
        wide.metrics().values().stream()
            .flatMap(
                metric ->
                    metric instanceof SimpleMetric simple
                        ? Stream.of(simple.measure())
                        : Stream.empty())
            .filter(Measure.ORDINARY::contains)
            .findFirst()
            .orElse(Measure.ROWS);
    List<Attribute> attributes =
        wide.slice().attributes().stream()
            .filter(one -> one != Attribute.TIER && dice.chance(60))
            .toList();
    Period period = dice.oneOf(Period.DAY, Period.WEEK, Period.MONTH);
    Slice slice =
        Slice.by(
            Optional.of(period).filter(unused -> attributes.isEmpty() || dice.chance(60)),
            attributes);
    return new Aggregate(measure, slice);
  }

  /** A measure of the orders, as someone who knows nothing of Cairn would ask for it. */
  record Aggregate(Measure measure, Slice slice) implements Step {
    @Override
    public void apply(World world) {
      Setup setup = world.setup();
      Question question =
          new Question(
              new TreeMap<>(Map.of("result", new SimpleMetric(Data.ORDERS, measure))), slice);
      List<String> keys = new ArrayList<>();
      slice
          .period()
          .ifPresent(
              period ->
                  keys.add(
                      period == Period.DAY
                          ? "date(happened)"
                          : "trunc(happened, '" + period + "')"));
      slice.attributes().forEach(attribute -> keys.add(attribute.sql(setup)));
      String columns =
          IntStream.range(0, keys.size())
              .mapToObj(i -> keys.get(i) + " AS " + question.groupBy(setup).get(i))
              .collect(joining(", "));
      String sql =
          "SELECT %s, %s AS result FROM %s GROUP BY ALL"
              .formatted(columns, measure.sql(), from(world.project()));
      compare(world, sql, oracle -> oracle.ofSources().answer(question));
    }

    private String from(Project project) {
      String from =
          project
              .view()
              .map(
                  view ->
                      view.strategy() == View.Strategy.SOURCE_QUERY
                          ? "(" + view.sql() + ")"
                          : "shop." + View.NAME)
              .orElse("shop.orders");
      if (slice.attributes().stream().anyMatch(Attribute::joined)) {
        from += " LEFT JOIN shop.customers USING (customer)";
      }
      return from
          + (slice.attributes().contains(Attribute.REGION)
              ? " LEFT JOIN shop.countries USING (country)"
              : "");
    }
  }

  /** The view's rows, by its name or by its SQL written out. */
  record OfView(boolean writtenOut) implements Step {
    @Override
    public void apply(World world) {
      View view = world.project().view().orElseThrow();
      boolean byName = !writtenOut || view.strategy().gathers() || view.strategy().templated();
      compare(
          world,
          byName ? "SELECT * FROM shop." + View.NAME : view.sql(),
          byName ? Oracle::view : Oracle::viewSql);
    }
  }

  private static void compare(World world, String sql, Function<Oracle, Expected> expected) {
    for (List<String> command : List.of(List.of("sql", sql), List.of("sql", "--no-cache", sql))) {
      JsonNode answer = World.succeeded("Plain SQL", world.cairn(command));
      if (answer.path("read").toString().contains("cairn.")) {
        world.tally().count("SQL answers from metric tables");
      }
      world
          .oracle()
          .require(
              "Plain SQL is wrong",
              oracle ->
                  expected
                      .apply(oracle)
                      .difference(Cells.of(answer))
                      .map(difference -> command + "\n" + difference));
    }
  }
}
