package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.TableName;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Hashes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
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
  private final Map<String, Texts> known = new ConcurrentHashMap<>();
  private final Queue<Replacement> waiting = new ConcurrentLinkedQueue<>();
  private final Object reading = new Object();
  private volatile boolean exists;

  /** The texts of one node by their paths, as they were at a version of the table or later. */
  private record Texts(String tableId, Version version, Map<String, String> byPath) {}

  private record Replacement(String path, String text, CompletableFuture<Boolean> done) {}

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

  private Map<String, String> select(String path) {
    Map<String, String> texts = new HashMap<>();
    if (exists()) {
      warehouse
          .session()
          .forFewRows()
          .runUncancellable(
              "SELECT path, text FROM %s WHERE id = %s OR startswith(path, %s)"
                  .formatted(table.sql(), id(path), literal(path + "/")))
          .forEach(row -> texts.put(row.getString(0), row.getString(1)));
    }
    return texts;
  }

  /**
   * Returns the texts at a path and below it. Where the table's version is known without a job, one
   * query serves a whole node until that version changes.
   */
  private Map<String, String> textsAt(String path) {
    String node = path.split("/", -1)[0];
    if (!warehouse.session().capabilities().sparkInternals()) {
      return select(path);
    }
    Optional<VersionedTable> now = RequestContext.uncancellable(table::open);
    if (now.isEmpty()) {
      return Map.of();
    }
    Texts texts;
    synchronized (reading) {
      texts = known.get(node);
      if (texts == null
          || !texts.tableId().equals(now.get().metadata().id())
          || now.get().version().isAfter(texts.version())) {
        texts = new Texts(now.get().metadata().id(), now.get().version(), select(node));
        known.put(node, texts);
      }
    }
    Map<String, String> found = new HashMap<>(texts.byPath());
    found.keySet().removeIf(other -> !other.equals(path) && !other.startsWith(path + "/"));
    return found;
  }

  /** Those that threads ask for during one commit share the next. */
  private void replace(String path, String text) {
    Replacement own = new Replacement(path, text, new CompletableFuture<>());
    waiting.add(own);
    synchronized (waiting) {
      List<Replacement> due = Stream.generate(waiting::poll).takeWhile(Objects::nonNull).toList();
      Map<String, String> rows = new LinkedHashMap<>();
      due.forEach(one -> rows.put(id(one.path()), row(one.path(), one.text())));
      try {
        if (!rows.isEmpty()) {
          write(
              "INSERT INTO %s REPLACE WHERE id IN (%s) SELECT /*+ COALESCE(1) */ * FROM VALUES %s"
                  .formatted(
                      table.sql(),
                      String.join(", ", rows.keySet()),
                      String.join(", ", rows.values())));
        }
        due.forEach(one -> one.done().complete(true));
      } finally {
        due.forEach(one -> one.done().complete(false));
      }
    }
    // The commit that failed may have been defeated by another's text.
    if (!own.done().join()) {
      replace(path, text);
    }
  }

  private static String row(String path, String text) {
    return "(%s, %s, %s)".formatted(id(path), literal(path), literal(text));
  }

  private void write(String statement) {
    if (!exists()) {
      table.create("PARTITIONED BY (id)", "SELECT '' AS id, '' AS path, '' AS text LIMIT 0");
    }
    warehouse.session().forFewRows().runUncancellable(statement);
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
      return textsAt(path).keySet().stream()
          .filter(other -> !other.equals(path))
          .map(other -> other.substring(path.length() + 1).split("/", -1)[0])
          .distinct()
          .toList();
    }

    @Override
    public Optional<String> read() {
      return Optional.ofNullable(textsAt(path).get(path));
    }

    @Override
    public void replace(String text) {
      StateTable.this.replace(path, text);
    }

    /** Of two merges that read the same partition, the table rejects the later. */
    @Override
    public boolean create(String text) {
      try {
        StateTable.this.write(
            "MERGE INTO %s t USING (SELECT * FROM VALUES %s AS v(id, path, text)) s ON t.id = %s WHEN NOT MATCHED THEN INSERT *"
                .formatted(table.sql(), row(path, text), id(path)));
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
      Map<String, String> found = textsAt(path);
      found.entrySet().stream()
          .filter(text -> text.getValue().equals(HAS_ROWS))
          .map(text -> rowsOf(text.getKey()))
          .filter(SystemTable::exists)
          .forEach(rows -> warehouse.catalog().drop(rows.name()));
      if (!found.isEmpty()) {
        warehouse
            .session()
            .forFewRows()
            .runUncancellable(
                "DELETE FROM %s WHERE id IN (%s)"
                    .formatted(
                        table.sql(),
                        found.keySet().stream().map(StateTable::id).collect(joining(", "))));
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
