package dev.cairn.store;

import dev.cairn.model.TableName;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Remembers a materialization's {@code destination_table}, so that it can be dropped once its
 * definition is gone.
 */
public final class DestinationRecord {
  private final Store store;
  private final TableName usual;

  DestinationRecord(Store store, String materialization) {
    this.store = store;
    this.usual =
        new TableName(List.of(materialization)).orIn(store.warehouse().settings().schema());
  }

  /** Returns the wide table's name if the definition gives none. */
  public TableName usual() {
    return usual;
  }

  public Optional<TableName> recall() {
    return file().read().flatMap(text -> TableName.parse(text.strip()));
  }

  public void remember(TableName wide) {
    if (!recall().orElse(usual).equals(wide)) {
      file().replace(wide.sql());
    }
  }

  public void forget() {
    file().delete();
  }

  private StatePath file() {
    return store
        .stateRoot(usual)
        .child("_destinations")
        .child(Hashes.of(usual.table().toLowerCase(Locale.ROOT)));
  }
}
