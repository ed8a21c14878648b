package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.SystemTable;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Session;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Hashes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The texts in the table {@code cairn_state}, by their paths. Each is a row in a partition of its
 * own, so that only writers of the same text conflict. Reads and writes go on after a request is
 * cancelled, as releasing a lock has to.
 */
final class StateTexts {
  private static final String PARTITION = "id";
  private static final Pattern PARTITION_FOLDER = Pattern.compile("/id=(\\w+)/[^/]+$");

  private final Session session;
  private final SystemTable table;
  private final Map<String, Texts> known = new ConcurrentHashMap<>();
  private final Queue<Change> waiting = new ConcurrentLinkedQueue<>();
  private final Object reading = new Object();
  private volatile boolean exists;

  /** The texts of one node by their paths, as they were at a version of the table or later. */
  private record Texts(String tableId, Version version, Map<String, String> byPath) {}

  /** The new texts of some paths. An empty one deletes its row. */
  private record Change(Map<String, Optional<String>> texts, CompletableFuture<Boolean> done) {}

  StateTexts(SystemTable table) {
    this.session = table.warehouse().session();
    this.table = table;
  }

  /**
   * Returns the texts at a path and below it. Where the table's version is known without a job, one
   * read serves a whole node until that version changes.
   */
  Map<String, String> at(String path) {
    if (!session.capabilities().sparkInternals()) {
      return select(path);
    }
    Map<String, String> found =
        new HashMap<>(session.uncancellable(() -> ofNode(path.split("/", -1)[0])));
    found.keySet().removeIf(other -> !other.equals(path) && !other.startsWith(path + "/"));
    return found;
  }

  void replace(String path, String text) {
    change(Map.of(path, Optional.of(text)));
  }

  void delete(Set<String> paths) {
    change(paths.stream().collect(Collectors.toMap(path -> path, path -> Optional.empty())));
  }

  /** Writes a text unless its path has one. Of two rivals, the table rejects the later. */
  void create(String path, String text) {
    String id = Hashes.of(path);
    Predicate<VersionedTable> isFree =
        now ->
            now.listing()
                .filter(
                    files ->
                        files.list().stream().noneMatch(file -> file.partition().containsValue(id)))
                .isPresent();
    write(
        isFree,
        Map.of(path, Optional.of(text)),
        "MERGE INTO %s t USING (SELECT * FROM VALUES %s AS v(id, path, text)) s ON t.id = %s WHEN NOT MATCHED THEN INSERT *"
            .formatted(table.sql(), row(path, text), id(path)));
  }

  private boolean exists() {
    exists = exists || table.open().isPresent();
    return exists;
  }

  private Map<String, String> ofNode(String node) {
    Optional<VersionedTable> now = table.open();
    if (now.isEmpty()) {
      return Map.of();
    }
    synchronized (reading) {
      Texts texts = known.get(node);
      if (texts == null
          || !texts.tableId().equals(now.get().metadata().id())
          || now.get().version().isAfter(texts.version())) {
        Map<String, String> byPath =
            now.get().textRows("path", node).map(StateTexts::byPath).orElseGet(() -> select(node));
        texts = new Texts(now.get().metadata().id(), now.get().version(), byPath);
        known.put(node, texts);
      }
      return texts.byPath();
    }
  }

  private static Map<String, String> byPath(List<Map<String, String>> rows) {
    Map<String, String> texts = new HashMap<>();
    rows.forEach(
        row -> texts.put(requireNonNull(row.get("path")), requireNonNull(row.get("text"))));
    return texts;
  }

  private Map<String, String> select(String path) {
    Map<String, String> texts = new HashMap<>();
    try {
      if (exists()) {
        session
            .forFewRows()
            .runUncancellable(
                "SELECT path, text FROM %s WHERE id = %s OR startswith(path, %s)"
                    .formatted(table.sql(), id(path), literal(path + "/")))
            .forEach(row -> texts.put(row.getString(0), row.getString(1)));
      }
    } catch (Exception e) {
      UnreadableRows.fileIn(e).ifPresent(file -> refuseDamaged(file, e));
      throw e;
    }
    return texts;
  }

  /** Deleting a whole partition reads none of its files. */
  private void refuseDamaged(String file, Exception failure) {
    Matcher partition = PARTITION_FOLDER.matcher(file);
    if (partition.find()) {
      throw new UserError(
          ErrorCode.DAMAGED_FILE,
          "The file %s of %s is missing or cannot be read. Restore it or, while no run is going on, give its text up, which is then made again: DELETE FROM %s WHERE id = %s"
              .formatted(file, table.name(), table.sql(), literal(partition.group(1))),
          failure);
    }
  }

  /** Those that threads ask for during one commit share the next. */
  private void change(Map<String, Optional<String>> texts) {
    Change own = new Change(texts, new CompletableFuture<>());
    waiting.add(own);
    synchronized (waiting) {
      List<Change> due = Stream.generate(waiting::poll).takeWhile(Objects::nonNull).toList();
      Map<String, Optional<String>> all = new LinkedHashMap<>();
      due.forEach(one -> all.putAll(one.texts()));
      try {
        if (!all.isEmpty()) {
          String ids =
              all.keySet().stream().map(StateTexts::id).collect(joining(", ", "id IN (", ")"));
          write(
              now -> true,
              all,
              query(all)
                  .map(
                      rows ->
                          "INSERT INTO %s REPLACE WHERE %s %s".formatted(table.sql(), ids, rows))
                  .orElse("DELETE FROM %s WHERE %s".formatted(table.sql(), ids)));
        }
        due.forEach(one -> one.done().complete(true));
      } finally {
        due.forEach(one -> one.done().complete(false));
      }
    }
    // The commit that failed may have been defeated by another's text.
    if (!own.done().join()) {
      change(texts);
    }
  }

  /**
   * Commits some texts on top of a version that is {@code fit}, which spares the Spark jobs over
   * the table's log. If there is none, or a rival commits first, a statement does the same.
   */
  private void write(
      Predicate<VersionedTable> fit, Map<String, Optional<String>> texts, String statement) {
    Session few = session.forFewRows();
    if (!session.uncancellable(this::exists)) {
      table.create("PARTITIONED BY (id)", "SELECT '' AS id, '' AS path, '' AS text LIMIT 0");
    }
    Set<String> ids = texts.keySet().stream().map(Hashes::of).collect(Collectors.toSet());
    boolean committed =
        session.capabilities().sparkInternals()
            && session.uncancellable(
                () ->
                    table
                        .open()
                        .filter(now -> now.listing().isPresent())
                        .filter(fit)
                        .map(
                            now ->
                                now.edit()
                                    .tryReplacePartitions(
                                        PARTITION, ids, query(texts).map(few::sql)))
                        .orElse(false));
    if (!committed) {
      few.runUncancellable(statement);
    }
  }

  private static Optional<String> query(Map<String, Optional<String>> texts) {
    List<String> rows = new ArrayList<>();
    texts.forEach((path, text) -> text.ifPresent(present -> rows.add(row(path, present))));
    return rows.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "SELECT /*+ COALESCE(1) */ * FROM VALUES %s AS v(id, path, text)"
                .formatted(String.join(", ", rows)));
  }

  private static String row(String path, String text) {
    return "(%s, %s, %s)".formatted(id(path), literal(path), literal(text));
  }

  private static String id(String path) {
    return literal(Hashes.of(path));
  }
}
