package dev.cairn.resolve;

import dev.cairn.model.Metric;
import dev.cairn.model.Position;
import dev.cairn.time.Grain;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a query and the enclosing metrics ask of a metric.
 *
 * @param groups the complete reference behind each group-by column
 * @param filters those that apply at the rows' own time
 * @param shifts offsets that move the rows before they are aggregated, outermost first
 * @param within the metrics being resolved, outermost first
 */
record MetricContext(
    Map<String, FieldReference> groups,
    List<Filter> filters,
    List<Shift> shifts,
    List<String> within) {
  /** Where a filter is written. */
  enum Scope {
    QUERY,
    /** In a metric that is built on the one that it is applied to, or in a user's row filter. */
    ENCLOSING,
    OWN
  }

  /** A filter whose names are complete. */
  record Filter(SqlTemplate<FieldReference> sql, Scope scope) {
    boolean own() {
      return scope == Scope.OWN;
    }

    boolean mentionsTime() {
      return sql.holes().stream().anyMatch(FieldReference::isMetricTime);
    }

    boolean onTimeAlone() {
      return mentionsTime() && sql.holes().stream().allMatch(FieldReference::isMetricTime);
    }

    /**
     * Returns filters that together mean the same, in which all that it says about other names than
     * metric time also stands apart.
     */
    Stream<Filter> split() {
      if (!mentionsTime() || onTimeAlone()) {
        return Stream.of(this);
      }
      return Condition.split(sql).stream()
          .map(part -> new Filter(part, scope))
          .flatMap(
              part ->
                  Stream.concat(Stream.of(part), part.about(name -> !name.isMetricTime()).stream()))
          .distinct();
    }

    /** See {@link Condition#about}. */
    Optional<Filter> about(Predicate<FieldReference> names) {
      return Condition.about(sql, names).map(part -> new Filter(part, scope));
    }
  }

  /** An offset, and the filters that apply at the time that it moves rows to. */
  record Shift(TimeShift move, List<Filter> filters) {}

  MetricContext plus(List<Filter> more) {
    return withFilters(ProjectIndex.concat(filters, more));
  }

  MetricContext withFilters(List<Filter> others) {
    return new MetricContext(groups, others, shifts, within);
  }

  MetricContext withGroups(Map<String, FieldReference> others) {
    return new MetricContext(others, filters, shifts, within);
  }

  MetricContext shifted(Shift shift) {
    return new MetricContext(groups, filters, ProjectIndex.concat(shifts, List.of(shift)), within);
  }

  MetricContext inside(Metric metric) {
    return new MetricContext(groups, filters, shifts, ProjectIndex.descend(within, metric));
  }

  /** Returns where to report that the group-bys do not suit a metric: at the first of them. */
  Position position(Metric metric) {
    return groups.values().stream()
        .map(FieldReference::position)
        .findFirst()
        .orElse(metric.position());
  }

  /** Returns the cut of each column of metric time. */
  Map<String, TimeBucket> times() {
    Map<String, TimeBucket> times = new LinkedHashMap<>();
    groups.forEach(
        (column, reference) -> {
          if (reference.isMetricTime()) {
            reference.cut().ifPresent(cut -> times.put(column, cut));
          }
        });
    return times;
  }

  /** Returns the standard grains that metric time is grouped by, finest first. */
  List<Grain> grains() {
    return times().values().stream()
        .filter(TimeBucket.Period.class::isInstance)
        .map(TimeBucket::needs)
        .sorted()
        .distinct()
        .toList();
  }

  /** Returns every cut of metric time in the groups and in some filters. */
  Stream<TimeBucket> cuts(List<Filter> among) {
    return Stream.concat(
            groups.values().stream(),
            among.stream().flatMap(filter -> filter.sql().holes().stream()))
        .filter(FieldReference::isMetricTime)
        .flatMap(reference -> reference.cut().stream());
  }

  /** Returns the finest grain that the time columns and some filters are worked out from. */
  Grain finest(List<Filter> among) {
    return cuts(among).map(TimeBucket::needs).min(Comparator.naturalOrder()).orElseThrow();
  }

  /** Returns the periods of the time columns that pass some filters on metric time alone. */
  SpinePeriodRows periods(
      InputRows spine, List<Filter> onTime, Function<String, RowValue> valueOfColumn) {
    Map<String, RowValue> columns = new LinkedHashMap<>();
    times().keySet().forEach(column -> columns.put(column, valueOfColumn.apply(column)));
    return new SpinePeriodRows(
        spine,
        columns,
        onTime.stream()
            .map(
                filter ->
                    filter.sql().<RowValue>map(time -> new RowValue.Time(time.cut().orElseThrow())))
            .toList());
  }
}
