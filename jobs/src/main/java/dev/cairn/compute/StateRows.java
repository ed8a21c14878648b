package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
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
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The states that one batch works from: fresh from the sources on some days, from the states table
 * on the others.
 */
public final class StateRows {

  private final ColumnAliases columnAliases;
  private final StateWork work;
  private final Ledger ledger;
  private final Function<DaySet, Dataset<Row>> stored;
  private final List<AggregationRequest> aggregationRequests = new ArrayList<>();
  private final List<AggregationRequest> added = new ArrayList<>();
  private Map<AggregationRequest, Supplier<CountedRows>> answers = Map.of();

  StateRows(
      MaterializationDesign design,
      ColumnAliases columnAliases,
      StateWork work,
      Ledger ledger,
      Function<DaySet, Dataset<Row>> stored) {

    this.columnAliases = columnAliases;
    this.work = work;
    this.ledger = ledger;
    this.stored = stored;
    if (!work.replaced().isEmpty()) {
      aggregationRequests.addAll(wantsFor(design.states(), state -> work.replaced()));
    }
    added.addAll(wantsFor(work.added().keySet(), state -> requireNonNull(work.added().get(state))));
    aggregationRequests.addAll(added);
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
    return forTable(
        aggregationRequests.subList(0, aggregationRequests.size() - added.size()), columns);
  }

  /** Returns the rows that hold only the added states. */
  public Optional<CountedRows> added(Map<State, String> columns) {
    return forTable(added, columns);
  }

  /** Returns rows with a day, the groups and these states, which cover at least these days. */
  Dataset<Row> of(Set<State> states, DaySet days) {
    Set<String> names = states.stream().map(columnAliases::state).collect(Collectors.toSet());
    List<Dataset<Row>> parts = new ArrayList<>();
    aggregationRequests.stream()
        .filter(
            aggregationRequest ->
                !Collections.disjoint(aggregationRequest.outputs().keySet(), names))
        .forEach(aggregationRequest -> parts.add(answer(aggregationRequest).rows()));

    List<String> columns =
        new ArrayList<>(
            List.of(quote(MaterializationDesign.STATE_DAY) + " AS " + GroupingLevel.DAY));
    columnAliases
        .attributes()
        .forEach(name -> columns.add(quote(name) + " AS " + columnAliases.attribute(name)));
    List<String> filled = new ArrayList<>();
    Set<String> fresh =
        aggregationRequests.stream()
            .flatMap(aggregationRequest -> aggregationRequest.outputs().keySet().stream())
            .collect(Collectors.toSet());
    DaySet old = days.minus(work.replaced()).intersect(ledger.held());
    for (State state : states) {
      if (old.overlaps(ledger.daysOf(state.hash()))
          || !fresh.contains(columnAliases.state(state))) {
        String column = quote(ledger.nameOf(state.hash()).orElseThrow());
        columns.add(column + " AS " + columnAliases.state(state));
        filled.add(column);
      }
    }
    if (!filled.isEmpty()) {
      parts.add(
          stored
              .apply(old)
              .where(TimeSql.within(quote(MaterializationDesign.STATE_DAY), old))
              .where(Sql.anyNotNull(filled))
              .selectExpr(columns.toArray(String[]::new)));
    }
    return GroupBy.stack(parts);
  }

  private Optional<CountedRows> forTable(
      List<AggregationRequest> some, Map<State, String> columns) {
    if (some.isEmpty()) {
      return Optional.empty();
    }
    Dataset<Row> rows =
        GroupBy.stack(
            some.stream().map(aggregationRequest -> answer(aggregationRequest).rows()).toList());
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
            some.stream()
                .mapToLong(aggregationRequest -> answer(aggregationRequest).count())
                .sum()));
  }

  private CountedRows answer(AggregationRequest aggregationRequest) {
    RequestContext.checkNotCancelled();
    return requireNonNull(answers.get(aggregationRequest)).get();
  }

  private List<AggregationRequest> wantsFor(
      Collection<State> states, Function<State, DaySet> days) {
    Map<List<Object>, AggregationRequest> found = new LinkedHashMap<>();
    for (State state : states) {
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
    return List.copyOf(found.values());
  }
}
