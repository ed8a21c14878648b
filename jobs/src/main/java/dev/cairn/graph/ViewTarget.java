package dev.cairn.graph;

import dev.cairn.model.Position;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.model.View;
import dev.cairn.plan.Ledger;
import dev.cairn.store.Label;
import dev.cairn.store.Site;
import java.util.List;
import java.util.Optional;

/** A SQL view that a command was pointed at. */
public record ViewTarget(View view, Site site) implements Node {
  @Override
  public String name() {
    return site.owner().materialization();
  }

  @Override
  public Position position() {
    return view.position();
  }

  public Optional<String> description() {
    return view.description();
  }

  public TableOptions options() {
    return view.options();
  }

  public String kind() {
    return view.kind().label();
  }

  public boolean stored() {
    return view.stored();
  }

  public Optional<String> dayColumn(TableName table) {
    return view.incrementalKey();
  }

  @Override
  public List<TableName> tables() {
    return List.of(site.wide());
  }

  public String comment() {
    return Label.comment(view.description(), view.owners());
  }

  public Label label(Ledger ledger) {
    return new Label(site.owner(), comment(), ledger.shape(), ledger);
  }
}
