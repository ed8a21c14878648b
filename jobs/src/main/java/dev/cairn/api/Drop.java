package dev.cairn.api;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.model.Materialization;
import dev.cairn.model.TableName;
import dev.cairn.refresh.Dropper;
import dev.cairn.refresh.Progress;
import dev.cairn.refresh.Publisher;
import dev.cairn.store.DestinationRecord;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.text.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Drops the tables and mirrors of some nodes, also once their definitions are gone. */
final class Drop {
  private Drop() {}

  /** Returns what was dropped, by the name that was asked for. */
  static Map<String, List<String>> run(Graph graph, Selection selection, Progress progress) {
    Map<String, NodeStorage> nodeStorages = new LinkedHashMap<>();
    selection
        .names(graph)
        .forEach(name -> nodeStorages.put(name, nodeStorage(graph, name, selection)));
    if (selection.output().isEmpty()) {
      Dropper.requireUnread(graph, nodeStorages.values());
    }
    Map<String, List<String>> dropped = new LinkedHashMap<>();
    nodeStorages.forEach(
        (name, nodeStorage) -> dropped.put(name, drop(graph, name, nodeStorage, progress)));
    return dropped;
  }

  private static List<String> drop(
      Graph graph, String name, NodeStorage nodeStorage, Progress progress) {
    List<String> dropped = new ArrayList<>();
    Dropper.drop(nodeStorage, RunId.next(), progress)
        .forEach(table -> dropped.add(table.toString()));
    dropped.addAll(new Publisher(graph.store(), RunId.next(), progress).drop(nodeStorage));
    if (dropped.isEmpty()
        && graph.names().stream()
            .noneMatch(nodeStorage.owner().materialization()::equalsIgnoreCase)) {
      throw new UserError(
          ErrorCode.UNKNOWN_NAME,
          "There is no materialization '%s' and no table %s.%s"
              .formatted(name, nodeStorage.wide(), Spelling.hint(name, graph.names())));
    }
    DestinationRecord destinations = graph.store().destinations(name);
    if (graph.warehouse().settings().sandbox().isEmpty()
        && destinations.recall().filter(nodeStorage.wide()::equals).isPresent()) {
      destinations.forget();
    }
    return dropped;
  }

  /** It resolves no metric, so a materialization whose metrics are gone can still be dropped. */
  private static NodeStorage nodeStorage(Graph graph, String name, Selection selection) {
    List<String> schema = graph.warehouse().settings().schema();
    Optional<TableName> output = selection.output().map(table -> table.orIn(schema));
    Optional<Materialization> written =
        graph.project().materializations().stream()
            .filter(one -> one.name().equalsIgnoreCase(name))
            .findFirst();
    if (written.isPresent()) {
      return graph.ownTables(
          name,
          output.orElse(written.get().table(schema)),
          written.get().options().renamedFrom().filter(unused -> output.isEmpty()));
    }
    // A view whose file is gone goes by the whole name of its table.
    Optional<TableName> view =
        graph
            .view(name)
            .map(graph.views()::nameOf)
            .or(() -> TableName.parse(name).filter(table -> table.parts().size() > 1));
    DestinationRecord destinations = graph.store().destinations(name);
    return view.map(
            table -> graph.ownTables(table.toString(), output.orElse(table), Optional.empty()))
        .orElseGet(
            () ->
                graph.ownTables(
                    name,
                    output.or(destinations::recall).orElse(destinations.usual()),
                    Optional.empty()));
  }
}
