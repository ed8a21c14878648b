package dev.cairn.graph;

import dev.cairn.model.ColumnComment;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.model.View;
import dev.cairn.plan.Ledger;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.TableProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A SQL view in the graph, with the place of its table. */
public record ViewNode(View view, NodeStorage nodeStorage) implements Node {
  @Override
  public String name() {
    return nodeStorage.owner().materialization();
  }

  @Override
  public Position position() {
    return view.position();
  }

  @Override
  public Optional<String> description() {
    return view.description();
  }

  @Override
  public TableOptions options() {
    return view.options();
  }

  @Override
  public String kind() {
    return view.kind().label();
  }

  @Override
  public boolean stored() {
    return view.stored();
  }

  @Override
  public Optional<String> dayColumn(TableName table) {
    return view.incrementalKey();
  }

  @Override
  public List<TableName> tables() {
    return List.of(nodeStorage.wide());
  }

  public String comment() {
    return TableProperties.comment(view.description(), view.owners());
  }

  public TableProperties label(Ledger ledger) {
    Map<String, ColumnComment> columns = new HashMap<>();
    view.columnDescriptions()
        .forEach(
            (name, text) ->
                columns.put(name, new ColumnComment(Optional.of(text), /* additive= */ true)));
    return new TableProperties(nodeStorage.owner(), comment(), ledger.shape(), ledger)
        .withColumns(columns);
  }
}
