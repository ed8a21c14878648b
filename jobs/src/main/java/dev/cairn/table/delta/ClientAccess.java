package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.catalyst.Trees;
import dev.cairn.platform.Capabilities;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Reaches a table's files through the client that Delta made when Spark looked its name up, which
 * has the credentials that the catalog gave for this table. Cairn replays the log, and Delta's own
 * reader gives the rows. None of this is public API.
 */
record ClientAccess(Session session, FileLog log, ResolvedTable resolved) implements FileAccess {
  private static final Set<String> TEXTS_OF_A_VECTOR = Set.of("storageType", "pathOrInlineDv");

  /** Returns whether Cairn may call on Delta's client. Databricks has another one. */
  static boolean isAllowed(Session session) {
    Capabilities capabilities = session.capabilities();
    return session.settings().tuned()
        && capabilities.sparkInternals()
        && !capabilities.managedCommits();
  }

  /** Returns nothing unless the log's folder shows just the version that Spark sees. */
  static Optional<FileAccess> of(Session session, ResolvedTable table) {
    return Fallback.attemptOptional(
        () -> open(session, table).map(log -> new ClientAccess(session, log, table)));
  }

  private static Optional<FileLog> open(Session session, ResolvedTable table) {
    Object client = Trees.call(table.snapshot(), "deltaLog");
    Storage storage =
        session.storage().with(() -> session.whileActive(() -> hadoopOf(client, session)));
    Optional<FileLog> log =
        FileLog.open(storage, (Path) Trees.call(client, "dataPath"))
            .filter(found -> found.latest() == table.version() && !found.needsCatalog())
            .filter(found -> found.metadata().id().equals(table.id()));
    log.ifPresent(FileLog::requireWhole);
    return log;
  }

  private static Configuration hadoopOf(Object client, Session session) {
    Configuration hadoop = (Configuration) Trees.call(client, "newDeltaHadoopConf");
    LogStores.copy(session.storage().hadoop(), hadoop);
    return hadoop;
  }

  @Override
  public boolean canRead() {
    return true;
  }

  @Override
  public Dataset<Row> read(List<DataFile> files) {
    if (!resolved.features().contains("deletionVectors")
        && files.stream().anyMatch(file -> file.deletions().isPresent())) {
      // Delta would take the deleted rows for live ones.
      throw new IllegalStateException("The table has dropped its deletion vectors");
    }
    List<Object> adds = files.stream().map(file -> Transaction.action("add", add(file))).toList();
    Object rows =
        session.whileActive(
            () ->
                Trees.call(
                    client(),
                    "createDataFrame",
                    resolved.snapshot(),
                    adds,
                    false,
                    scala.Option.empty()));
    return ((Dataset<?>) rows).toDF();
  }

  @Override
  public TableChange.Sides difference(FileChanges changes) {
    return new TableChange.Sides(read(changes.removed()), read(changes.added()));
  }

  /** A file whose deletion vector has changed is read whole, on both sides. */
  @Override
  public TableChange.Size size(FileChanges changes) {
    return changes.all().stream()
        .map(file -> new TableChange.Size(file.size(), file.estimatedRows()))
        .reduce(TableChange.Size.NONE, TableChange.Size::plus);
  }

  @Override
  public boolean isPlain(List<DataFile> files) {
    return true;
  }

  @Override
  public Object client() {
    return Trees.call(resolved.snapshot(), "deltaLog");
  }

  private JsonNode add(DataFile file) {
    ObjectNode add =
        Json.object()
            .put("path", file.path())
            .put("size", file.size())
            .put("modificationTime", file.modified())
            .put("dataChange", false);
    ObjectNode partition = add.putObject("partitionValues");
    log.metadata().columns().stream()
        .filter(column -> log.metadata().partitionColumns().contains(column.name()))
        .forEach(
            column -> partition.put(column.physical(), file.partition().get(column.physical())));
    file.deletions().ifPresent(vector -> add.set("deletionVector", withNumbers(vector)));
    return add;
  }

  /** The numbers of a deletion vector come from a checkpoint as text. */
  private static JsonNode withNumbers(JsonNode vector) {
    ObjectNode typed = Json.object();
    for (Map.Entry<String, JsonNode> field : vector.properties()) {
      if (TEXTS_OF_A_VECTOR.contains(field.getKey()) || field.getValue().isNull()) {
        typed.set(field.getKey(), field.getValue());
      } else {
        typed.put(field.getKey(), field.getValue().asLong());
      }
    }
    return typed;
  }
}
