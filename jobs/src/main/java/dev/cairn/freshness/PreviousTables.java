package dev.cairn.freshness;

import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.model.TableName;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.DestinationRecord;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.Owner;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the tables that a materialization has left behind under another name or destination, with
 * days that it cannot build again.
 */
public final class PreviousTables {
  private PreviousTables() {}

  /** Returns sentences on each, with the way out, for a materialization that is not built. */
  public static List<String> of(Graph graph, MaterializationNode target) {
    TableName wide = target.nodeStorage().wide();
    List<TableName> named =
        graph.project().materializations().stream()
            .map(one -> one.table(graph.warehouse().settings().schema()))
            .flatMap(table -> Stream.of(table, graph.locate(table)))
            .toList();
    return Stream.concat(
            graph.warehouse().catalog().siblings(wide).stream(), earlier(graph.store(), target))
        .distinct()
        .filter(table -> !table.sameAs(wide) && named.stream().noneMatch(table::sameAs))
        .flatMap(table -> describe(graph.store(), target, table).stream())
        .toList();
  }

  /** Returns the other places where a materialization of this name may have been. */
  private static Stream<TableName> earlier(Store store, MaterializationNode target) {
    DestinationRecord destinations = store.destinations(target.name());
    try {
      return Stream.concat(Stream.of(destinations.usual()), destinations.recall().stream());
    } catch (UserError e) {
      // The usual schema need not be in reach of a materialization that is stored elsewhere.
      RequestContext.checkNotCancelled();
      return Stream.empty();
    }
  }

  private static Optional<String> describe(
      Store store, MaterializationNode target, TableName table) {
    NodeStorage nodeStorage = store.nodeStorage(target.name(), table);
    DaySet days =
        nodeStorage
            .copyOfLedger()
            .map(ledger -> target.design().onlyIn(ledger, store.warehouse().today()))
            .orElse(DaySet.NONE);
    return (days.isEmpty() ? Optional.<Owner>empty() : nodeStorage.actualOwner())
        .filter(owner -> owner.environment().equals(nodeStorage.owner().environment()))
        .map(Owner::materialization)
        // A view goes by the whole name of its table.
        .filter(name -> !name.contains("."))
        .map(
            name ->
                ("%s, which no definition names any more, holds expired or closed days or kept dimension values of the same facts (%s)."
                        + " %s would start without them. Give it renamed_from: %s, with --adopt if its definition has changed too, or define that table again, or accept the loss with materialize --allow-loss.")
                    .formatted(table, days, target.nodeStorage().wide(), name));
  }
}
