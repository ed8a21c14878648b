package dev.cairn.answer;

import dev.cairn.error.UserError;
import dev.cairn.freshness.Predecessors;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Target;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.Watch;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.Site;
import dev.cairn.store.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The materializations that answers may come from, each looked at once and only when needed. Safe
 * for threads.
 */
public final class Shelves {
  private final Graph graph;
  private final Function<Target, Stock> look;
  private final Lazy<List<Target>> targets;
  private final Memo<String, Looked> stocks = new Memo<>();
  private final Memo<Origin, Boolean> guarded;
  private final Memo<String, Boolean> expiries;

  /** {@code failed} says that it is built, or was, and that looking at it went wrong. */
  private record Looked(Optional<Stock> stock, String why, boolean failed) {
    static Looked unusable(String why) {
      return new Looked(Optional.empty(), why, /* failed= */ false);
    }

    static Looked failure(String why) {
      return new Looked(Optional.empty(), why, /* failed= */ true);
    }
  }

  public Shelves(Graph graph, Function<Target, Stock> look) {
    this.graph = graph;
    this.look = look;
    this.targets = new Lazy<>(this::resolve);
    this.guarded = new Memo<>();
    this.expiries = new Memo<>();
  }

  private Shelves(Shelves other, Function<Target, Stock> look) {
    this.graph = other.graph;
    this.look = look;
    this.targets = other.targets;
    this.guarded = other.guarded;
    this.expiries = other.expiries;
  }

  /** Returns the same materializations as their mirrors may hold them. */
  Shelves mirrored() {
    return new Shelves(this, look.andThen(Stock::mirrored));
  }

  /** Returns those whose definitions hold. A mistake in one is for its own runs to report. */
  public List<Target> targets() {
    return targets.get();
  }

  /** Returns what a materialization holds, or throws {@link Unproved} if that cannot be known. */
  public Stock stock(Target target) {
    return find(target).orElseThrow(() -> new Unproved(looked(target).why()));
  }

  Optional<Stock> find(Target target) {
    return looked(target).stock();
  }

  /** Returns what went wrong in looking at a materialization that is built, if anything did. */
  Optional<String> failure(Target target) {
    return Optional.of(looked(target)).filter(Looked::failed).map(Looked::why);
  }

  /** Returns whether a ledger knows of days that have expired. This looks at no source. */
  boolean hasSeenExpiry(Target target) {
    return expiries.get(target.name(), () -> ledgerHasLostDays(target));
  }

  private static boolean ledgerHasLostDays(Target target) {
    try {
      Site site = target.site();
      return site.open(site.wide()).flatMap(StoredTable::ledger).or(site::copyOfLedger).stream()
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

  private Looked looked(Target target) {
    return stocks.get(target.name(), () -> lookAt(target));
  }

  private Looked lookAt(Target target) {
    TableName wide = target.site().wide();
    if (graph.warehouse().catalog().find(wide).isEmpty()
        && target.site().ledgerOfLostTable(wide).isEmpty()) {
      return Predecessors.of(graph, target).stream()
          .findFirst()
          .map(old -> Looked.failure("it is not built, and " + old))
          .orElseGet(() -> Looked.unusable("it is not built"));
    }

    try {
      Optional<Source> opaque =
          target.design().watches().stream()
              .filter(watch -> watch.join().isEmpty() && watch.source().retention().isEmpty())
              .map(Watch::source)
              .filter(source -> source.origin() instanceof Origin.Jdbc)
              .findFirst();
      return opaque
          .map(
              source -> Looked.unusable("source '%s' cannot be inspected".formatted(source.name())))
          .orElseGet(() -> new Looked(Optional.of(look.apply(target)), "", /* failed= */ false));
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      return Looked.failure("it cannot be proved fresh. " + e.getMessage());
    }
  }

  private List<Target> resolve() {
    List<Target> found = new ArrayList<>();
    for (String name : graph.resolver().materializationNames()) {
      try {
        found.add((Target) graph.node(name, Optional.empty()));
      } catch (UserError e) {
        RequestContext.checkNotCancelled();
      }
    }
    return found;
  }
}
