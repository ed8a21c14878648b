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
record Context(
    Map<String, Reference> groups, List<Filter> filters, List<Shift> shifts, List<String> within) {
  /**
   * A filter whose names are complete.
   *
   * @param own whether it is part of the metric that it is applied to
   */
  record Filter(Template<Reference> sql, boolean own) {
    boolean mentionsTime() {
      return sql.holes().stream().anyMatch(Reference::isMetricTime);
    }

    boolean onTimeAlone() {
      return mentionsTime() && sql.holes().stream().allMatch(Reference::isMetricTime);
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
          .map(part -> new Filter(part, own))
          .flatMap(
              part ->
                  Stream.concat(Stream.of(part), part.about(name -> !name.isMetricTime()).stream()))
          .distinct();
    }

    /** See {@link Condition#about}. */
    Optional<Filter> about(Predicate<Reference> names) {
      return Condition.about(sql, names).map(part -> new Filter(part, own));
    }
  }

  /** An offset, and the filters that apply at the time that it moves rows to. */
  record Shift(Move move, List<Filter> filters) {}

  Context plus(List<Filter> more) {
    return withFilters(Index.both(filters, more));
  }

  Context withFilters(List<Filter> others) {
    return new Context(groups, others, shifts, within);
  }

  Context withGroups(Map<String, Reference> others) {
    return new Context(others, filters, shifts, within);
  }

  Context shifted(Shift shift) {
    return new Context(groups, filters, Index.both(shifts, List.of(shift)), within);
  }

  Context inside(Metric metric) {
    return new Context(groups, filters, shifts, Index.descend(within, metric));
  }

  /** Returns where to report that the group-bys do not suit a metric: at the first of them. */
  Position position(Metric metric) {
    return groups.values().stream().map(Reference::position).findFirst().orElse(metric.position());
  }

  /** Returns the cut of each column of metric time. */
  Map<String, Cut> times() {
    Map<String, Cut> times = new LinkedHashMap<>();
    groups.forEach(
        (column, reference) ->
            reference
                .cut()
                .filter(unused -> reference.isMetricTime())
                .ifPresent(cut -> times.put(column, cut)));
    return times;
  }

  /** Returns the standard grains that metric time is grouped by, finest first. */
  List<Grain> grains() {
    return times().values().stream()
        .filter(Cut.Period.class::isInstance)
        .map(Cut::needs)
        .sorted()
        .distinct()
        .toList();
  }

  /** Returns every cut of metric time in the groups and in some filters. */
  Stream<Cut> cuts(List<Filter> among) {
    return Stream.concat(
            groups.values().stream(),
            among.stream().flatMap(filter -> filter.sql().holes().stream()))
        .filter(Reference::isMetricTime)
        .flatMap(reference -> reference.cut().stream());
  }

  /** Returns the finest grain that the time columns and some filters are worked out from. */
  Grain finest(List<Filter> among) {
    return cuts(among).map(Cut::needs).min(Comparator.naturalOrder()).orElseThrow();
  }

  /** Returns the periods of the time columns that pass some filters on metric time alone. */
  Periods periods(Rows spine, List<Filter> onTime, Function<String, Value> valueOfColumn) {
    Map<String, Value> columns = new LinkedHashMap<>();
    times().keySet().forEach(column -> columns.put(column, valueOfColumn.apply(column)));
    return new Periods(
        spine,
        columns,
        onTime.stream()
            .map(
                filter -> filter.sql().<Value>map(time -> new Value.Time(time.cut().orElseThrow())))
            .toList());
  }
}
