package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The state of a schema that has no folder, in the table {@code cairn_state}. Each text is a row in
 * a partition of its own, so that only writers of the same text conflict.
 */
final class StateTable {
  /** The text of a path whose rows are in a table. */
  private static final String HAS_ROWS = "rows";

  private final Warehouse warehouse;
  private final SystemTable table;
  private volatile boolean exists;

  StateTable(Warehouse warehouse, TableName sibling) {
    this.warehouse = warehouse;
    this.table = new SystemTable(warehouse, sibling.sibling("cairn_state"), "state");
  }

  SystemTable table() {
    return table;
  }

  StatePath root() {
    return new Entry("");
  }

  private boolean exists() {
    exists = exists || table.open().isPresent();
    return exists;
  }

  private List<Row> select(String columns, String condition) {
    return exists()
        ? warehouse
            .session()
            .runUncancellable(
                "SELECT %s FROM %s WHERE %s".formatted(columns, table.sql(), condition))
        : List.of();
  }

  private void write(String statement) {
    if (!exists()) {
      table.create("PARTITIONED BY (id)", "SELECT '' AS id, '' AS path, '' AS text LIMIT 0");
    }
    warehouse.session().runUncancellable(statement);
  }

  private static String id(String path) {
    return literal(Hashes.of(path));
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
      return select("path", below()).stream()
          .map(row -> row.getString(0).substring(path.length() + 1).split("/", -1)[0])
          .distinct()
          .toList();
    }

    @Override
    public Optional<String> read() {
      return select("text", "id = " + id(path)).stream().map(row -> row.getString(0)).findFirst();
    }

    @Override
    public void replace(String text) {
      StateTable.this.write(
          "INSERT INTO %s REPLACE WHERE id = %s %s".formatted(table.sql(), id(path), row(text)));
    }

    /** Of two merges that read the same partition, the table rejects the later. */
    @Override
    public boolean create(String text) {
      try {
        StateTable.this.write(
            "MERGE INTO %s t USING (%s) s ON t.id = %s WHEN NOT MATCHED THEN INSERT *"
                .formatted(table.sql(), row(text), id(path)));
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
      return rowsOf(path).open().map(VersionedTable::rows);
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
      List<Row> found =
          select("path, text = " + literal(HAS_ROWS), "id = " + id(path) + " OR " + below());
      found.stream()
          .filter(row -> row.getBoolean(1))
          .map(row -> rowsOf(row.getString(0)))
          .filter(SystemTable::exists)
          .forEach(rows -> warehouse.catalog().drop(rows.name()));
      if (!found.isEmpty()) {
        warehouse
            .session()
            .runUncancellable(
                "DELETE FROM %s WHERE id IN (%s)"
                    .formatted(
                        table.sql(),
                        found.stream().map(row -> id(row.getString(0))).collect(joining(", "))));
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

    private String below() {
      return "startswith(path, " + literal(path + "/") + ")";
    }

    private String row(String text) {
      return "SELECT %s AS id, %s AS path, %s AS text"
          .formatted(id(path), literal(path), literal(text));
    }
  }
}
