package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.catalyst.Trees;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.types.StructType;

/**
 * A transaction of Delta's own, which writes the new files, checks for conflicts and commits. It
 * runs no Spark job over the log, since Cairn names the files to remove. That class is not public
 * API, so a caller has to be ready for a {@link LinkageError}.
 */
final class Transaction {
  /** Features under which a write has to do more than swap files. */
  private static final Pattern SPECIAL =
      Pattern.compile("(?i)delta\\.(enable|columnMapping|universalFormat|appendOnly).*");

  private final OptimisticTransaction delta;
  private final List<Object> actions = new ArrayList<>();

  private Transaction(OptimisticTransaction delta) {
    this.delta = delta;
  }

  /**
   * Starts one that removes some files, and makes {@code spark} the thread's active session.
   * Returns nothing if the table has moved on from the log's version, or needs more of a write.
   */
  static Optional<Transaction> removing(
      SparkSession spark, FileAccess access, List<DataFile> removed) {
    FileLog log = access.log();
    if (!isPlain(log.metadata())
        || removed.stream().anyMatch(file -> file.deletions().isPresent())) {
      return Optional.empty();
    }
    SparkSession.setActiveSession(spark);
    OptimisticTransaction delta =
        ((DeltaLog) access.client()).startTransaction(scala.Option.empty(), scala.Option.empty());
    List<JsonNode> adds =
        removed.isEmpty()
            ? List.of()
            : log.adds(removed.stream().map(DataFile::path).collect(Collectors.toSet()));
    if (adds.size() != removed.size()
        || delta.readVersion() != log.latest()
        || !delta.metadata().id().equals(log.metadata().id())) {
      return Optional.empty();
    }
    Transaction transaction = new Transaction(delta);
    adds.forEach(add -> transaction.actions.add(Trees.call(action("add", add), "remove")));
    return Optional.of(transaction);
  }

  /** Returns Delta's own object for one line of a commit. */
  static Object action(String kind, JsonNode content) {
    return Action.fromJson(Json.write(Json.object().set(kind, content)));
  }

  /** Makes any commit of rows that lands before this one a conflict. */
  void readWholeTable() {
    delta.readWholeTable();
  }

  /** Commits a fencing token too, and makes a rival's a conflict. */
  void fence(long token) {
    // Asking for the last token would note the read too, but takes Spark jobs.
    Trees.call(Trees.call(delta, "readTxn"), "$plus$eq", DeltaEditor.APPLICATION);
    actions.add(
        0,
        action(
            "txn",
            Json.object()
                .put("appId", DeltaEditor.APPLICATION)
                .put("version", token)
                .put("lastUpdated", System.currentTimeMillis())));
  }

  void setSchema(StructType schema) {
    ObjectNode metadata =
        (ObjectNode) Json.read(delta.metadata().json(), JsonNode.class).path("metaData");
    Trees.call(
        delta,
        "updateMetadata",
        action("metaData", metadata.put("schemaString", schema.json())),
        false);
  }

  /**
   * Writes the files of some rows, and returns the step that commits.
   *
   * @param condition names the replaced rows in the history. Without one this is an append
   */
  Runnable prepare(
      Optional<Dataset<Row>> rows, Optional<String> condition, Optional<String> metadata) {
    // Later releases of Delta add optional arguments at the end.
    Object[] arguments =
        new Object[DeltaOperations.Write.class.getConstructors()[0].getParameterCount()];
    Arrays.fill(arguments, scala.Option.empty());
    arguments[0] = condition.isPresent() ? SaveMode.Overwrite : SaveMode.Append;
    arguments[2] = scala.Option.apply(condition.orElse(null));
    arguments[3] = scala.Option.apply(metadata.orElse(null));
    DeltaOperations.Operation operation = Trees.make(DeltaOperations.Write.class, arguments);
    rows.ifPresent(
        given -> actions.addAll(Trees.list(Trees.call(delta, "writeFiles", given), Object.class)));
    return () -> Trees.call(delta, "commit", actions, operation);
  }

  private static boolean isPlain(TableMetadata metadata) {
    return metadata.columns().stream().allMatch(column -> column.textRules().isEmpty())
        && metadata.properties().entrySet().stream()
            .noneMatch(
                property ->
                    SPECIAL.matcher(property.getKey()).matches()
                        && !property.getValue().matches("(?i)false|none"));
  }
}
