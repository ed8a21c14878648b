package dev.cairn.simulation;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A measure over the days that lead up to each day of the spine. */
record CumulativeMetric(SimpleMetric input, Window window, PeriodAgg periodAgg) implements Metric {
  enum Window {
    THREE_DAYS(", window: 3 days"),
    ONE_MONTH(", window: 1 month"),
    WEEK_TO_DATE(", grain_to_date: week"),
    MONTH_TO_DATE(", grain_to_date: month"),
    ALL_TIME(""),
    CUSTOM_TO_DATE(", grain_to_date: sunday_week");

    private final String yaml;

    Window(String yaml) {
      this.yaml = yaml;
    }

    LocalDateTime start(LocalDateTime day, Period week) {
      return switch (this) {
        case THREE_DAYS -> day.minusDays(2);
        case ONE_MONTH -> day.minusMonths(1).plusDays(1);
        case WEEK_TO_DATE -> week.start(day);
        case CUSTOM_TO_DATE -> Period.SUNDAY_WEEK.start(day);
        case MONTH_TO_DATE -> Period.MONTH.start(day);
        case ALL_TIME -> LocalDateTime.MIN;
      };
    }
  }

  /** How a week or a month gets its value from those of its days. */
  enum PeriodAgg {
    FIRST,
    LAST,
    AVERAGE;

    Double of(List<Double> days) {
      List<Double> known = days.stream().filter(Objects::nonNull).toList();
      return switch (this) {
        case FIRST -> days.get(0);
        case LAST -> days.get(days.size() - 1);
        case AVERAGE ->
            known.stream().reduce(Double::sum).map(sum -> sum / known.size()).orElse(null);
      };
    }
  }

  @Override
  public List<String> yaml(String name, boolean dbt) {
    String params =
        dbt
            ? "measure: %s, cumulative_type_params: {period_agg: %s%s}"
                .formatted(input.measureName(), periodAgg, window.yaml)
            : "measures: [%s]%s".formatted(input.measureName(), window.yaml);
    return List.of(
        "{name: %s, type: cumulative, type_params: {%s}%s}"
            .formatted(name, params, input.filterYaml(dbt)));
  }

  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    if (slice.period().isEmpty()) {
      return input.values(oracle, slice);
    }
    List<Fact> facts = input.facts(oracle, slice.overAllTime());
    Map<Group, List<Double>> byPeriod = new HashMap<>();
    for (LocalDateTime day : oracle.spine(slice, Period.DAY)) {
      Days days =
          new Days(window.start(day, oracle.setup().week()).toLocalDate(), day.toLocalDate());
      List<Fact> inWindow =
          facts.stream()
              .filter(fact -> days.contains(fact.time()))
              .map(fact -> fact.at(day))
              .toList();
      slice
          .aggregate(inWindow, input.measure())
          .forEach(
              (group, value) ->
                  byPeriod.computeIfAbsent(group, unused -> new ArrayList<>()).add(value));
    }
    Map<Group, Double> values = new HashMap<>();
    byPeriod.forEach((group, days) -> values.put(group, periodAgg.of(days)));
    return values;
  }

  @Override
  public Set<String> sources() {
    return input.sources();
  }

  @Override
  public boolean allows(Slice slice, boolean dbt) {
    if (slice.period().isEmpty()) {
      return (!dbt || window == Window.ALL_TIME) && slice.equals(slice.overAllTime());
    }
    return slice.isBy(Period.DAY)
        || (dbt && slice.isBy(Period.WEEK, Period.SATURDAY_WEEK, Period.MONTH));
  }

  @Override
  public boolean usesSpine() {
    return true;
  }
}
