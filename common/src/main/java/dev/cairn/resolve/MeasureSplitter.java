package dev.cairn.resolve;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.Max;
import dev.cairn.aggregate.StateKind;
import dev.cairn.aggregate.Sum;
import dev.cairn.time.Grain;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Moves the scan and the aggregation of measures into {@link QueryPart}s, where that gives the same
 * results.
 */
final class MeasureSplitter {
  private final Set<String> times = new HashSet<>(Set.of(Computation.Sampled.POINT));
  private final Map<List<Object>, QueryPart> parts = new LinkedHashMap<>();
  private final Map<MeasureComputation, Aggregate> widened = new HashMap<>();

  MeasureSplitter(List<ResolvedQuery.TimeColumn> times) {
    times.forEach(time -> this.times.add(time.name()));
  }

  List<QueryPart> parts() {
    return List.copyOf(parts.values());
  }

  /**
   * Returns the aggregate whose type a result of {@link #split} should have, if its own may be
   * wider.
   */
  Optional<Aggregate> typedAs(MeasureComputation split) {
    return Optional.ofNullable(widened.get(split));
  }

  /** Returns the measure over a part, or as it is. */
  MeasureComputation split(MeasureComputation measure) {
    return finished(measure).or(() -> fromDays(measure)).orElse(measure);
  }

  /** Takes each group's result from a part with the same groups. */
  private Optional<MeasureComputation> finished(MeasureComputation measure) {
    Map<String, TimeBucket> cuts = new HashMap<>();
    measure
        .groups()
        .forEach(
            (name, value) -> {
              if (times.contains(name) && value instanceof RowValue.Time time) {
                cuts.put(name, time.cut());
              }
            });
    Optional<Grain> grain =
        cuts.values().stream()
            .map(TimeBucket::needs)
            .min(Comparator.naturalOrder())
            .map(finest -> NameResolver.coarser(finest, Grain.DAY));
    // An hour does not follow from its day, nor a month from its weeks.
    Map<String, RowValue> attributes = new TreeMap<>(measure.groups());
    attributes
        .keySet()
        .removeIf(
            name ->
                cuts.containsKey(name)
                    && new TimeBucket.Period(grain.orElseThrow()).decides(cuts.get(name)));
    InputRows rows = withoutIdleExtreme(measure.rows().where(measure.filters()));
    return FilteredScan.of(rows)
        .flatMap(scan -> scan.aggregate(measure.amount(), attributes))
        .map(aggregate -> new Formula.Leaf(aggregate, Optional.empty()))
        .or(
            () ->
                measure
                    .formula()
                    .map(Formula.Leaf.class::cast)
                    .filter(leaf -> leaf.aggregate().groups().keySet().equals(attributes.keySet())))
        .map(
            leaf -> {
              QueryPart part = part("finished", grain, attributes.keySet());
              List<SqlTemplate<RowValue>> present = part.add(leaf, rows, measure.amount());
              return new MeasureComputation(
                  new InputRows.Finished(new JoinedScan(part.facts(), /* spine= */ false)),
                  present,
                  part.amount(leaf, new Max()),
                  groups(measure, attributes),
                  Optional.empty());
            });
  }

  /** Every row is at the first and the last time of a period that has only one. */
  private static InputRows withoutIdleExtreme(InputRows rows) {
    return rows instanceof InputRows.Extreme extreme
            && FilteredScan.of(extreme.rows())
                .map(FilteredScan::facts)
                .filter(
                    facts ->
                        isMetricTime(extreme.time(), facts)
                            && extreme.partition().contains(RowValue.Time.at(facts.grain())))
                .isPresent()
        ? extreme.rows()
        : rows;
  }

  /**
   * Takes each day's result from a part, which is then moved, picked and merged as the day's rows
   * would be.
   */
  private Optional<MeasureComputation> fromDays(MeasureComputation measure) {
    Aggregation aggregation = measure.amount().aggregation();
    Map<String, RowValue> attributes = new TreeMap<>(measure.groups());
    attributes.values().removeIf(MeasureSplitter::followsFromDay);
    if (!aggregation.distributive()
        || !attributes.values().stream().allMatch(RowValue.Of.class::isInstance)) {
      return Optional.empty();
    }
    InputRows rows = measure.rows().where(measure.filters());
    return scanUnder(rows)
        .flatMap(
            scan ->
                scan.aggregate(measure.amount(), attributes)
                    .map(
                        aggregate -> {
                          Formula.Leaf leaf = new Formula.Leaf(aggregate, Optional.empty());
                          QueryPart part =
                              part(
                                  "days",
                                  Optional.of(
                                      NameResolver.coarser(scan.facts().grain(), Grain.DAY)),
                                  attributes.keySet());
                          InputRows days =
                              new JoinedScan(part.facts(), /* spine= */ false)
                                  .where(
                                      part.add(
                                          leaf,
                                          new JoinedScan(scan.facts(), /* spine= */ false)
                                              .where(scan.filters()),
                                          measure.amount()));
                          Aggregation merge =
                              aggregation.states().contains(StateKind.SUM)
                                  ? new Sum()
                                  : aggregation;
                          MeasureComputation split =
                              new MeasureComputation(
                                  over(days, rows),
                                  List.of(),
                                  part.amount(leaf, merge),
                                  groups(measure, attributes),
                                  Optional.empty());
                          if (!scan.condensed()) {
                            widened.put(split, aggregate);
                          }
                          return split;
                        }));
  }

  /**
   * Returns the scan under some rows, if all that is done to it treats the rows of one day alike.
   */
  private static Optional<FilteredScan> scanUnder(InputRows rows) {
    Optional<FilteredScan> scan = FilteredScan.of(rows);
    if (scan.isPresent()) {
      return scan;
    }
    if (rows instanceof InputRows.Filtered filtered
        && RowValue.in(filtered.filters()).stream().allMatch(MeasureSplitter::followsFromDay)) {
      return scanUnder(filtered.rows());
    }
    if (rows instanceof ShiftedRows shifted
        && !shifted.grain().finerThan(Grain.DAY)
        && !shifted.move().unit().finerThan(Grain.DAY)
        && !(shifted.move() instanceof TimeShift.ByCustom)) {
      return scanUnder(shifted.rows());
    }
    if (rows instanceof InputRows.Extreme extreme
        && extreme.partition().stream().allMatch(MeasureSplitter::followsFromDay)) {
      return scanUnder(extreme.rows())
          .filter(
              under ->
                  followsFromDay(extreme.time())
                      || (!under.facts().grain().finerThan(Grain.DAY)
                          && isMetricTime(extreme.time(), under.facts())));
    }
    return Optional.empty();
  }

  /** Returns rows that have a {@link #scanUnder}, with the days of a part in its place. */
  private static InputRows over(InputRows days, InputRows rows) {
    if (FilteredScan.of(rows).isPresent()) {
      return days;
    }
    if (rows instanceof InputRows.Filtered filtered) {
      return over(days, filtered.rows()).where(filtered.filters());
    }
    if (rows instanceof ShiftedRows shifted) {
      return new ShiftedRows(
          over(days, shifted.rows()), shifted.move(), shifted.spine(), shifted.grain());
    }
    InputRows.Extreme extreme = (InputRows.Extreme) rows;
    RowValue time =
        followsFromDay(extreme.time()) ? extreme.time() : QueryPart.column(QueryPart.DAY);
    return new InputRows.Extreme(
        over(days, extreme.rows()), time, extreme.latest(), extreme.partition());
  }

  private static boolean followsFromDay(RowValue value) {
    return value instanceof RowValue.Time time
        ? !time.cut().needs().finerThan(Grain.DAY)
        : value instanceof RowValue.Unshifted unshifted && !unshifted.grain().finerThan(Grain.DAY);
  }

  private static boolean isMetricTime(RowValue value, Facts facts) {
    return value.equals(
        new RowValue.Of(Field.own(SourceExpression.time(facts.time(), facts.grain()))));
  }

  /** The attributes are columns of the part, and the other groups follow from its day. */
  private static Map<String, RowValue> groups(
      MeasureComputation measure, Map<String, RowValue> attributes) {
    Map<String, RowValue> groups = new LinkedHashMap<>(measure.groups());
    attributes.keySet().forEach(name -> groups.put(name, QueryPart.column(name)));
    return groups;
  }

  private QueryPart part(String kind, Optional<Grain> grain, Set<String> attributes) {
    return parts.computeIfAbsent(
        List.of(kind, grain, attributes),
        unused -> new QueryPart(parts.size(), grain, List.copyOf(attributes)));
  }
}
