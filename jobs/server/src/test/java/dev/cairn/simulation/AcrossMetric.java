package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A measure less its total across an attribute or, without one, across metric time. */
record AcrossMetric(SimpleMetric input, Optional<Attribute> across) implements Metric {
  @Override
  public List<String> yaml(String name, boolean dbt) {
    List<String> all = new ArrayList<>(input.yaml(name + "_a", dbt));
    all.add(
        "{name: %1$s, type: derived, type_params: {expr: a - b, metrics: [{name: %1$s_a, alias: a}, {name: %1$s_a, alias: b, across: [%2$s]}]}}"
            .formatted(name, across.map(new Names(dbt, input.source())::of).orElse("metric_time")));
    return all;
  }

  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    Slice wider =
        across
            .map(
                dropped ->
                    new Slice(
                        slice.period(),
                        slice.attributes().stream()
                            .filter(attribute -> attribute != dropped)
                            .toList(),
                        slice.filters().stream()
                            .filter(
                                filter ->
                                    !(filter instanceof Filter.Is is && is.attribute() == dropped))
                            .toList(),
                        slice.range()))
            .orElse(
                Slice.by(Optional.empty(), slice.attributes())
                    .where(slice.overAllTime().filters()));
    Map<Group, Double> totals = input.values(oracle, wider);
    Map<Group, Double> values = input.values(oracle, slice);
    values.replaceAll(
        (group, value) -> {
          Double total =
              totals.get(
                  new Group(
                      across.isPresent() ? group.time() : null,
                      wider.attributes().stream()
                          .map(
                              attribute ->
                                  group.attributes().get(slice.attributes().indexOf(attribute)))
                          .toList()));
          return value == null || total == null ? null : Double.valueOf(value - total);
        });
    return values;
  }

  @Override
  public Set<String> sources() {
    return input.sources();
  }
}
