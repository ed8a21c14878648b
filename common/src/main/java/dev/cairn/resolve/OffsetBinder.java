package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Dialect;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import dev.cairn.model.Offset;
import dev.cairn.model.Position;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Applies the offset of a derived metric's input, either to the input's values or to its rows.
 *
 * @param metric the derived metric
 * @param position where the input is named
 */
record OffsetBinder(
    ProjectIndex index, QueryPurpose purpose, Offset offset, Metric metric, Position position) {
  /**
   * Returns the input at the earlier time.
   *
   * @param derived whether the input is itself derived
   * @param input resolves the input under a context
   */
  Computation apply(
      MetricContext context, boolean derived, Function<MetricContext, Computation> input) {
    if (context.times().isEmpty()) {
      throw ErrorCollector.at(
          context.position(metric),
          "The metric '%s' has an offset, so it must be grouped by metric_time."
              .formatted(metric.name()));
    }
    if (offset instanceof Offset.ToGrain
        && context.times().values().stream().anyMatch(TimeBucket.Part.class::isInstance)) {
      throw ErrorCollector.at(
          context.position(metric),
          "The metric '%s' has an 'offset_to_grain', so it cannot be grouped by a date part."
              .formatted(metric.name()));
    }
    Predicate<MetricContext.Filter> afterShift =
        filter ->
            (metric.dialect() == Dialect.DBT
                    || (purpose.asTable() && filter.scope() == MetricContext.Scope.QUERY))
                && filter.mentionsTime();
    List<MetricContext.Filter> filters =
        context.filters().stream()
            .flatMap(
                filter ->
                    afterShift.test(filter) && !purpose.forHash()
                        ? filter.split()
                        : Stream.of(filter))
            .toList();
    List<MetricContext.Filter> onShiftedTime = filters.stream().filter(afterShift).toList();
    MetricContext inner =
        context.withFilters(filters.stream().filter(afterShift.negate()).toList());
    Optional<String> column = decidingColumn(context);
    TimeShift move = move(context, List.of(), onShiftedTime);
    boolean byPeriods =
        column.isPresent()
            && (metric.dialect() == Dialect.TRANSFORM
                || derived
                || suits(context.grains().get(0), move));
    if (move instanceof TimeShift.Back back
        && byPeriods
        && context.shifts().isEmpty()
        && onShiftedTime.stream().allMatch(MetricContext.Filter::onTimeAlone)
        && (purpose.forHash() || keepsPeriodsWhole(context, onShiftedTime))) {
      return shiftValues(input.apply(inner), back, context, onShiftedTime, column.orElseThrow());
    }
    TimeShift ofRows =
        move(context, context.shifts().isEmpty() ? context.grains() : List.of(), onShiftedTime);
    return input.apply(
        inner.shifted(
            new MetricContext.Shift(
                purpose.forHash() ? ofRows : forPeriods(ofRows, context, byPeriods),
                onShiftedTime)));
  }

  private Computation shiftValues(
      Computation operand,
      TimeShift.Back move,
      MetricContext context,
      List<MetricContext.Filter> onTime,
      String column) {
    Facts spine =
        purpose.spines().forMove(move, context.within().size(), context.finest(onTime), position);
    Map<String, TimeBucket> times = context.times();
    SpinePeriodRows periods =
        context.periods(
            new JoinedScan(spine, /* spine= */ true),
            onTime,
            name -> new RowValue.Time(requireNonNull(times.get(name))));
    Computation shifted = new OffsetValue(operand, move, periods, column, context.grains().get(0));
    if (operand instanceof Computation.Filled filled) {
      return new Computation.Filled(shifted, filled.fill());
    }
    return purpose.forHash() ? shifted : Computation.Defaulted.like(operand, shifted);
  }

  /** Returns whether each period that is asked for reads all of one earlier period, or nothing. */
  private boolean keepsPeriodsWhole(MetricContext context, List<MetricContext.Filter> onTime) {
    Grain grain = context.grains().get(0);
    return !(offset instanceof Offset.By by)
        || (SpanArithmetic.isWholePeriods(by.length(), grain)
            && context.cuts(onTime).allMatch(new TimeBucket.Period(grain)::decides));
  }

  /**
   * Returns the move for rows that are then added up over several days, if they are.
   *
   * @param byPeriods whether the group-bys alone would have moved the values instead
   */
  private TimeShift forPeriods(TimeShift move, MetricContext context, boolean byPeriods) {
    if (move instanceof TimeShift.ToCustomStart start
        && context.grains().stream().noneMatch(grain -> grain.finerThan(Grain.WEEK))) {
      throw ErrorCollector.at(
          context.position(metric),
          "The metric '%s' is read at the start of each %s. Group it by day too, or by one standard grain and with no other offset around it."
              .formatted(metric.name(), start.custom().suffix()));
    }
    if (context.grains().stream().anyMatch(grain -> grain.finerThan(Grain.WEEK))
        || context.shifts().stream().anyMatch(shift -> shift.move() instanceof TimeShift.ToStart)) {
      return move;
    }
    if (move instanceof TimeShift.ToStart && (byPeriods || !context.shifts().isEmpty())) {
      throw ErrorCollector.at(
          context.position(metric),
          "The metric '%s' has an 'offset_to_grain', so its periods cannot be taken apart by %s. Group by day, or %s."
              .formatted(
                  metric.name(),
                  context.shifts().isEmpty()
                      ? "a filter that ties metric_time to other dimensions"
                      : "another offset",
                  context.shifts().isEmpty()
                      ? "give metric_time a filter of its own"
                      : "group and filter by the unit of that offset alone"));
    }
    return move instanceof TimeShift.By by && Grain.WEEK.finerThan(by.unit())
        ? new TimeShift.Forward(by.length())
        : move;
  }

  private static boolean suits(Grain finest, TimeShift move) {
    return move instanceof TimeShift.ToCustomStart
        || (!move.unit().finerThan(finest)
            && !(finest.isWeek() && move instanceof TimeShift.ToStart));
  }

  /** Returns the finest time column, if the others follow from it. */
  private static Optional<String> decidingColumn(MetricContext context) {
    return context.times().entrySet().stream()
        .filter(time -> time.getValue() instanceof TimeBucket.Period)
        .filter(time -> context.times().values().stream().allMatch(time.getValue()::decides))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private TimeShift move(
      MetricContext context, List<Grain> beginning, List<MetricContext.Filter> onTime) {
    if (offset instanceof Offset.By by) {
      return new TimeShift.By(by.length());
    }
    if (offset instanceof Offset.ToGrain to) {
      TimeBucket period = index.periods(to.grain());
      return period instanceof TimeBucket.Custom custom
          ? new TimeShift.ToCustomStart(custom)
          : new TimeShift.ToStart(period.needs(), beginning);
    }
    Offset.Custom periods = (Offset.Custom) offset;
    String name =
        index.isCut(periods.grain()) ? periods.grain() : periods.grain().replaceFirst("s$", "");
    if (!(index.cut(new LocatedText(name, position)) instanceof TimeBucket.Custom custom)) {
      throw ErrorCollector.at(
          position, "'%s' is not a grain that an offset can count in.".formatted(name));
    }
    if (context.cuts(context.filters()).anyMatch(cut -> cut.needs().finerThan(custom.needs()))) {
      throw ErrorCollector.at(
          context.position(metric),
          "The metric '%s' cannot be had finer than by %s."
              .formatted(metric.name(), custom.needs().label()));
    }
    // A whole period is read only where nothing tells the days of the later one apart.
    boolean whole =
        context.cuts(onTime).allMatch(custom::equals)
            && context.shifts().stream().allMatch(outer -> outer.move().movesWholePeriods());
    return new TimeShift.ByCustom(periods.count(), custom, whole);
  }
}
