package dev.cairn.simulation;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A measure at an earlier time. */
record OffsetMetric(SimpleMetric input, Offset offset) implements Metric {
  enum Offset {
    TWO_DAYS("offset_window: 2 days"),
    ONE_WEEK("offset_window: 1 week"),
    ONE_MONTH("offset_window: 1 month"),
    START_OF_MONTH("offset_to_grain: month"),
    START_OF_CUSTOM("offset_to_grain: sunday_week");

    private final String yaml;

    Offset(String yaml) {
      this.yaml = yaml;
    }

    LocalDateTime before(LocalDateTime time) {
      return switch (this) {
        case TWO_DAYS -> time.minusDays(2);
        case ONE_WEEK -> time.minusWeeks(1);
        case ONE_MONTH -> time.minusMonths(1);
        case START_OF_MONTH -> Period.MONTH.start(time);
        case START_OF_CUSTOM -> Period.SUNDAY_WEEK.start(time);
      };
    }

    /**
     * By day, each day reads one earlier day. In a longer period, each fact counts exactly once.
     */
    boolean moves(LocalDateTime from, LocalDateTime to, Period period) {
      return (this == ONE_MONTH && period != Period.DAY)
          ? from.plusMonths(1).equals(to)
          : before(to).equals(from);
    }
  }

  @Override
  public List<String> yaml(String name, boolean dbt) {
    List<String> all = new ArrayList<>(input.yaml(name + "_a", dbt));
    all.add(
        "{name: %1$s, type: derived, type_params: {expr: a, metrics: [{name: %1$s_a, alias: a, %2$s}]}}"
            .formatted(name, offset.yaml));
    return all;
  }

  /** A filter on time is for the result's time in dbt's dialect, and the earlier in Transform's. */
  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    Slice earlier = oracle.dbt() ? slice.overAllTime() : slice.overAllTime().where(slice.filters());
    Slice later = oracle.dbt() ? slice : slice.where(List.of());
    Period step = movesWholePeriods(slice) ? slice.period().orElseThrow() : Period.DAY;
    List<Fact> facts = input.facts(oracle, earlier);
    List<Fact> moved = new ArrayList<>();
    for (LocalDateTime time : oracle.spine(later, step)) {
      facts.stream()
          .filter(fact -> fact.time() != null)
          .filter(fact -> offset.moves(step.start(fact.time()), time, slice.period().orElseThrow()))
          .forEach(fact -> moved.add(fact.at(time)));
    }
    return slice.aggregate(moved, input.measure());
  }

  private boolean movesWholePeriods(Slice slice) {
    return slice.isBy(Period.DAY)
        || (offset == Offset.ONE_WEEK && slice.isBy(Period.WEEK, Period.SATURDAY_WEEK))
        || (offset == Offset.ONE_MONTH && slice.isBy(Period.MONTH));
  }

  @Override
  public Set<String> sources() {
    return input.sources();
  }

  @Override
  public boolean allows(Slice slice, boolean dbt) {
    return slice.isBy(Period.DAY)
        || (offset != Offset.START_OF_MONTH
            && offset != Offset.START_OF_CUSTOM
            && slice.isBy(Period.WEEK, Period.SATURDAY_WEEK, Period.MONTH, Period.YEAR));
  }

  @Override
  public boolean usesSpine() {
    return true;
  }
}
