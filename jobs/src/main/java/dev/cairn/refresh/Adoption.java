package dev.cairn.refresh;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.AdoptedLedgers;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Planner;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.resolve.SourceUse;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.Sources;
import dev.cairn.store.Lease;
import dev.cairn.store.PartitionKey;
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
  private final AdoptionEvidence evidence;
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
    this.evidence = new AdoptionEvidence(sources, assessment);
    this.adopted =
        new AdoptedLedgers(design, assessment.inspector(), assessment.inspector()::rewrittenDays);
  }

  /** Returns a sentence about what was compared, unless there was nothing to adopt. */
  Optional<String> run(Lease lease) {
    if (!assessment.exists(design.wide().name())) {
      return Optional.empty();
    }
    if (!assessment.repairs().isEmpty()) {
      throw evidence.refusal("its tables have lost or damaged files. Restore those first.");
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
    if (compared.isEmpty() || evidence.storedRows(plan.wide(), compared).isEmpty()) {
      throw evidence.refusal(
          "it has no fresh day with rows that can still be computed%s, so nothing shows that they mean the same."
              .formatted(affordable.equals(DaySet.ALL) ? "" : " within cairn.max-scan"));
    }
    plan.tables().stream()
        .filter(table -> ledgers.containsKey(table.table().name()))
        .forEach(
            table -> {
              DaySet days = comparable(plan, table, affordable);
              List<String> metrics = AdoptionEvidence.storedMetrics(table);
              if (!days.isEmpty() && !metrics.isEmpty()) {
                evidence.requireEqual(
                    table,
                    metrics,
                    days,
                    sources
                        .session()
                        .sql(table.table().query().only(Set.copyOf(metrics)).sql(days, sources)));
              }
            });
    states
        .flatMap(
            stored ->
                new StatesAdoption(evidence, adopted, request.accepted())
                    .ledger(plan, stored, affordable))
        .ifPresent(ledger -> ledgers.put(design.statesTable(), ledger));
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
      throw evidence.refusal(
          "%s is stored by other dimensions: %s. Keep their names, and change only their exprs."
              .formatted(table.name(), String.join(", ", new TreeSet<>(dimensions))));
    }
    if (!stored.shape().equals(table.shape())
        && !stored.columns().keySet().equals(Set.copyOf(table.metrics()))) {
      throw evidence.refusal(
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
                evidence
                    .bytesOf(plan, facts)
                    .forEach((day, size) -> bytes.merge(day, size, Long::sum)));
    long left = maxScan;
    for (Map.Entry<LocalDate, Long> day : bytes.entrySet()) {
      left -= plan.wide().ledger().held().contains(day.getKey()) ? day.getValue() : 0;
      if (left < 0) {
        return DaySet.from(day.getKey().plusDays(1));
      }
    }
    return DaySet.ALL;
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
}
