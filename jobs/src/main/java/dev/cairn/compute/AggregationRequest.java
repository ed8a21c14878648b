package dev.cairn.compute;

import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.Reduction;
import dev.cairn.plan.State;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.SqlTemplate;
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
record AggregationRequest(
    Facts facts,
    Optional<Formula.Window> window,
    Optional<Grain> grain,
    DaySet days,
    Map<String, Field> groups,
    Map<String, Output> outputs) {
  /** Returns the fields that it groups and filters by. */
  Stream<Field> fields() {
    Stream<SqlTemplate<Field>> filters =
        outputs.values().stream().flatMap(output -> output.aggregate().filters().stream());
    return Stream.concat(
        groups.values().stream(), filters.flatMap(filter -> filter.holes().stream()));
  }

  /** One column of the result. */
  record Output(Aggregate aggregate, Reduction reduction) {
    static Output of(State state) {
      return new Output(state.aggregate(), state.kind());
    }

    /** Returns the finished distinct count or percentile. */
    static Output holistic(Aggregate aggregate) {
      return new Output(aggregate, (HolisticAggregation) aggregate.aggregation());
    }
  }
}
