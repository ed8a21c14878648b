package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * One measure.
 *
 * @param filled whether 0 stands for NULL
 * @param everyPeriod whether it joins the time spine
 */
record SimpleMetric(
    String source, Measure measure, List<Filter> filters, boolean filled, boolean everyPeriod)
    implements Metric {
  SimpleMetric(String source, Measure measure, Filter... filters) {
    this(source, measure, List.of(filters), false, false);
  }

  @Override
  public List<String> yaml(String name, boolean dbt) {
    String gaps =
        (filled ? ", fill_nulls_with: 0" : "") + (everyPeriod ? ", join_to_timespine: true" : "");
    return List.of(
        "{name: %s, type: %s, type_params: {measure: {name: %s%s}}%s}"
            .formatted(
                name, dbt ? "simple" : "measure_proxy", measureName(), gaps, filterYaml(dbt)));
  }

  String measureName() {
    return measure.nameIn(source);
  }

  String filterYaml(boolean dbt) {
    String sql =
        filters.stream().map(one -> one.sql(new Names(dbt, source))).collect(joining(" AND "));
    return filters.isEmpty()
        ? ""
        : (dbt ? ", filter: " : ", constraint: ") + Definitions.quote(sql);
  }

  /** Returns the facts that pass both its own filters and the question's. */
  List<Fact> facts(Oracle oracle, Slice slice) {
    return oracle.facts(source).stream()
        .filter(fact -> slice.keeps(fact) && filters.stream().allMatch(one -> one.test(fact)))
        .toList();
  }

  @Override
  public Map<Group, Double> values(Oracle oracle, Slice slice) {
    List<Fact> facts = facts(oracle, slice);
    Map<Group, Double> values =
        slice.aggregate(measure == Measure.BALANCE ? latest(facts, slice) : facts, measure);
    if (everyPeriod && slice.period().isPresent()) {
      joinSpine(values, oracle.spine(slice, slice.period().get()), slice);
    }
    values.replaceAll((group, value) -> value == null ? absent() : value);
    return values;
  }

  /** Keeps each customer's facts at their last time of the period, whatever else is grouped by. */
  private static List<Fact> latest(List<Fact> facts, Slice slice) {
    Function<Fact, List<Object>> window =
        fact -> Arrays.asList(fact.row().get("customer"), slice.group(fact).time());
    List<Fact> timed = facts.stream().filter(fact -> fact.time() != null).toList();
    Map<List<Object>, LocalDateTime> last =
        timed.stream().collect(toMap(window, Fact::time, (a, b) -> a.isAfter(b) ? a : b));
    return timed.stream().filter(fact -> fact.time().equals(last.get(window.apply(fact)))).toList();
  }

  /** An added row has NULL in the other group-bys, and must pass the question's filters on them. */
  private static void joinSpine(Map<Group, Double> values, List<LocalDateTime> spine, Slice slice) {
    values.keySet().removeIf(group -> group.time() == null || !spine.contains(group.time()));
    boolean passes =
        slice.filters().stream()
            .noneMatch(
                filter ->
                    filter instanceof Filter.Is is
                        && slice.attributes().contains(is.attribute())
                        && is.value() != null);
    for (LocalDateTime time : spine) {
      if (passes && values.keySet().stream().noneMatch(group -> time.equals(group.time()))) {
        values.put(slice.group(new Fact(Row.EMPTY, time)), null);
      }
    }
  }

  @Override
  public Set<String> sources() {
    return Set.of(source);
  }

  @Override
  public Double absent() {
    return filled ? Double.valueOf(0) : null;
  }

  @Override
  public boolean usesSpine() {
    return everyPeriod;
  }
}
