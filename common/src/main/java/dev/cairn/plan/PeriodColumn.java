package dev.cairn.plan;

import dev.cairn.model.Source;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.CustomGrain;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A rollup's column of metric time at a custom grain, whose value follows from the day.
 *
 * @param time of a row of the spine
 * @param value of the same row
 */
public record PeriodColumn(
    String name, Source spine, SourceExpression time, SourceExpression value) {
  /** Returns those of a table that is by these grains. */
  static List<PeriodColumn> of(TableDesign table, List<CustomGrain> grains) {
    return table.query().metrics().stream()
        .flatMap(metric -> metric.formula().stream())
        .flatMap(Formula::leaves)
        .map(Formula.Leaf::aggregate)
        .flatMap(
            aggregate ->
                new TreeMap<>(aggregate.groups())
                    .entrySet().stream()
                        .flatMap(group -> of(group.getKey(), group.getValue(), aggregate).stream()))
        .filter(column -> grains.stream().anyMatch(grain -> grain.spine().equals(column.spine)))
        .distinct()
        .toList();
  }

  private static Optional<PeriodColumn> of(String name, Field field, Aggregate aggregate) {
    return field
        .join()
        .filter(join -> join.keys().size() == 1)
        .filter(
            join -> {
              Field left = join.keys().get(0).left();
              return left.join().isEmpty()
                  && left.term().expr().equals(aggregate.facts().time())
                  && left.term().grain().filter(grain -> !grain.finerThan(Grain.DAY)).isPresent();
            })
        .map(
            join ->
                new PeriodColumn(name, join.target(), join.keys().get(0).right(), field.term()));
  }
}
