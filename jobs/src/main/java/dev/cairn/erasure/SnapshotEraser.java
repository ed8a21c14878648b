package dev.cairn.erasure;

import static dev.cairn.text.Sql.quote;

import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.source.SnapshotStore;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Erases keys from the snapshots of joined tables. A snapshot keeps its number of keys, so that it
 * can still be compared with its source.
 */
record SnapshotEraser(KeyColumns columns, Keys keys) {
  /** {@code erased} hears of each snapshot that had a key. */
  void erase(
      NodeStorage nodeStorage, Optional<Node> node, Lease lease, Consumer<Receipt.Item> erased) {
    Map<String, Search> joined = new HashMap<>();
    node.stream()
        .filter(MaterializationNode.class::isInstance)
        .flatMap(own -> ((MaterializationNode) own).design().trackedInputs().stream())
        .flatMap(tracked -> tracked.join().stream())
        .forEach(
            join ->
                join.keys()
                    .forEach(
                        key ->
                            joined.put(
                                SnapshotStore.columnOf(key),
                                columns.of(join.target(), key.right().expr()))));
    StatePath folder = nodeStorage.snapshotStore();
    StatePath draft = folder.child("erasing");
    draft.delete();
    for (StatePath snapshot :
        folder.list().stream().map(folder::child).filter(StatePath::isRows).toList()) {
      lease.check();
      Optional<Dataset<Row>> rows = snapshot.rows();
      if (rows.isEmpty()) {
        snapshot.delete();
        continue;
      }
      RowErasure erasure = ofSnapshot(rows.get().schema(), joined);
      Receipt.Item found = erasure.count("a snapshot of " + nodeStorage.wide(), rows.get());
      if (found.changed() > 0) {
        draft.write(erasure.apply(rows.get()));
        snapshot.write(draft.rows().orElseThrow());
        draft.delete();
        erased.accept(found);
      }
    }
  }

  private RowErasure ofSnapshot(StructType schema, Map<String, Search> joined) {
    RowErasure erasure = new RowErasure();
    for (StructField field : schema.fields()) {
      if (SnapshotStore.isKey(field.name())) {
        // A key that is replaced by mistake costs no more than a look for its facts.
        erasure.replace(
            field.name(),
            keys.match(
                quote(field.name()),
                field.dataType(),
                joined.getOrDefault(field.name(), Search.EXACT)),
            keys.replacement(quote(field.name()), field.dataType()));
      }
    }
    String named = erasure.touched();
    Stream.of(schema.fieldNames())
        .filter(SnapshotStore::isValue)
        .forEach(column -> erasure.replace(column, named, "NULL"));
    return erasure;
  }
}
