package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The orders that follow a visit of the same customer.
 *
 * @param days the length of the window, or nothing for no limit
 * @param rate whether they are divided by the visits
 */
record ConversionMetric(Optional<Integer> days, boolean rate) implements Metric {
  private static final SimpleMetric VISITS = new SimpleMetric(Data.VISITS, Measure.ROWS);
  private static final SimpleMetric ORDERS = new SimpleMetric(Data.ORDERS, Measure.ROWS);

  @Override
  public List<String> yaml(String name, boolean dbt) {
    return List.of(
        "{name: %s, type: conversion, type_params: {conversion_type_params: {entity: customer, base_measure: %s, conversion_measure: %s, calculation: %s%s}}}"
            .formatted(
                name,
                VISITS.measureName(),
                ORDERS.measureName(),
                rate ? "conversion_rate" : "conversions",
                days.map(count -> ", window: " + count + " days").orElse("")));
  }

  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    List<Fact> visits = VISITS.facts(oracle, slice);
    List<Fact> credited = new ArrayList<>();
    for (Fact order : oracle.facts(Data.ORDERS)) {
      visits.stream()
          .filter(visit -> leadsTo(visit, order))
          .max(Comparator.comparing(Fact::time).thenComparing(oracle::rank))
          .ifPresent(credited::add);
    }
    Map<Group, Double> conversions = slice.aggregate(credited, Measure.ROWS);
    Map<Group, Double> values = slice.aggregate(visits, Measure.ROWS);
    values.replaceAll(
        (group, base) -> {
          Double count = conversions.get(group);
          return rate && count != null ? Double.valueOf(count / base) : count;
        });
    return values;
  }

  private boolean leadsTo(Fact visit, Fact order) {
    return visit.row().joins(order.row(), "customer")
        && visit.time() != null
        && order.time() != null
        && !visit.time().isAfter(order.time())
        && days.map(count -> visit.time().isAfter(order.time().minusDays(count))).orElse(true);
  }

  @Override
  public Set<String> sources() {
    return VISITS.sources();
  }
}
