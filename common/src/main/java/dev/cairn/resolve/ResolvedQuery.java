package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A metric query, as far as storing its result needs to know it. */
public interface ResolvedQuery {
  /** A column of metric time at a standard grain. */
  record TimeColumn(String name, Grain grain) {}

  /**
   * A metric's column.
   *
   * @param hash covers all that changes its numbers (the fields it is grouped by too, in any order)
   *     and nothing else: no metric or measure name, alias, description or spacing
   * @param formula present if evaluating it gives this column exactly. A leaf has a window only if
   *     the finest time column and the facts are by day, and no filter is on metric time
   * @param standalone false if the metric fills NULLs or joins a spine, so that its rows and values
   *     depend on the other metrics, or a row of NULLs is meant to be there
   */
  record MetricColumn(
      String name,
      String hash,
      List<SourceUse> inputs,
      Optional<Formula> formula,
      boolean standalone) {
    public MetricColumn {
      inputs = List.copyOf(inputs);
    }
  }

  /** Returns the names of the group-by columns, in output order. */
  List<String> dimensions();

  /** Returns those of the dimensions that are metric time at a standard grain, finest first. */
  List<TimeColumn> times();

  /** Returns the custom grains of metric time that it groups by, unless it has {@link #times}. */
  List<CustomGrain> customGrains();

  /** Returns the dimensions that are not among the {@link #times}. */
  default List<String> attributes() {
    List<String> times = times().stream().map(TimeColumn::name).toList();
    return dimensions().stream().filter(name -> !times.contains(name)).toList();
  }

  List<MetricColumn> metrics();

  /**
   * Is present if a limit or a window function makes the rows depend on each other, so that they
   * can only be computed together. It is a hash of the metrics, the order and the limit.
   */
  Optional<String> whole();

  /**
   * Returns a hash of what decides a metric's numbers beyond its column's hash, such as the order
   * that breaks a conversion's ties. It is empty for most metrics. Days that were computed under
   * another revision are stale, but unlike those of another hash they need not be given up.
   */
  String revision(String metric);

  /** Returns the same for all the metrics together. */
  default String revision() {
    List<String> revisions =
        metrics().stream()
            .map(metric -> revision(metric.name()))
            .filter(one -> !one.isEmpty())
            .toList();
    return revisions.isEmpty() ? "" : Hashes.ofUnordered(revisions.stream().distinct());
  }

  /** Returns whether a metric takes its periods from the calendar, for want of a time spine. */
  boolean usesCalendar();

  /** Returns the same query for some of its metrics, with the same dimensions. */
  ResolvedQuery only(Set<String> metrics);

  /**
   * Returns Spark SQL that computes the result from the sources: the plain path.
   *
   * @param days the days of metric time to cover, in whole periods of the finest time column. All
   *     days give the query without a range, in which the rows without a time count too
   */
  String sql(DaySet days, SourceRelations relations);

  /**
   * Returns some of the metrics as SQL over parts that have formulas. The query must not be {@link
   * #whole}.
   */
  Decomposition decompose(Set<String> metrics);
}
