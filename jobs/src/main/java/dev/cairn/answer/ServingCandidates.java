package dev.cairn.answer;

import dev.cairn.error.UserError;
import dev.cairn.freshness.PreviousTables;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.StoredTable;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The materializations that answers may come from, each looked at once and only when needed. Safe
 * for threads.
 */
public final class ServingCandidates {
  private final Graph graph;
  private final Function<MaterializationNode, FreshCoverage> look;
  private final Lazy<List<MaterializationNode>> targets;
  private final Memo<String, Inspected> stocks = new Memo<>();
  private final Memo<Origin, Boolean> guarded;
  private final Memo<String, Boolean> expiries;

  /** {@code failed} says that it is built, or was, and that looking at it went wrong. */
  private record Inspected(Optional<FreshCoverage> coverage, String why, boolean failed) {
    static Inspected unusable(String why) {
      return new Inspected(Optional.empty(), why, /* failed= */ false);
    }

    static Inspected failure(String why) {
      return new Inspected(Optional.empty(), why, /* failed= */ true);
    }
  }

  public ServingCandidates(Graph graph, Function<MaterializationNode, FreshCoverage> look) {
    this.graph = graph;
    this.look = look;
    this.targets = new Lazy<>(graph::materializations);
    this.guarded = new Memo<>();
    this.expiries = new Memo<>();
  }

  private ServingCandidates(
      ServingCandidates other,
      Function<MaterializationNode, FreshCoverage> look,
      Lazy<List<MaterializationNode>> targets) {
    this.graph = other.graph;
    this.look = look;
    this.targets = targets;
    this.guarded = other.guarded;
    this.expiries = other.expiries;
  }

  /** Returns the same materializations as their mirrors may hold them. */
  ServingCandidates mirrored() {
    return new ServingCandidates(this, look.andThen(FreshCoverage::mirrored), targets);
  }

  static ServingCandidates only(Graph graph, FreshCoverage coverage, MaterializationNode target) {
    ServingCandidates all = new ServingCandidates(graph, unused -> coverage);
    return new ServingCandidates(all, all.look, new Lazy<>(() -> List.of(target)));
  }

  /** Returns those whose definitions hold. A mistake in one is for its own runs to report. */
  public List<MaterializationNode> targets() {
    return targets.get().stream().filter(this::isInZone).toList();
  }

  /**
   * Returns those whose days begin in another zone than the query's, and which so cannot serve it.
   */
  List<MaterializationNode> inOtherZones() {
    return targets.get().stream().filter(target -> !isInZone(target)).toList();
  }

  ZoneId zone() {
    return graph.warehouse().zone();
  }

  private boolean isInZone(MaterializationNode target) {
    return target.zone().equals(zone());
  }

  /**
   * Returns what a materialization holds, or throws {@link TableRejected} if that cannot be known.
   */
  public FreshCoverage coverage(MaterializationNode target) {
    return find(target).orElseThrow(() -> new TableRejected(looked(target).why()));
  }

  Optional<FreshCoverage> find(MaterializationNode target) {
    return looked(target).coverage();
  }

  /** Returns what went wrong in looking at a materialization that is built, if anything did. */
  Optional<String> failure(MaterializationNode target) {
    return Optional.of(looked(target)).filter(Inspected::failed).map(Inspected::why);
  }

  /** Returns whether a ledger knows of days that have expired. This looks at no source. */
  boolean hasSeenExpiry(MaterializationNode target) {
    return expiries.get(target.name(), () -> ledgerHasLostDays(target));
  }

  private static boolean ledgerHasLostDays(MaterializationNode target) {
    try {
      NodeStorage nodeStorage = target.nodeStorage();
      return nodeStorage
          .open(nodeStorage.wide())
          .flatMap(StoredTable::ledger)
          .or(nodeStorage::copyOfLedger)
          .stream()
          .flatMap(ledger -> ledger.inputs().values().stream())
          .anyMatch(seen -> !seen.lost().isEmpty());
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      return false;
    }
  }

  /** Returns whether a source shows different rows to different users, which a table would not. */
  public boolean isGuarded(Source source) {
    return guarded.get(
        source.origin(),
        () ->
            graph.warehouse().catalog().hasPolicies()
                && isGuarded(graph.views().namedBy(source, word -> true)));
  }

  /** Returns whether any of these tables, or any that they are made from, has such a policy. */
  public boolean isGuarded(List<TableName> tables) {
    return tables.stream()
        .anyMatch(
            table ->
                graph.warehouse().catalog().isGuarded(table)
                    || graph
                        .producer(table)
                        .filter(node -> isGuarded(graph.inputs(node)))
                        .isPresent());
  }

  private Inspected looked(MaterializationNode target) {
    return stocks.get(target.name(), () -> lookAt(target));
  }

  private Inspected lookAt(MaterializationNode target) {
    TableName wide = target.nodeStorage().wide();
    if (graph.warehouse().catalog().find(wide).isEmpty()
        && target.nodeStorage().ledgerOfLostTable(wide).isEmpty()) {
      return PreviousTables.of(graph, target).stream()
          .findFirst()
          .map(old -> Inspected.failure("it is not built, and " + old))
          .orElseGet(() -> Inspected.unusable("it is not built"));
    }

    try {
      Optional<Source> opaque =
          target.design().trackedInputs().stream()
              .filter(tracked -> tracked.join().isEmpty() && tracked.source().retention().isEmpty())
              .map(TrackedInput::source)
              .filter(source -> source.origin() instanceof Origin.Jdbc)
              .findFirst();
      return opaque
          .map(
              source ->
                  Inspected.unusable("source '%s' cannot be inspected".formatted(source.name())))
          .orElseGet(() -> new Inspected(Optional.of(look.apply(target)), "", /* failed= */ false));
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      return Inspected.failure("it cannot be proved fresh. " + e.getMessage());
    }
  }
}
