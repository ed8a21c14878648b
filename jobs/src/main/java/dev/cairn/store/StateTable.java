package dev.cairn.store;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The state of a schema that has no folder, in the table {@code cairn_state}. Rows, such as a
 * snapshot, have a table of their own.
 */
final class StateTable {
  /** The text of a path whose rows are in a table. */
  private static final String HAS_ROWS = "rows";

  private final Warehouse warehouse;
  private final SystemTable table;
  private final StateTexts texts;

  StateTable(Warehouse warehouse, TableName sibling) {
    this.warehouse = warehouse;
    this.table = new SystemTable(warehouse, sibling.sibling("cairn_state"), "state");
    this.texts = new StateTexts(table);
  }

  SystemTable table() {
    return table;
  }

  StatePath root() {
    return new Entry("");
  }

  private SystemTable rowsOf(String path) {
    return new SystemTable(
        warehouse, table.name().sibling("cairn_state_" + Hashes.of(path)), "snapshot");
  }

  private final class Entry implements StatePath {
    private final String path;

    Entry(String path) {
      this.path = path;
    }

    @Override
    public StatePath child(String name) {
      return new Entry(path.isEmpty() ? name : path + "/" + name);
    }

    @Override
    public List<String> list() {
      return texts.at(path).keySet().stream()
          .filter(other -> !other.equals(path))
          .map(other -> other.substring(path.length() + 1).split("/", -1)[0])
          .distinct()
          .toList();
    }

    @Override
    public Optional<String> read() {
      return Optional.ofNullable(texts.at(path).get(path));
    }

    @Override
    public void replace(String text) {
      texts.replace(path, text);
    }

    @Override
    public boolean create(String text) {
      try {
        texts.create(path, text);
      } catch (Exception e) {
        if (read().isEmpty()) {
          throw e;
        }
      }
      return read().equals(Optional.of(text));
    }

    @Override
    public boolean isRows() {
      return read().filter(HAS_ROWS::equals).isPresent();
    }

    @Override
    public boolean hasRows() {
      return rowsOf(path).exists();
    }

    @Override
    public Optional<Dataset<Row>> rows() {
      return rowsOf(path).open().map(found -> found.scan(file -> true));
    }

    /** The row comes first, so that a crash leaves no table that nothing points to. */
    @Override
    public void write(Dataset<Row> rows) {
      replace(HAS_ROWS);
      if (hasRows()) {
        warehouse.catalog().drop(rowsOf(path).name());
      }
      rowsOf(path).create("", "SELECT * FROM " + warehouse.session().view(rows));
    }

    @Override
    public void delete() {
      Map<String, String> found = texts.at(path);
      found.entrySet().stream()
          .filter(text -> text.getValue().equals(HAS_ROWS))
          .map(text -> rowsOf(text.getKey()))
          .filter(SystemTable::exists)
          .forEach(rows -> warehouse.catalog().drop(rows.name()));
      if (!found.isEmpty()) {
        texts.delete(found.keySet());
      }
    }

    @Override
    public Optional<Path> file() {
      return Optional.empty();
    }

    @Override
    public void report(DamagedFile damage) {
      warehouse.damage().add(damage);
    }

    @Override
    public String toString() {
      return "'%s' in %s".formatted(path, table.name());
    }
  }
}
