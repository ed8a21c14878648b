package dev.cairn.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.resolve.Resolver;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A warehouse without Spark. A source is a revision number a day, and a stored value is the list of
 * revisions that it was computed from, so it is right exactly when that list is current.
 */
final class Model implements Inspector {
  static final LocalDate TODAY = LocalDate.of(2025, 6, 30);

  private static final String SOURCES =
      """
      data_source:
        name: orders
        sql_table: shop.orders
        %s
        identifiers: [{name: customer, type: foreign}]
        dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
        measures:
          - {name: orders, agg: count, expr: id, create_metric: true}
          - {name: revenue, agg: sum, expr: price * %d, create_metric: true}
          - {name: buyers, agg: count_distinct, expr: customer, create_metric: true}
      ---
      data_source:
        name: customers
        sql_table: shop.customers
        identifiers: [{name: customer, type: primary}]
        dimensions: [{name: channel, type: categorical}]
      ---
      metric: {name: weekly, type: cumulative, type_params: {measures: [revenue], window: 7 days}}
      ---
      metric: {name: ever, type: cumulative, type_params: {measures: [orders]}}
      ---
      metric: {name: earlier, type: derived, type_params: {expr: orders, metrics: [{name: orders, offset_window: 3 days}]}}
      ---
      metric: {name: takings, type: measure_proxy, type_params: {measure: revenue}}
      ---
      materialization: {name: sales, metrics: %s, dimensions: [metric_time, customer__channel], destinations: [{location: DW, format: WIDE, rollups: %s}], %s}
      """;

  String metrics = "[orders, revenue, buyers]";
  String rollups = "[[metric_time__month]]";
  String options = "";
  String retention = "";
  int factor = 1;
  boolean opaque;
  long customers = 100;

  final Map<TableName, Ledger> ledgers = new HashMap<>();
  private final List<Map.Entry<Reason, DaySet>> changes = new ArrayList<>();
  private final Map<LocalDate, Integer> revisions = new TreeMap<>();
  private final Map<List<Object>, String> values = new HashMap<>();
  private final Map<LocalDate, Integer> joinedRevisions = new TreeMap<>();
  private DaySet withRows = DaySet.NONE;

  static DaySet days(String text) {
    return DaySet.parse(text.replaceAll("(?<![\\d-])(\\d\\d-\\d\\d)", "2025-$1"));
  }

  static Request range(String start, String end) {
    Function<String, Optional<LocalDate>> day =
        text -> Optional.ofNullable(text).map(known -> days(known).first());
    return new Request(day.apply(start), day.apply(end), false, false, false, TODAY);
  }

  static Request everything() {
    return Request.everything(TODAY);
  }

  void write(DaySet days) {
    withRows = withRows.plus(days);
    change(Reason.SOURCE_CHANGED, days);
  }

  void delete(DaySet days) {
    withRows = withRows.minus(days);
    change(Reason.SOURCE_CHANGED, days);
  }

  void change(Reason reason, DaySet days) {
    changes.add(Map.entry(reason, days));
    days.days()
        .forEach(
            day ->
                (reason == Reason.SOURCE_CHANGED ? revisions : joinedRevisions)
                    .put(day, changes.size()));
  }

  @Override
  public Observation observe(Watch watch, Optional<Seen> before, DaySet doubted) {
    boolean facts = watch.join().isEmpty();
    if (facts && opaque) {
      return new Observation(
          Seen.OPAQUE, withRows, 0, 0, Marks.of(Reason.UNVERIFIABLE, "orders", doubted));
    }
    Reason reason = facts ? Reason.SOURCE_CHANGED : Reason.DIMENSION_CHANGED;
    int from = before.map(seen -> Integer.parseInt(seen.version())).orElse(changes.size());
    DaySet changed =
        DaySet.union(
            changes.subList(from, changes.size()).stream()
                .filter(change -> change.getKey() == reason)
                .map(Map.Entry::getValue));
    long lost = facts ? 0 : Math.max(0, before.map(Seen::count).orElse(0L) - customers);
    return new Observation(
        String.valueOf(changes.size()),
        withRows,
        facts ? 0 : customers,
        lost,
        Marks.of(reason, watch.source().name(), changed));
  }

  Design design() {
    String text = SOURCES.formatted(retention, factor, metrics, rollups, options);
    Resolver resolver =
        new Resolver(Definitions.read(List.of(new DefinitionFile("a.yaml", text)), ""));
    return Design.of(
        resolver.materialization("sales"),
        new TableName(List.of("cairn", "sales")),
        ZoneId.of("UTC"));
  }

  Plan plan(Request request) {
    return Planner.plan(design(), request, name -> Optional.ofNullable(ledgers.get(name)), this);
  }

  /** Returns a plan's work as text, such as {@code 01-05 source_changed}. */
  static List<String> work(Plan plan) {
    return Work.of(plan).stream()
        .map(line -> line.days().toString().replace("2025-", "") + " " + line.reason().label())
        .toList();
  }

  Plan run(Request request) {
    return run(request, () -> true);
  }

  /** Carries out a plan. Each commit happens only if {@code lands} says so, as after a crash. */
  Plan run(Request request, BooleanSupplier lands) {
    Plan plan = plan(request);
    assertThat(plan.refusals()).isEmpty();
    StateWork work = plan.stateWork();
    BiFunction<State, DaySet, String> source =
        (state, days) ->
            days.intersect(plan.sourceDays().plus(DaySet.of(revisions.keySet())))
                .days()
                .map(
                    day ->
                        work.daysOf(state).contains(day)
                            ? revision(day)
                            : values.getOrDefault(List.of(state.hash(), day), ""))
                .collect(joining());
    for (TablePlan table : plan.tables()) {
      Ledger ledger = table.ledger();
      boolean landed = lands.getAsBoolean();
      if (landed && table.migration().isPresent()) {
        store(table.migration().get().step(), source);
        ledger = table.migration().get().after();
        ledgers.put(table.table().name(), ledger);
      }
      if (landed && lands.getAsBoolean()) {
        store(table.step(), source);
        ledgers.put(table.table().name(), table.after());
      }
    }
    ledgers.keySet().retainAll(plan.design().allTables());
    if (lands.getAsBoolean()) {
      storeStates(plan, work);
    }
    return plan;
  }

  /** Fails if any day that the plan calls fresh differs from a rebuild. */
  void assertFreshDaysAreRight() {
    Plan plan = plan(everything());
    for (TablePlan table : plan.tables()) {
      Calendar calendar = Calendar.of(plan, table);
      boolean current = table.table().time().isPresent() || calendar.stale().isEmpty();
      for (DaySet period : periods(table.table(), current ? calendar.fresh() : DaySet.NONE)) {
        for (TableDesign.Column column : table.table().columns()) {
          String ignored = table.table().query().attributes().isEmpty() ? "/\\d+" : "^$";
          String stored = values.get(List.of(table.table().name(), column.hash(), period));
          assertThat(stored.replaceAll(ignored, ""))
              .as("%s.%s on %s", table.table().name(), column.name(), period)
              .isEqualTo(rebuild(column, period).replaceAll(ignored, ""));
        }
      }
    }
  }

  private void store(Step step, BiFunction<State, DaySet, String> states) {
    for (DaySet period : periods(step.table(), step.days())) {
      for (TableDesign.Column column : step.columns()) {
        Optional<Recipe> recipe = column.recipes().stream().filter(Recipe::stored).findFirst();
        String value =
            recipe
                .map(known -> states.apply(known.parts().get(0), known.reach().reads(period)))
                .orElseGet(() -> rebuild(column, period));
        values.put(List.of(step.table().name(), column.hash(), period), value);
      }
    }
  }

  private void storeStates(Plan plan, StateWork work) {
    Ledger ledger = plan.states();
    Map<String, Ledger.Column> columns = new TreeMap<>();
    for (State state : plan.design().states()) {
      work.daysOf(state)
          .intersect(DaySet.of(revisions.keySet()))
          .days()
          .forEach(day -> values.put(List.of(state.hash(), day), revision(day)));
      columns.put(
          state.hash(),
          new Ledger.Column(
              state.hash(),
              ledger.held().minus(ledger.daysOf(state.hash())).minus(work.daysOf(state))));
    }
    ledgers.put(
        plan.design().statesTable(),
        ledger.withColumns(columns).built(work.replaced()).without(plan.obsoleteStates()));
  }

  private String rebuild(TableDesign.Column column, DaySet period) {
    DaySet read = DaySet.union(column.inputs().stream().map(input -> input.reach().reads(period)));
    return read.intersect(DaySet.of(revisions.keySet()))
        .days()
        .map(this::revision)
        .collect(joining());
  }

  private String revision(LocalDate day) {
    return day + "#" + revisions.get(day) + "/" + joinedRevisions.getOrDefault(day, 0) + " ";
  }

  private static List<DaySet> periods(TableDesign table, DaySet days) {
    if (table.time().isEmpty()) {
      return days.isEmpty() ? List.of() : List.of(days);
    }
    return days.days().map(day -> table.widen(DaySet.between(day, day))).distinct().toList();
  }
}
