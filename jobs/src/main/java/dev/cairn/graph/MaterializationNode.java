package dev.cairn.graph;

import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.TableProperties;
import java.util.List;
import java.util.Optional;

/** A materialization in the graph, with its design and the place of its tables. */
public record MaterializationNode(MaterializationDesign design, NodeStorage nodeStorage)
    implements Node {

  @Override
  public String name() {
    return design.name();
  }

  @Override
  public Position position() {
    return design.definition().position();
  }

  @Override
  public Optional<String> description() {
    return design.definition().description();
  }

  @Override
  public TableOptions options() {
    return design.options();
  }

  @Override
  public String kind() {
    return GraphOutline.METRICS;
  }

  @Override
  public boolean stored() {
    return true;
  }

  @Override
  public Optional<String> dayColumn(TableName table) {
    return table(table).time().map(ResolvedQuery.TimeColumn::name);
  }

  /** Returns the design of one of its {@link #tables}. */
  public TableDesign table(TableName name) {
    return design.tables().stream()
        .filter(table -> table.name().sameAs(name))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public List<TableName> tables() {
    return design.tables().stream().map(TableDesign::name).toList();
  }

  public TableProperties label(TableDesign table, Ledger ledger) {
    ResolvedMaterialization definition = design.definition();
    String comment = TableProperties.comment(definition.description(), definition.owners());
    return new TableProperties(nodeStorage.owner(), comment, table.configHash(), ledger)
        .withColumns(definition.comments());
  }

  public TableProperties statesLabel(Ledger ledger) {
    return new TableProperties(
        nodeStorage.owner(),
        "Aggregate states of " + nodeStorage.wide().table() + ", for Cairn's own use.",
        ledger.shape(),
        ledger);
  }
}
