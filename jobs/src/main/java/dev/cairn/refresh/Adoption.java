package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.compute.BatchComputation;
import dev.cairn.compute.CountedRows;
import dev.cairn.compute.DimensionLookups;
import dev.cairn.compute.RowComparison;
import dev.cairn.compute.SharedScans;
import dev.cairn.compute.StateMatcher;
import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.AdoptedLedgers;
import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.LeafStates;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Planner;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.State;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceUse;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.RecordedCommit;
import dev.cairn.store.StoredTable;
import dev.cairn.store.TableProperties;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Takes a materialization's changed definitions for the ones that its tables were built from, once
 * they give the stored rows on the days that can still be computed. No row is written.
 */
final class Adoption {
  private final Sources sources;
  private final MaterializationNode target;
  private final MaterializationDesign design;
  private final PlanRequest request;
  private final long maxScan;
  private final MaterializationAssessment assessment;
  private final AdoptedLedgers adopted;
  private final Map<TableName, Ledger> ledgers = new LinkedHashMap<>();

  Adoption(
      Graph graph, Sources sources, MaterializationNode target, PlanRequest request, long maxScan) {
    this.sources = sources;
    this.target = target;
    this.design = target.design();
    this.request = request;
    this.maxScan = maxScan;
    this.assessment =
        (MaterializationAssessment)
            Assessment.of(
                graph,
                sources,
                target,
                NodeRequest.of(request),
                SnapshotStore::writable,
                UnaryOperator.identity());
    this.adopted =
        new AdoptedLedgers(design, assessment.inspector(), assessment.inspector()::rewrittenDays);
  }

  /** Returns a sentence about what was compared, unless there was nothing to adopt. */
  Optional<String> run(Lease lease) {
    if (!assessment.exists(design.wide().name())) {
      return Optional.empty();
    }
    if (!assessment.repairs().isEmpty()) {
      throw refusal("its tables have lost or damaged files. Restore those first.");
    }
    for (TableDesign table : design.tables()) {
      assessment
          .ledger(table.name())
          .ifPresent(
              stored ->
                  ledgers.put(
                      table.name(), adopted.of(requireSameDimensions(table, stored), stored)));
    }
    Optional<Ledger> states = assessment.ledger(design.statesTable());
    states.ifPresent(
        stored -> ledgers.put(design.statesTable(), adopted.ofStates(stored, Map.of())));
    Plan plan = plan();
    if (!adopted.hasDoubts()
        && ledgers.entrySet().stream()
            .allMatch(
                table -> assessment.ledger(table.getKey()).equals(Optional.of(table.getValue())))) {
      return Optional.empty();
    }
    Refusal.throwIfAny(
        plan.refusals().stream()
            .filter(refusal -> refusal.code() != ErrorCode.WOULD_LOSE_HISTORY)
            .toList());
    DaySet affordable = affordable(plan);
    DaySet compared = comparable(plan, plan.wide(), affordable);
    if (compared.isEmpty() || storedRows(plan.wide(), compared).isEmpty()) {
      throw refusal(
          "it has no fresh day with rows that can still be computed%s, so nothing shows that they mean the same."
              .formatted(affordable.equals(DaySet.ALL) ? "" : " within cairn.max-scan"));
    }
    plan.tables().stream()
        .filter(table -> ledgers.containsKey(table.table().name()))
        .forEach(
            table -> {
              DaySet days = comparable(plan, table, affordable);
              List<String> metrics = storedMetrics(table);
              if (!days.isEmpty() && !metrics.isEmpty()) {
                requireEqual(
                    table,
                    metrics,
                    days,
                    sources
                        .session()
                        .sql(table.table().query().only(Set.copyOf(metrics)).sql(days, sources)));
              }
            });
    states.ifPresent(stored -> adoptStates(plan, stored, affordable));
    commit(plan(), lease);
    return Optional.of(
        "%s: the new definition gives the stored rows on %s%s, and is adopted."
            .formatted(
                design.wide().name(),
                compared.hasUntimed() ? "all days" : compared,
                affordable.equals(DaySet.ALL) ? "" : ", as many days as cairn.max-scan allows"));
  }

  private Plan plan() {
    return Planner.plan(
        design,
        PlanRequest.everything(request.today()),
        name -> Optional.ofNullable(ledgers.get(name)),
        adopted.inspector(),
        assessment.periods());
  }

  /** Where rows depend on all the metrics, a table cannot gain or lose one and stay the same. */
  private TableDesign requireSameDimensions(TableDesign table, Ledger stored) {
    TableMetadata metadata = assessment.table(table.name()).orElseThrow().metadata();
    Set<String> dimensions =
        metadata.columnNames().stream()
            .filter(
                name -> !stored.columns().containsKey(name) && !PartitionKey.isKey(metadata, name))
            .collect(Collectors.toSet());
    if (!dimensions.equals(Set.copyOf(table.query().dimensions()))) {
      throw refusal(
          "%s is stored by other dimensions: %s. Keep their names, and change only their exprs."
              .formatted(table.name(), String.join(", ", new TreeSet<>(dimensions))));
    }
    if (!stored.shape().equals(table.shape())
        && !stored.columns().keySet().equals(Set.copyOf(table.metrics()))) {
      throw refusal(
          "%s has other metrics. Adopt the change first, and add or remove metrics afterwards."
              .formatted(table.name()));
    }
    return table;
  }

  /** Returns the latest days that can be read within the limit. */
  private DaySet affordable(Plan plan) {
    NavigableMap<LocalDate, Long> bytes = new TreeMap<>(Comparator.reverseOrder());
    design.inputs().stream()
        .map(SourceUse::facts)
        .distinct()
        .forEach(
            facts ->
                bytesOf(plan, facts).forEach((day, size) -> bytes.merge(day, size, Long::sum)));
    long left = maxScan;
    for (Map.Entry<LocalDate, Long> day : bytes.entrySet()) {
      left -= plan.wide().ledger().held().contains(day.getKey()) ? day.getValue() : 0;
      if (left < 0) {
        return DaySet.from(day.getKey().plusDays(1));
      }
    }
    return DaySet.ALL;
  }

  private NavigableMap<LocalDate, Long> bytesOf(Plan plan, Facts facts) {
    DaySet withRows = plan.factDays().getOrDefault(facts.hash(), DaySet.NONE);
    return withRows.isEmpty() ? new TreeMap<>() : sources.bytes(facts, withRows);
  }

  /** Returns the periods of a table that should equal what the sources give now. */
  private DaySet comparable(Plan plan, TablePlan table, DaySet affordable) {
    Ledger ledger = table.ledger();
    DaySet unreadable = plan.expired().plus(request.accepted());
    DaySet reading =
        DaySet.union(
            table.table().columns().stream()
                .flatMap(column -> column.inputs().stream())
                .map(input -> input.reach().affects(unreadable)));
    DaySet differing =
        DaySet.union(
            Stream.concat(
                Stream.of(
                    reading,
                    affordable.complement(),
                    ledger.stale().within(ledger.covered()).days(),
                    table.step().kept().days()),
                ledger.columns().values().stream().map(Ledger.Column::absent)));
    DaySet days = ledger.covered().minus(table.table().widen(differing));
    return table.table().time().isPresent() || days.equals(ledger.held()) ? days : DaySet.NONE;
  }

  private static List<String> storedMetrics(TablePlan table) {
    return table.table().columns().stream()
        .filter(column -> table.ledger().nameOf(column.hash()).isPresent())
        .map(TableDesign.Column::name)
        .toList();
  }

  private Dataset<Row> storedRows(TablePlan table, DaySet days) {
    Dataset<Row> rows =
        assessment
            .table(table.table().name())
            .orElseThrow()
            .files()
            .selectExpr(table.storedColumns());
    return RecordedCommit.Contents.of(table.table(), days).on(rows, days);
  }

  /** A row that only other metrics have is no difference. */
  private void requireEqual(
      TablePlan table, List<String> metrics, DaySet days, Dataset<Row> rebuilt) {
    List<String> dimensions = table.table().query().dimensions();
    Dataset<Row> differing =
        RowComparison.differences(dimensions, metrics, storedRows(table, days), rebuilt)
            .where(
                metrics.size() == table.ledger().columns().size()
                    ? "TRUE"
                    : "size(%s) > 0".formatted(RowComparison.METRICS));
    List<String> examples = RowComparison.examples(dimensions, differing, design.zone());
    if (!examples.isEmpty()) {
      throw refusal(
          "they give other rows than %s has, in %s:\n  %s\nIf the sources have changed on those days since the last run, add --force with them as the range, and they are computed again."
              .formatted(
                  table.table().name(),
                  String.join(", ", differingMetrics(differing, metrics)),
                  String.join("\n  ", examples)));
    }
  }

  private static List<String> differingMetrics(Dataset<Row> differing, List<String> all) {
    List<String> named =
        differing
            .selectExpr("explode(%s)".formatted(RowComparison.METRICS))
            .distinct()
            .collectAsList()
            .stream()
            .map(row -> row.getString(0))
            .sorted()
            .toList();
    return named.isEmpty() ? all : named;
  }

  private void adoptStates(Plan plan, Ledger stored, DaySet affordable) {
    StoredTable table = assessment.table(design.statesTable()).orElseThrow();
    Set<String> hashes = design.states().stream().map(State::hash).collect(Collectors.toSet());
    List<String> offered =
        table.metadata().columnNames().stream()
            .filter(
                name ->
                    Optional.ofNullable(stored.columns().get(name))
                        .filter(column -> !hashes.contains(column.hash()))
                        .isPresent())
            .toList();
    Map<State, String> wanted = new LinkedHashMap<>();
    design.states().stream()
        .filter(state -> stored.nameOf(state.hash()).isEmpty())
        .forEach(state -> wanted.put(state, "s" + state.hash()));
    if (offered.isEmpty() || wanted.isEmpty()) {
      return;
    }
    DaySet irreplaceable = plan.expired().plus(design.keeping(plan.wide().ledger().stale()).days());
    DaySet days =
        stored
            .held()
            .intersect(affordable)
            .intersect(plan.sourceDays())
            .minus(
                DaySet.union(
                    Stream.concat(
                        Stream.of(
                            irreplaceable,
                            request.accepted(),
                            stored.stale().days(),
                            plan.wide().ledger().stale().days(),
                            plan.wide().ledger().covered().complement()),
                        stored.columns().values().stream().map(Ledger.Column::absent))));
    try (BatchCache cache = new BatchCache(sources.warehouse())) {
      StateMatcher.Match match = new StateMatcher.Match(Map.of(), /* certain= */ true);
      if (!days.isEmpty()) {
        BatchComputation computation =
            compute(plan, cache, List.of(), new StateWork(days, Map.of()), stored);
        computation.run(() -> {});
        match =
            new StateMatcher(design.wide().query().attributes())
                .match(
                    computation.states().replaced(wanted).orElseThrow().rows(),
                    wanted,
                    table
                        .files()
                        .where(TimeSql.within(quote(MaterializationDesign.STATE_DAY), days)),
                    offered);
      }
      Ledger ledger = adopted.ofStates(stored, match.columns());
      ledgers.put(design.statesTable(), ledger);
      if (irreplaceable.overlaps(stored.held())) {
        requireStatesKept(
            plan, ledger, match, irreplaceable, cache, match.columns().size() < offered.size());
      }
    }
  }

  /**
   * The states of frozen days cannot be made again, so each has to be found, and be the right one.
   */
  private void requireStatesKept(
      Plan plan,
      Ledger states,
      StateMatcher.Match match,
      DaySet frozen,
      BatchCache cache,
      boolean someLeft) {
    TablePlan wide = plan.wide();
    List<String> metrics = storedMetrics(wide);
    List<TableDesign.Column> merged =
        wide.table().columns().stream()
            .filter(
                column ->
                    metrics.contains(column.name())
                        && column.formula().isPresent()
                        && column.statesByLeaf().stream().allMatch(LeafStates::stored))
            .toList();
    List<TableDesign.Column> whole =
        merged.stream()
            .filter(
                column ->
                    column.statesByLeaf().stream()
                        .flatMap(leaf -> leaf.storedStates().stream())
                        .allMatch(state -> states.nameOf(state.hash()).isPresent()))
            .toList();
    if (someLeft && whole.size() < merged.size()) {
      throw refusal(
          "they give the same values of %s from other states than are stored, so the states of frozen days would be lost."
              .formatted(
                  merged.stream()
                      .filter(column -> !whole.contains(column))
                      .map(TableDesign.Column::name)
                      .collect(joining(", "))));
    }
    DaySet unsound =
        DaySet.union(
            Stream.of(states, wide.ledger())
                .flatMap(
                    ledger ->
                        Stream.concat(
                            Stream.of(
                                design.due(ledger.stale()).days(), ledger.covered().complement()),
                            ledger.columns().values().stream().map(Ledger.Column::absent))));
    List<TableDesign.Column> daily =
        whole.stream()
            .filter(
                column ->
                    column.statesByLeaf().stream().allMatch(leaf -> leaf.leaf().window().isEmpty()))
            .toList();
    DaySet days = wide.table().narrow(wide.table().widen(frozen).minus(unsound));
    if (!match.certain() && !days.isEmpty() && !daily.isEmpty()) {
      CountedRows rows =
          requireNonNull(
              compute(
                      plan,
                      cache,
                      List.of(new ComputeStep(wide.table(), daily, days)),
                      new StateWork(DaySet.NONE, Map.of()),
                      states)
                  .run(() -> {})
                  .get(wide.table().name()));
      requireEqual(wide, daily.stream().map(TableDesign.Column::name).toList(), days, rows.rows());
    }
  }

  private BatchComputation compute(
      Plan plan, BatchCache cache, List<ComputeStep> steps, StateWork work, Ledger states) {
    return new BatchComputation(
        new BatchComputation.Resources(
            sources,
            cache,
            new SharedScans(sources, new DimensionLookups(sources), cache),
            facts -> bytesOf(plan, facts),
            (table, days) -> assessment.table(table.name()).orElseThrow().files()),
        design,
        steps,
        work,
        states,
        days ->
            assessment
                .table(design.statesTable())
                .orElseThrow()
                .rowsOn(MaterializationDesign.STATE_DAY, days),
        List.of());
  }

  /**
   * The wide table comes last, so that a run which is cut short is refused again, and can be
   * repeated.
   */
  private void commit(Plan plan, Lease lease) {
    StaleDays forced =
        StaleDays.of(
            Reason.FORCED,
            "",
            request.accepted().minus(plan.expired()).minus(plan.closed().days()));
    List<TableProperties> labels = new ArrayList<>();
    List<TableName> names = new ArrayList<>();
    for (TablePlan table : plan.tables()) {
      names.add(0, table.table().name());
      labels.add(0, target.label(table.table(), table.ledger().marking(forced)));
    }
    names.add(0, design.statesTable());
    labels.add(0, target.statesLabel(plan.states().marking(forced)));
    for (int i = 0; i < names.size(); i++) {
      Optional<StoredTable> stored = assessment.table(names.get(i));
      if (stored.isPresent()) {
        target.nodeStorage().writer(names.get(i), stored, lease).relabel(labels.get(i));
      }
    }
  }

  private UserError refusal(String why) {
    return new UserError(
        ErrorCode.NOT_ADOPTED,
        "The definitions of '%s' are not adopted, and nothing was changed: %s"
            .formatted(target.name(), why));
  }
}
