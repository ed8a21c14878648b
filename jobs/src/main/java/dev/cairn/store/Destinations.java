package dev.cairn.store;

import dev.cairn.lake.Engine;
import dev.cairn.model.TableName;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * Remembers a materialization's {@code destination_table}, so that it can be dropped once its
 * definition is gone.
 */
public final class Destinations {
  private final Engine engine;
  private final TableName usual;

  public Destinations(Engine engine, String materialization) {
    this.engine = engine;
    this.usual = new TableName(List.of(materialization)).orIn(engine.settings().schema());
  }

  /** Returns the wide table's name if the definition gives none. */
  public TableName usual() {
    return usual;
  }

  public Optional<TableName> recall() {
    return engine.storage().read(file()).flatMap(text -> TableName.parse(text.strip()));
  }

  public void remember(TableName wide) {
    if (!recall().orElse(usual).equals(wide)) {
      engine.storage().replace(file(), wide.sql());
    }
  }

  public void forget() {
    engine.storage().delete(file());
  }

  private Path file() {
    return new Path(
        Site.stateFolder(engine, usual),
        "_destinations/" + Hashes.of(usual.table().toLowerCase(Locale.ROOT)));
  }
}
