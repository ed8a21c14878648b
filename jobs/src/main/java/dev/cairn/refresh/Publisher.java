package dev.cairn.refresh;

import dev.cairn.freshness.Assessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.model.BigQueryName;
import dev.cairn.model.Mirror;
import dev.cairn.model.TableName;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.publish.Mirrors;
import dev.cairn.publish.Publication;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.Store;
import dev.cairn.store.StoredTable;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Keeps the mirrors of materializations and views in step with their tables. */
public final class Publisher {
  private final Store store;
  private final RunId run;
  private final Progress progress;
  private final Set<String> worked = new HashSet<>();

  public Publisher(Store store, RunId run, Progress progress) {
    this.store = store;
    this.run = run;
    this.progress = progress;
  }

  /**
   * Syncs the mirrors of the nodes that succeeded, and returns the outcomes with a mirror's failure
   * as their own. Where all are current, it takes no lock and starts no Spark.
   */
  public List<Outcome> publish(List<Outcome> outcomes) {
    return outcomes.stream()
        .map(
            outcome ->
                outcome.failure().isPresent() || store.warehouse().settings().sandbox().isPresent()
                    ? outcome
                    : publish(outcome))
        .toList();
  }

  /** Returns the names of the nodes that had a mirror to write or to remove. */
  public Set<String> worked() {
    return Set.copyOf(worked);
  }

  /** Returns whether a run would have a mirror to write or to remove, even with no other work. */
  public static boolean isBehind(Store store, Assessment planned) {
    return store.warehouse().settings().sandbox().isEmpty()
        && mirrors(store, planned.node()).behind(wanted(store, planned));
  }

  private static Mirrors mirrors(Store store, Node node) {
    return new Mirrors(store.in(node.zone()), node.name(), node.nodeStorage().wide());
  }

  private static List<? extends Publication> wanted(Store store, Assessment planned) {
    return planned.node() instanceof MaterializationNode target
        ? wanted(store, target)
        : ViewMirrors.of(store, planned);
  }

  private Outcome publish(Outcome outcome) {
    try {
      sync(outcome.planned().orElseThrow());
      return outcome;
    } catch (RuntimeException e) {
      return new Outcome(
          outcome.node(),
          outcome.planned(),
          outcome.rows(),
          outcome.bytesRead(),
          outcome.notes(),
          outcome.moved(),
          Optional.of(e));
    }
  }

  private void sync(Assessment planned) {
    Node target = planned.node();
    NodeStorage nodeStorage = target.nodeStorage();
    Mirrors mirrors = mirrors(store, target);
    List<? extends Publication> wanted = wanted(store, planned);
    List<RuntimeException> failures = new ArrayList<>(mirrors.refusals(wanted));
    // Another environment may find the tables fresh, but their mirrors are not its to write.
    if (mirrors.behind(wanted) && nodeStorage.environmentRefusal(nodeStorage.tables()).isEmpty()) {
      try (Lease lease = nodeStorage.lock().acquire(run, progress::line)) {
        progress.phase(target.name() + ": writing mirrors", 1, 1);
        worked.add(target.name());
        Mirrors.Result result = mirrors.sync(wanted(store, planned), lease::check);
        result.lines().forEach(progress::line);
        failures.addAll(0, result.failures());
      }
    }
    Mirrors.Result.throwAll(failures);
  }

  /**
   * Brings a node's mirrors up to date, and has their databases let go of the rows that are gone.
   */
  public Mirrors.Result purge(Assessment planned) {
    try (Lease lease = planned.node().nodeStorage().lock().acquire(run, progress::line)) {
      return mirrors(store, planned.node()).purge(wanted(store, planned), lease::check);
    }
  }

  /** Removes a materialization's mirrors, and returns their names. */
  public List<String> drop(NodeStorage nodeStorage) {
    Mirrors mirrors = new Mirrors(store, nodeStorage.owner().materialization(), nodeStorage.wide());
    if (!mirrors.exist()) {
      return List.of();
    }
    nodeStorage.requireEnvironment();
    try (Lease lease = nodeStorage.lock().acquire(run, progress::line)) {
      Mirrors.Result result = mirrors.drop(lease::check);
      result.throwIfFailed();
      return result.dropped();
    }
  }

  private static List<Publication.Table> wanted(Store store, MaterializationNode target) {
    MaterializationDesign design = target.design();
    TableName usual = design.definition().table(store.warehouse().settings().schema());
    List<Publication.Table> wanted = new ArrayList<>();
    for (Mirror listed : design.definition().mirrors()) {
      Mirror mirror =
          usual.equals(design.wide().name()) ? listed : beside(listed, design.wide().name());
      for (TableDesign table : design.tables()) {
        if (table.name().equals(design.wide().name()) || mirror.lists(table.query().dimensions())) {
          target
              .nodeStorage()
              .open(table.name())
              .ifPresent(stored -> wanted.add(publication(mirror, design, table, stored)));
        }
      }
    }
    return wanted;
  }

  /** {@code --output-table} renames a mirror too, so that a trial does not replace the real one. */
  static Mirror beside(Mirror mirror, TableName output) {
    return new Mirror(
        mirror.location(),
        mirror
            .table()
            .flatMap(BigQueryName::parse)
            .map(name -> name.sibling(output.table()).toString()),
        mirror.rollups(),
        mirror.position());
  }

  /** Without {@code partition_by} a mirror is partitioned by its time, by which it is replaced. */
  private static Publication.Table publication(
      Mirror mirror, MaterializationDesign design, TableDesign table, StoredTable stored) {
    Optional<String> time = table.time().map(ResolvedQuery.TimeColumn::name);
    Optional<Publication.Partitioning> partitioning =
        table.layout().partitionBy().stream()
            .findFirst()
            .or(() -> time)
            .map(column -> new Publication.Partitioning.By(column, grainOf(column, table)));
    return new Publication.Table(
        mirror,
        stored,
        time,
        table.query().dimensions(),
        partitioning,
        table.layout().clusterBy(),
        design.options().ttl(),
        Publication.Strategy.DELETE_INSERT,
        table.configHash());
  }

  private static Grain grainOf(String column, TableDesign table) {
    return table.query().times().stream()
        .filter(time -> time.name().equals(column))
        .map(ResolvedQuery.TimeColumn::grain)
        .filter(Grain.DAY::finerThan)
        .findFirst()
        .orElse(Grain.DAY);
  }
}
