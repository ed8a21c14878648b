package dev.cairn.publish;

import dev.cairn.model.BigQueryName;
import dev.cairn.model.Mirror;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.store.Store;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The mirrors that were made of one owner's tables, in a file beside those. It lets a run find a
 * mirror whose definition is gone without asking every database.
 */
final class MirrorRegistry {
  private final StatePath file;

  /**
   * One mirror.
   *
   * @param address for BigQuery, the full name there; for the fast cache, {@code embedded} or
   *     {@code server}
   * @param table the mirrored table, as SQL
   */
  record Entry(Mirror.Location location, String address, String table, String environment) {
    Entry {
      boolean addressed =
          location != Mirror.Location.BIGQUERY || BigQueryName.parse(address).isPresent();
      if (!addressed || TableName.parse(table).isEmpty()) {
        throw new IllegalArgumentException("No mirror: " + table + " at " + address);
      }
    }

    TableName name() {
      return TableName.parse(table).orElseThrow();
    }

    String describe() {
      return location + " " + (location == Mirror.Location.BIGQUERY ? address : name());
    }
  }

  record Content(int cairn, List<Entry> mirrors) {}

  MirrorRegistry(Store store, TableName home) {
    this.file =
        store.stateRoot(home).child(home.table().toLowerCase(Locale.ROOT)).child("mirrors.json");
  }

  /** A damaged registry lists nothing, and gets back the mirrors that are still wanted. */
  List<Entry> entries() {
    return file.read(Content.class).map(Content::mirrors).orElse(List.of());
  }

  boolean isDamaged() {
    return file.read(Content.class).isEmpty() && file.read().isPresent();
  }

  void clear() {
    write(List.of());
  }

  void add(Entry entry) {
    List<Entry> entries = entries();
    if (!entries.contains(entry)) {
      write(Stream.concat(entries.stream(), Stream.of(entry)).toList());
    }
  }

  void remove(Entry entry) {
    write(entries().stream().filter(other -> !other.equals(entry)).toList());
  }

  private void write(List<Entry> entries) {
    if (entries.isEmpty()) {
      file.delete();
    } else {
      file.replace(new Content(MirrorVersion.FORMAT, entries));
    }
  }
}
