package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The states that one batch works from: new ones on some days, and those of the states table on the
 * others.
 */
public final class StateRows {
  private final ColumnAliases columnAliases;
  private final StateWork work;
  private final StoredStates stored;
  private final List<AggregationRequest> aggregationRequests = new ArrayList<>();
  private final List<Part> replaced = new ArrayList<>();
  private final List<Part> added = new ArrayList<>();
  private Map<AggregationRequest, Supplier<CountedRows>> answers = Map.of();

  /** New rows, with the names of their states. */
  private record Part(Set<String> states, Supplier<CountedRows> rows) {}

  /** The replaced days that are not {@code maintained} come from the sources. */
  StateRows(
      List<State> all,
      StateWork work,
      StoredStates stored,
      Map<Facts, MaintainedStates> maintained) {
    this.columnAliases = stored.columnAliases();
    this.work = work;
    this.stored = stored;
    replaced.addAll(
        request(
            all,
            state ->
                work.replaced()
                    .minus(
                        Optional.ofNullable(maintained.get(state.aggregate().facts()))
                            .map(MaintainedStates::days)
                            .orElse(DaySet.NONE))));
    maintained.forEach(
        (facts, states) ->
            states
                .rows()
                .ifPresent(
                    rows ->
                        replaced.add(
                            new Part(
                                names(
                                    all.stream()
                                        .filter(state -> state.aggregate().facts().equals(facts))
                                        .toList()),
                                () -> rows))));
    if (replaced.isEmpty() && !work.replaced().isEmpty()) {
      // No facts have rows on these days, and the table still has to record that it holds them.
      replaced.add(new Part(names(all), () -> new CountedRows(stored.of(all, DaySet.NONE), 0)));
    }
    added.addAll(request(work.added().keySet(), state -> requireNonNull(work.added().get(state))));
  }

  List<AggregationRequest> aggregationRequests() {
    return aggregationRequests;
  }

  void answeredBy(Map<AggregationRequest, Supplier<CountedRows>> given) {
    answers = given;
  }

  /**
   * Returns the rows of the replaced days for the states table, where {@code columns} names each
   * state's column.
   */
  public Optional<CountedRows> replaced(Map<State, String> columns) {
    return forTable(replaced, columns);
  }

  /** Returns the rows that hold only the added states. */
  public Optional<CountedRows> added(Map<State, String> columns) {
    return forTable(added, columns);
  }

  /** Returns rows with a day, the groups and these states, which cover at least these days. */
  Dataset<Row> of(Set<State> states, DaySet days) {
    List<Part> fresh =
        Stream.concat(replaced.stream(), added.stream())
            .filter(part -> !Collections.disjoint(part.states(), names(states)))
            .toList();
    List<Dataset<Row>> parts =
        new ArrayList<>(fresh.stream().map(part -> part.rows().get().rows()).toList());
    DaySet old = days.minus(work.replaced());
    List<State> kept =
        states.stream()
            .filter(
                state ->
                    old.overlaps(stored.ledger().daysOf(state.hash()))
                        || fresh.stream()
                            .noneMatch(part -> part.states().contains(columnAliases.state(state))))
            .toList();
    if (!kept.isEmpty()) {
      parts.add(stored.of(kept, old));
    }
    return GroupBy.stack(parts);
  }

  private Optional<CountedRows> forTable(List<Part> parts, Map<State, String> columns) {
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    List<CountedRows> counted = parts.stream().map(part -> part.rows().get()).toList();
    Dataset<Row> rows = GroupBy.stack(counted.stream().map(CountedRows::rows).toList());
    List<String> select =
        new ArrayList<>(
            List.of(GroupingLevel.DAY + " AS " + quote(MaterializationDesign.STATE_DAY)));
    columnAliases
        .attributes()
        .forEach(name -> select.add(columnAliases.attribute(name) + " AS " + quote(name)));
    Set<String> present = Set.of(rows.columns());
    columns.forEach(
        (state, column) -> {
          if (present.contains(columnAliases.state(state))) {
            select.add(columnAliases.state(state) + " AS " + quote(column));
          }
        });
    return Optional.of(
        new CountedRows(
            rows.selectExpr(select.toArray(String[]::new)),
            counted.stream().mapToLong(CountedRows::count).sum()));
  }

  private Set<String> names(Collection<State> states) {
    return states.stream().map(columnAliases::state).collect(Collectors.toSet());
  }

  private CountedRows answer(AggregationRequest aggregationRequest) {
    RequestContext.checkNotCancelled();
    return requireNonNull(answers.get(aggregationRequest)).get();
  }

  /** Asks the sources for some states, on the days that each has. */
  private List<Part> request(Collection<State> states, Function<State, DaySet> days) {
    Map<List<Object>, AggregationRequest> found = new LinkedHashMap<>();
    for (State state : states.stream().filter(state -> !days.apply(state).isEmpty()).toList()) {
      Aggregate aggregate = state.aggregate();
      found
          .computeIfAbsent(
              List.of(aggregate.facts(), days.apply(state)),
              key ->
                  new AggregationRequest(
                      aggregate.facts(),
                      Optional.empty(),
                      Optional.of(Grain.DAY),
                      days.apply(state),
                      columnAliases.groups(aggregate),
                      new LinkedHashMap<>()))
          .outputs()
          .put(columnAliases.state(state), AggregationRequest.Output.of(state));
    }
    aggregationRequests.addAll(found.values());
    return found.values().stream()
        .map(request -> new Part(request.outputs().keySet(), () -> answer(request)))
        .toList();
  }
}
