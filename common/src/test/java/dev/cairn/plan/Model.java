package dev.cairn.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.resolve.CustomGrain;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A warehouse without Spark. A source is a revision number a day, and a stored value is the list of
 * revisions that it was computed from, so it is right exactly when that list is current.
 */
final class Model implements InputInspector, CustomPeriods {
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

  /** Resolving takes longer than planning, and random histories meet the same texts again. */
  private static final Map<String, MaterializationDesign> DESIGNS = new ConcurrentHashMap<>();

  LocalDate today = TODAY;
  String metrics = "[orders, revenue, buyers]";
  String rollups = "[[metric_time__month]]";
  String options = "";
  String retention = "";
  int factor = 1;
  boolean opaque;

  /** Whether the source's history shows rows that came and went, as Delta's log does. */
  boolean logged = true;

  long customers = 100;

  final Map<TableName, Ledger> ledgers = new HashMap<>();
  private final List<Map.Entry<Reason, DaySet>> changes = new ArrayList<>();
  private final Map<LocalDate, Integer> revisions = new TreeMap<>();
  private final Map<List<Object>, String> values = new HashMap<>();
  private final Map<LocalDate, Integer> joinedRevisions = new TreeMap<>();
  private final Map<LocalDate, Integer> lastWrites = new TreeMap<>();
  private DaySet withRows = DaySet.NONE;
  private DaySet written = DaySet.NONE;
  private DaySet dropped = DaySet.NONE;

  static DaySet days(String text) {
    return DaySet.parse(text.replaceAll("(?<![\\d-])(\\d\\d-\\d\\d)", "2025-$1"));
  }

  static PlanRequest range(String start, String end) {
    Function<String, Optional<LocalDate>> day =
        text -> Optional.ofNullable(text).map(known -> days(known).first());
    return new PlanRequest(day.apply(start), day.apply(end), false, false, false, TODAY);
  }

  static PlanRequest everything() {
    return PlanRequest.everything(TODAY);
  }

  void write(DaySet days) {
    withRows = withRows.plus(days);
    change(Reason.SOURCE_CHANGED, days);
    days.days().forEach(day -> lastWrites.put(day, changes.size()));
  }

  void delete(DaySet days) {
    withRows = withRows.minus(days);
    change(Reason.SOURCE_CHANGED, days);
  }

  /** Drops old rows as a retention does: what was computed from them stays right. */
  void drop(DaySet days) {
    changes.add(Map.entry(Reason.SOURCE_CHANGED, days.intersect(withRows)));
    withRows = withRows.minus(days);
    dropped = dropped.plus(days);
  }

  /** Creates the facts again with the same rows, and none of their history. */
  void recreate() {
    changes.add(Map.entry(Reason.UNVERIFIABLE, DaySet.ALL));
  }

  void change(Reason reason, DaySet days) {
    changes.add(Map.entry(reason, days));
    written = reason == Reason.SOURCE_CHANGED ? written.plus(days) : written;
    days.days()
        .forEach(
            day ->
                (reason == Reason.SOURCE_CHANGED ? revisions : joinedRevisions)
                    .put(day, changes.size()));
  }

  @Override
  public Observation observe(
      TrackedInput tracked, Optional<InputCheckpoint> before, DaySet unverifiable) {
    boolean facts = tracked.join().isEmpty();
    if (facts && opaque) {
      return new Observation(
          InputCheckpoint.OPAQUE,
          withRows,
          0,
          0,
          StaleDays.of(Reason.UNVERIFIABLE, "orders", unverifiable));
    }
    Reason reason = facts ? Reason.SOURCE_CHANGED : Reason.DIMENSION_CHANGED;
    int from = before.map(seen -> Integer.parseInt(seen.version())).orElse(changes.size());
    DaySet changed =
        DaySet.union(
            changes.subList(from, changes.size()).stream()
                .filter(change -> change.getKey() == reason)
                .map(Map.Entry::getValue));
    long lost = facts ? 0 : Math.max(0, before.map(InputCheckpoint::count).orElse(0L) - customers);
    return new Observation(
        String.valueOf(changes.size()),
        withRows,
        facts ? 0 : customers,
        lost,
        facts
                && changes.subList(from, changes.size()).stream()
                    .anyMatch(change -> change.getKey() == Reason.UNVERIFIABLE)
            ? StaleDays.of(Reason.UNVERIFIABLE, "orders", DaySet.ALL)
            : StaleDays.of(reason, tracked.source().name(), changed));
  }

  @Override
  public Optional<DaySet> written(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    if (opaque || !logged) {
      return Optional.empty();
    }
    int from = Integer.parseInt(before.version());
    return Optional.of(
        DaySet.of(lastWrites.keySet().stream().filter(day -> lastWrites.get(day) > from).toList())
            .intersect(days));
  }

  @Override
  public List<DaySet> of(CustomGrain grain) {
    throw new IllegalStateException("The model has no time spine");
  }

  @Override
  public PeriodValues values(PeriodColumn column) {
    throw new IllegalStateException("The model has no time spine");
  }

  MaterializationDesign design() {
    return DESIGNS.computeIfAbsent(
        SOURCES.formatted(retention, factor, metrics, rollups, options), Model::resolve);
  }

  private static MaterializationDesign resolve(String text) {
    Resolver resolver =
        new Resolver(Definitions.read(List.of(new DefinitionFile("a.yaml", text)), ""));
    return MaterializationDesign.of(
        resolver.materialization("sales"),
        new TableName(List.of("cairn", "sales")),
        ZoneId.of("UTC"));
  }

  Plan plan(PlanRequest request) {
    return Planner.plan(
        design(), request, name -> Optional.ofNullable(ledgers.get(name)), this, this);
  }

  /** Returns a plan's work as text, such as {@code 01-05 source_changed}. */
  static List<String> work(Plan plan) {
    return WorkItem.of(plan).stream()
        .map(line -> line.days().toString().replace("2025-", "") + " " + line.reason().label())
        .toList();
  }

  Plan run(PlanRequest request) {
    return run(request, () -> true);
  }

  /** Carries out a plan. Each commit happens only if {@code lands} says so, as after a crash. */
  Plan run(PlanRequest request, BooleanSupplier lands) {
    return run(plan(request), lands);
  }

  Plan run(Plan plan, BooleanSupplier lands) {
    assertThat(plan.refusals()).isEmpty();
    StateWork work = plan.stateWork();
    for (State state : plan.design().states()) {
      StateReuse reuse = plan.reuse().get(state.aggregate().facts());
      DaySet reused =
          reuse == null
              ? DaySet.NONE
              : reuse
                  .unchanged()
                  .intersect(work.replaced())
                  .intersect(plan.states().held())
                  .intersect(plan.sourceDays());
      reused
          .days()
          .forEach(
              day ->
                  assertThat(values.get(List.of(state.hash(), day)))
                      .as("the reused state of " + day)
                      .isEqualTo(read(day)));
    }
    BiFunction<State, DaySet, String> source =
        (state, days) ->
            days.intersect(plan.sourceDays().plus(written))
                .days()
                .map(
                    day ->
                        work.daysOf(state).contains(day)
                            ? read(day)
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

  /** Returns the values of the frozen periods, by table, column hash and period. */
  Map<List<Object>, String> frozenValues() {
    Plan plan = plan(PlanRequest.everything(today));
    Map<List<Object>, String> frozen = new HashMap<>();
    for (TablePlan table : plan.tables()) {
      for (DaySet period :
          periods(table.table(), table.table().time().isPresent() ? table.frozen() : DaySet.NONE)) {
        for (TableDesign.Column column : table.table().columns()) {
          List<Object> key = List.of(table.table().name(), column.hash(), period);
          stored(key).ifPresent(value -> frozen.put(key, value));
        }
      }
    }
    return frozen;
  }

  /** Returns the value of a table, a column hash and a period, if the ledger says it is held. */
  Optional<String> stored(List<Object> key) {
    return Optional.ofNullable(ledgers.get(key.get(0)))
        .filter(ledger -> ledger.daysOf((String) key.get(1)).overlaps((DaySet) key.get(2)))
        .map(ledger -> values.get(key));
  }

  /** Fails if any day that the plan calls fresh differs from a rebuild. */
  void assertFreshDaysAreRight() {
    Plan plan = plan(PlanRequest.everything(today));
    for (TablePlan table : plan.tables()) {
      DayStatuses calendar = DayStatuses.of(plan, table);
      boolean current = table.table().time().isPresent() || calendar.stale().isEmpty();
      for (DaySet period : periods(table.table(), current ? calendar.fresh() : DaySet.NONE)) {
        for (TableDesign.Column column : table.table().columns()) {
          if (!dropped.isEmpty() && !table.ledger().daysOf(column.hash()).overlaps(period)) {
            // A metric that came after its rows were dropped is NULL there.
            continue;
          }
          String ignored = table.table().query().attributes().isEmpty() ? "/\\d+" : "^$";
          String stored = values.get(List.of(table.table().name(), column.hash(), period));
          String right = compute(column, period, this::revision);
          if (!right.equals(stored)) {
            assertThat(stored)
                .as("%s.%s on %s", table.table().name(), column.name(), period)
                .isNotNull();
            assertThat(settled(stored).replaceAll(ignored, ""))
                .as("%s.%s on %s", table.table().name(), column.name(), period)
                .isEqualTo(settled(right).replaceAll(ignored, ""));
          }
        }
      }
    }
  }

  /**
   * A dropped day has to count with the last rows that the log shows it to have got. Any other
   * change may have come too late for a run.
   */
  private String settled(String value) {
    return Stream.of(value.split(" "))
        .map(
            day ->
                !day.isEmpty() && dropped.contains(LocalDate.parse(day.substring(0, 10)))
                    ? day.substring(0, 10) + (lacksRows(day) ? "-short" : "")
                    : day)
        .collect(joining(" "));
  }

  private boolean lacksRows(String day) {
    String[] parts = day.split("[#/]", -1);
    return logged
        && Integer.parseInt(parts[1]) < lastWrites.getOrDefault(LocalDate.parse(parts[0]), 0);
  }

  private void store(ComputeStep step, BiFunction<State, DaySet, String> states) {
    for (DaySet period : periods(step.table(), step.days())) {
      for (TableDesign.Column column : step.columns()) {
        Optional<LeafStates> leafStates =
            column.statesByLeaf().stream().filter(LeafStates::stored).findFirst();
        String value =
            leafStates
                .map(known -> states.apply(known.parts().get(0), known.reach().reads(period)))
                .orElseGet(() -> compute(column, period, this::read));
        values.put(List.of(step.table().name(), column.hash(), period), value);
      }
    }
  }

  private void storeStates(Plan plan, StateWork work) {
    Ledger ledger = plan.states();
    Map<String, Ledger.Column> columns = new TreeMap<>();
    for (State state : plan.design().states()) {
      work.daysOf(state)
          .intersect(written)
          .days()
          .forEach(day -> values.put(List.of(state.hash(), day), read(day)));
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

  private String compute(
      TableDesign.Column column, DaySet period, Function<LocalDate, String> source) {
    DaySet read = DaySet.union(column.inputs().stream().map(input -> input.reach().reads(period)));
    return read.intersect(written).days().map(source).collect(joining());
  }

  /** Returns what a scan of the source finds now. */
  private String read(LocalDate day) {
    return dropped.contains(day) ? "" : revision(day);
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
