package dev.cairn.compute;

import dev.cairn.compute.tally.Result;
import dev.cairn.model.Aggregation;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.Template;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Aggregates of some facts that a batch needs. They come as rows of {@code day}, the groups and the
 * outputs, under the names given here.
 *
 * @param window if present, each row counts for every day whose window holds it
 * @param days the days of the result
 */
record Want(
    Facts facts,
    Optional<Formula.Window> window,
    Optional<Grain> grain,
    DaySet days,
    Map<String, Field> groups,
    Map<String, Output> outputs) {
  /** Returns the fields that it groups and filters by. */
  Stream<Field> fields() {
    Stream<Template<Field>> filters =
        outputs.values().stream().flatMap(output -> output.aggregate().filters().stream());
    return Stream.concat(
        groups.values().stream(), filters.flatMap(filter -> filter.holes().stream()));
  }

  /** One aggregate. With {@code floating}, values other than decimals are summed as doubles. */
  record Output(Aggregate aggregate, Result.Op op, double fraction, boolean floating) {
    static Output of(State state) {
      Result.Op op =
          switch (state.kind()) {
            case COUNT -> Result.Op.COUNT;
            case SUM, TOTAL -> Result.Op.SUM;
            case MIN -> Result.Op.MIN;
            case MAX -> Result.Op.MAX;
            case VALUES -> Result.Op.VALUES;
          };
      return new Output(state.aggregate(), op, 0, state.kind() == State.Kind.TOTAL);
    }

    /** Returns the finished distinct count or percentile. */
    static Output holistic(Aggregate aggregate) {
      if (aggregate.aggregation() instanceof Aggregation.Percentile percentile) {
        return new Output(
            aggregate,
            percentile.discrete() ? Result.Op.DISCRETE_PERCENTILE : Result.Op.CONTINUOUS_PERCENTILE,
            percentile.fraction(),
            false);
      }
      return new Output(aggregate, Result.Op.DISTINCT, 0, false);
    }
  }
}
