package dev.cairn.server.sql;

import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * How a statement is answered.
 *
 * @param steps at least one, of which the last is a projection
 * @param readsClock whether the time of day went into it, so that its answer cannot be kept
 */
public record QueryPlan(
    Question question, List<Step> steps, List<String> names, boolean readsClock) {
  /** Plans a statement, with the values of its parameters if they are known. */
  public static QueryPlan of(
      Statement statement,
      Optional<List<Expr>> parameters,
      VirtualTable.Schema schema,
      ZonedDateTime now) {
    QueryPlan plan = new QueryPlanner(schema, now).plan(SelectParser.parse(statement, parameters));
    // This refuses a value that is too long.
    plan.expressions().forEach(Traits::of);
    return plan;
  }

  public List<Expr> outputs() {
    return ((Step.Projection) steps.get(steps.size() - 1)).outputs();
  }

  /** Returns about how many characters a row can have. */
  public long rowLength() {
    return outputs().stream().mapToLong(output -> Traits.of(output).length()).sum();
  }

  /** Returns whether it only asks for the columns, as tools do by LIMIT 0 or WHERE 1 = 0. */
  public boolean hasNoRows() {
    // A total has its row even if nothing passes the filter.
    boolean total = question.columns().equals(question.metrics()) && !question.metrics().isEmpty();
    boolean none = !total && question.conditions().stream().anyMatch(QueryPlan::isFalse);
    for (Step step : steps) {
      none =
          step instanceof Step.Projection projection
              ? none
                  || projection.limit().equals(OptionalInt.of(0))
                  || projection.where().conjuncts().stream().anyMatch(QueryPlan::isFalse)
              : none && !((Step.Grouping) step).groups().isEmpty();
    }
    return none;
  }

  static boolean isFalse(Expr condition) {
    if (condition instanceof Expr.Call call
        && (call.name().equals("=") || call.name().equals("<>"))
        && call.arguments().stream()
            .allMatch(
                side ->
                    side instanceof Expr.Literal literal && literal.value() instanceof Integer)) {
      return call.arguments().get(0).equals(call.arguments().get(1)) == call.name().equals("<>");
    }
    return condition.equals(new Expr.Literal(false));
  }

  /**
   * Returns a plan that was made without values, with some in the place of its parameters. Its
   * conditions are left out.
   */
  public QueryPlan withParameters(List<Expr> values) {
    UnaryOperator<Expr> fill = value -> filled(value, values);
    return new QueryPlan(
        new Question(
            question.table(),
            question.dimensions(),
            question.expressions().stream().map(fill).toList(),
            question.metrics(),
            List.of()),
        steps.stream()
            .<Step>map(
                step ->
                    step instanceof Step.Projection own
                        ? new Step.Projection(
                            Expr.Literal.TRUE,
                            own.outputs().stream().map(fill).toList(),
                            false,
                            List.of(),
                            OptionalInt.empty(),
                            0)
                        : new Step.Grouping(
                            Expr.Literal.TRUE,
                            ((Step.Grouping) step).groups().stream().map(fill).toList(),
                            ((Step.Grouping) step).aggregates().stream().map(fill).toList()))
            .toList(),
        names,
        readsClock);
  }

  private static Expr filled(Expr value, List<Expr> values) {
    if (value instanceof Expr.Call call && call.name().equals("array")) {
      return Expr.Literal.NULL;
    }
    return value instanceof Expr.Parameter parameter
        ? values.get(parameter.number() - 1)
        : value.map(part -> filled(part, values));
  }

  /** Returns every expression in it. */
  public Stream<Expr> expressions() {
    return Stream.concat(
        Stream.concat(question.expressions().stream(), question.conditions().stream()),
        steps.stream()
            .flatMap(
                step ->
                    step instanceof Step.Projection projection
                        ? Stream.concat(
                            Stream.of(projection.where()), projection.outputsAndKeys().stream())
                        : Stream.of(
                                List.of(((Step.Grouping) step).where()),
                                ((Step.Grouping) step).groups(),
                                ((Step.Grouping) step).aggregates())
                            .flatMap(List::stream)));
  }
}
