package dev.cairn.store;

import dev.cairn.model.TableName;
import dev.cairn.platform.Memo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Records damage in tables that were opened by name. Only a read that fails shows that a file of
 * theirs is damaged, so the command that meets it writes a marker for later commands.
 */
public final class DamageMarkers {
  private final Map<TableName, StoredTable> opened = new ConcurrentHashMap<>();

  private final Set<String> blamed = ConcurrentHashMap.newKeySet();

  private final Memo<List<Object>, Optional<UnreadableRows>> searched = new Memo<>();

  DamageMarkers() {}

  /** Returns the damage in a version of a table, for which {@code search} is called once. */
  Optional<UnreadableRows> damageIn(StoredTable table, Supplier<Optional<UnreadableRows>> search) {
    return searched.get(List.of(table.name(), table.table().versionId()), search);
  }

  void add(StoredTable table) {
    opened.put(table.name(), table);
  }

  /** Marks and reports the table that has the file which a failure blames, if there is one. */
  public void markDamaged(Throwable failure) {
    UnreadableRows.fileIn(failure)
        .filter(blamed::add)
        .ifPresent(file -> opened.values().forEach(table -> markDamaged(table, file)));
  }

  private static void markDamaged(StoredTable table, String file) {
    try {
      table.integrity().suspect(file);
    } catch (Exception e) {
      // The failure that led here is the one to show, and a reader may not write the state.
      LoggerFactory.getLogger(DamageMarkers.class)
          .warn("Cannot mark {} as damaged", table.name(), e);
    }
  }
}
