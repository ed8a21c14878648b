package dev.cairn.graph;

import dev.cairn.config.Settings;
import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.plan.Design;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.store.Label;
import dev.cairn.store.Site;
import dev.cairn.store.Store;
import java.util.List;
import java.util.Optional;

/** A materialization that a command was pointed at. */
public record Target(Design design, Site site) implements Node {
  /** {@code output} overrides the name that the definition gives the wide table. */
  public static Target of(
      Store store, ResolvedMaterialization definition, Optional<TableName> output) {
    Settings settings = store.warehouse().settings();
    TableName wide =
        output
            .or(definition::destination)
            .orElse(new TableName(List.of(definition.name())))
            .orIn(settings.schema());
    return new Target(
        Design.of(definition, wide, settings.zone()), store.site(definition.name(), wide));
  }

  @Override
  public String name() {
    return design.name();
  }

  @Override
  public Position position() {
    return design.definition().position();
  }

  public Optional<String> description() {
    return design.definition().description();
  }

  public TableOptions options() {
    return design.options();
  }

  public String kind() {
    return Outline.METRICS;
  }

  public boolean stored() {
    return true;
  }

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

  public Label label(TableDesign table, Ledger ledger) {
    ResolvedMaterialization definition = design.definition();
    String comment = Label.comment(definition.description(), definition.owners());
    return new Label(site.owner(), comment, table.configHash(), ledger);
  }

  public Label statesLabel(Ledger ledger) {
    return new Label(
        site.owner(),
        "Aggregate states of " + site.wide().table() + ", for Cairn's own use.",
        ledger.shape(),
        ledger);
  }
}
