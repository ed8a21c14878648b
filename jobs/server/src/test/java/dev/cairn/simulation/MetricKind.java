package dev.cairn.simulation;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The kinds of metric that a project is made of. Each seed uses two. */
enum MetricKind {
  SIMPLE,
  APPROXIMATE,
  FILTERED,
  /** Its filter keeps away the rows on which its measure would fail. */
  GUARDED,
  METRIC_IN_FILTER,
  SEMI_ADDITIVE,
  RATIO,
  DERIVED,
  EXPR,
  FILLED,
  DERIVED_OF_FILLED,
  EVERY_PERIOD,
  CUMULATIVE,
  OFFSET,
  CONVERSION,
  WINDOW_FUNCTION,
  ACROSS,
  /** A window or an offset that begins with a period of the custom grain. */
  CUSTOM_START;

  boolean fits(Setup setup) {
    // A spine by the hour, or across the centuries, would have too many rows. A table with a
    // limit has no time.
    boolean shortSpine = !setup.hasAny(Feature.HOURLY, Feature.STRAY_DATES, Feature.LIMIT);
    if (setup.has(Feature.RETENTION) && !hasStates() && this != CUMULATIVE) {
      return false;
    }
    return switch (this) {
      case METRIC_IN_FILTER, FILLED, DERIVED_OF_FILLED, CONVERSION -> setup.has(Feature.DBT);
      case EXPR -> !setup.has(Feature.DBT);
      case EVERY_PERIOD -> setup.has(Feature.DBT) && shortSpine;
      case CUMULATIVE, OFFSET -> shortSpine;
      case CUSTOM_START -> shortSpine && setup.has(Feature.CUSTOM_GRAIN);
      case WINDOW_FUNCTION -> !setup.has(Feature.TTL);
      default -> true;
    };
  }

  /** Returns whether any period can be merged from the stored states of its own days. */
  boolean hasStates() {
    return switch (this) {
      case SIMPLE, APPROXIMATE, FILTERED, GUARDED, RATIO, DERIVED, EXPR -> true;
      default -> false;
    };
  }

  Metric make(Dice dice, Setup setup) {
    Supplier<String> source =
        () -> setup.has(Feature.SECOND_SOURCE) && dice.chance(40) ? Data.VISITS : Data.ORDERS;
    Supplier<Measure> measure = () -> dice.pick(Measure.ORDINARY);
    Supplier<Filter> filter =
        () -> Questions.filter(dice, setup, dice.pick(Attribute.available(setup)));
    Supplier<List<Filter>> someFilters = () -> dice.chance(35) ? List.of(filter.get()) : List.of();
    Function<Boolean, SimpleMetric> input =
        filled -> new SimpleMetric(source.get(), measure.get(), someFilters.get(), filled, false);
    return switch (this) {
      case SIMPLE -> new SimpleMetric(source.get(), measure.get());
      case APPROXIMATE -> new SimpleMetric(source.get(), Measure.ROUGH_P75);
      case FILTERED -> new SimpleMetric(source.get(), measure.get(), filter.get());
      case GUARDED ->
          new SimpleMetric(source.get(), Measure.PACE, new Filter.Is(Attribute.IS_PAID, true));
      case METRIC_IN_FILTER ->
          new SimpleMetric(source.get(), measure.get(), new Filter.Regular(1 + dice.below(3)));
      case SEMI_ADDITIVE ->
          new SimpleMetric(source.get(), Measure.BALANCE, someFilters.get(), false, false);
      case RATIO ->
          new DerivedMetric(DerivedMetric.Form.RATIO, input.apply(false), input.apply(false));
      case DERIVED ->
          new DerivedMetric(DerivedMetric.Form.DIFFERENCE, input.apply(false), input.apply(false));
      case EXPR ->
          new DerivedMetric(DerivedMetric.Form.EXPR, input.apply(false), input.apply(false));
      case FILLED -> input.apply(true);
      case DERIVED_OF_FILLED ->
          new DerivedMetric(
              DerivedMetric.Form.DIFFERENCE,
              new SimpleMetric(source.get(), measure.get(), List.of(filter.get()), true, false),
              new SimpleMetric(source.get(), measure.get(), List.of(filter.get()), true, false));
      case EVERY_PERIOD ->
          new SimpleMetric(source.get(), measure.get(), someFilters.get(), dice.chance(50), true);
      case CUMULATIVE ->
          new CumulativeMetric(
              input.apply(false),
              dice.until(
                  () -> dice.oneOf(CumulativeMetric.Window.values()),
                  window -> window != CumulativeMetric.Window.CUSTOM_TO_DATE),
              dice.oneOf(CumulativeMetric.PeriodAgg.values()));
      case OFFSET ->
          new OffsetMetric(
              input.apply(false),
              dice.chance(30)
                  ? OffsetMetric.Offset.ONE_MONTH
                  : dice.until(
                      () -> dice.oneOf(OffsetMetric.Offset.values()),
                      offset -> offset != OffsetMetric.Offset.START_OF_CUSTOM));
      case CUSTOM_START ->
          dice.chance(60)
              ? new CumulativeMetric(
                  input.apply(false),
                  CumulativeMetric.Window.CUSTOM_TO_DATE,
                  dice.oneOf(CumulativeMetric.PeriodAgg.values()))
              : new OffsetMetric(input.apply(false), OffsetMetric.Offset.START_OF_CUSTOM);
      case ACROSS ->
          new AcrossMetric(
              input.apply(false),
              dice.chance(75)
                  ? Optional.of(dice.pick(Attribute.available(setup)))
                  : Optional.empty());
      case WINDOW_FUNCTION -> new ShareMetric(source.get());
      case CONVERSION ->
          new ConversionMetric(Optional.ofNullable(dice.oneOf(2, 30, null)), dice.chance(50));
    };
  }
}
