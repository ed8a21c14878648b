package dev.cairn.simulation;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All of a question but its metrics: how the facts are grouped, and which of them count. */
record Slice(
    Optional<Period> period,
    List<Attribute> attributes,
    List<Filter> filters,
    Optional<Days> range) {
  static Slice by(Optional<Period> period, List<Attribute> attributes) {
    return new Slice(period, attributes, List.of(), Optional.empty());
  }

  Slice where(List<Filter> others) {
    return new Slice(period, attributes, others, range);
  }

  Slice within(Days days) {
    return new Slice(period, attributes, filters, Optional.of(days));
  }

  /** Returns the same facts by another period. The range stays as wide as it was. */
  Slice per(Period other) {
    return new Slice(Optional.of(other), attributes, filters, wholePeriods());
  }

  /** Returns it without the range and the filters on time. */
  Slice overAllTime() {
    return by(period, attributes).where(filters.stream().filter(one -> !one.onTime()).toList());
  }

  boolean isBy(Period... periods) {
    return period.filter(List.of(periods)::contains).isPresent();
  }

  private Optional<Days> wholePeriods() {
    return range.map(period.orElse(Period.DAY)::widen);
  }

  boolean keeps(Fact fact) {
    return keeps(fact.time()) && filters.stream().allMatch(filter -> filter.test(fact));
  }

  /** Returns whether a time is in the range and passes the filters on time. */
  boolean keeps(LocalDateTime time) {
    return wholePeriods().map(days -> days.contains(time)).orElse(true)
        && filters.stream()
            .filter(Filter::onTime)
            .allMatch(one -> one.test(new Fact(Row.EMPTY, time)));
  }

  Group group(Fact fact) {
    return new Group(
        period.map(one -> one.start(fact.time())).orElse(null),
        attributes.stream().map(attribute -> attribute.of(fact.row())).toList());
  }

  /**
   * Returns a measure for each group of some facts. Without a group-by there is always one, in
   * which only a distinct count of no rows has a value.
   */
  Map<Group, Double> aggregate(List<Fact> facts, Measure measure) {
    Map<Group, Double> values = new HashMap<>();
    if (period.isEmpty() && attributes.isEmpty()) {
      values.put(new Group(null, List.of()), measure.countsDistinct() ? Double.valueOf(0) : null);
    }
    facts.stream()
        .collect(groupingBy(this::group, mapping(Fact::row, toList())))
        .forEach((group, rows) -> values.put(group, measure.of(rows)));
    return values;
  }

  @Override
  public String toString() {
    return "by "
        + period.map(one -> one + " and ").orElse("")
        + attributes
        + (filters.isEmpty() ? "" : " where " + filters)
        + range.map(days -> " in " + days).orElse("");
  }

  List<String> columns(Names names) {
    return Stream.concat(period.map(names::of).stream(), attributes.stream().map(names::of))
        .toList();
  }
}
