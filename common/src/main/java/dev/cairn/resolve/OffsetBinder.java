package dev.cairn.resolve;

import dev.cairn.model.Dialect;
import dev.cairn.model.Mention;
import dev.cairn.model.Metric;
import dev.cairn.model.Offset;
import dev.cairn.model.Position;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Applies the offset of a derived metric's input, either to the input's values or to its rows.
 *
 * @param metric the derived metric
 * @param position where the input is named
 */
record OffsetBinder(Index index, Offset offset, Metric metric, Position position) {
  /**
   * Returns the input at the earlier time.
   *
   * @param derived whether the input is itself derived
   * @param input resolves the input under a context
   */
  Computation apply(Context context, boolean derived, Function<Context, Computation> input) {
    if (context.times().isEmpty()) {
      throw Mistakes.at(
          context.position(metric),
          "The metric '%s' has an offset, so it must be grouped by metric_time."
              .formatted(metric.name()));
    }
    if (offset instanceof Offset.ToGrain
        && context.times().values().stream().anyMatch(Cut.Part.class::isInstance)) {
      throw Mistakes.at(
          context.position(metric),
          "The metric '%s' has an 'offset_to_grain', so it cannot be grouped by a date part."
              .formatted(metric.name()));
    }
    Predicate<Context.Filter> afterShift =
        filter -> metric.dialect() == Dialect.DBT && filter.mentionsTime();
    List<Context.Filter> onShiftedTime = context.filters().stream().filter(afterShift).toList();
    Context inner =
        context.withFilters(context.filters().stream().filter(afterShift.negate()).toList());
    Optional<String> column = decidingColumn(context);
    Move move = move(context, List.of());
    if (move instanceof Move.Back back
        && column.isPresent()
        && context.shifts().isEmpty()
        && onShiftedTime.stream().allMatch(Context.Filter::onTimeAlone)
        && (metric.dialect() == Dialect.TRANSFORM
            || derived
            || suits(context.grains().get(0), move))) {
      Computation operand = input.apply(inner);
      Computation shifted =
          new Offsetted(
              operand,
              back,
              context.periods(onShiftedTime, index, position),
              column.get(),
              context.grains().get(0));
      return operand instanceof Computation.Filled filled
          ? new Computation.Filled(shifted, filled.fill())
          : shifted;
    }
    return input.apply(
        inner.shifted(
            new Context.Shift(
                move(context, context.shifts().isEmpty() ? context.grains() : List.of()),
                onShiftedTime)));
  }

  private static boolean suits(Grain finest, Move move) {
    return !move.unit().finerThan(finest)
        && !(finest == Grain.WEEK && move instanceof Move.ToStart);
  }

  /** Returns the finest time column, if the others follow from it. */
  private static Optional<String> decidingColumn(Context context) {
    return context.times().entrySet().stream()
        .filter(time -> time.getValue() instanceof Cut.Period)
        .filter(time -> context.times().values().stream().allMatch(time.getValue()::decides))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private Move move(Context context, List<Grain> beginning) {
    if (offset instanceof Offset.By by) {
      return new Move.By(by.length());
    }
    if (offset instanceof Offset.ToGrain to) {
      return new Move.ToStart(to.grain(), beginning);
    }
    Offset.Custom periods = (Offset.Custom) offset;
    String name =
        index.isCut(periods.grain()) ? periods.grain() : periods.grain().replaceFirst("s$", "");
    if (!(index.cut(new Mention(name, position)) instanceof Cut.Custom custom)) {
      throw Mistakes.at(
          position, "'%s' is not a grain that an offset can count in.".formatted(name));
    }
    if (context.cuts(context.filters()).anyMatch(cut -> cut.needs().finerThan(custom.needs()))) {
      throw Mistakes.at(
          context.position(metric),
          "The metric '%s' cannot be had finer than by %s."
              .formatted(metric.name(), custom.needs().label()));
    }
    return new Move.ByCustom(
        periods.count(), custom, context.times().values().stream().allMatch(custom::equals));
  }
}
