package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.catalyst.Trees;
import dev.cairn.platform.DeclaredText;
import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Replaces or appends rows in one Spark job, where Delta runs up to seven to find the files and the
 * last token. Delta's transaction still writes the new files, checks for conflicts and commits.
 * That class is not public API, so the caller has to be ready for a {@link LinkageError} from
 * {@link #prepare}.
 */
final class FileReplacement {
  /** Features under which a write has to do more than swap files. */
  private static final Pattern SPECIAL =
      Pattern.compile("(?i)delta\\.(enable|columnMapping|universalFormat|appendOnly).*");

  private static final int COMMITS_SEARCHED = 10;

  private final Session session;
  private final FileLog log;
  private final CommitTag tag;

  FileReplacement(Session session, FileLog log, CommitTag tag) {
    this.session = session;
    this.log = log;
    this.tag = tag;
  }

  /**
   * Writes the new files, and returns the step that commits them. Returns nothing if Delta should
   * do it all.
   *
   * @param condition for the rows to replace, which are all in the {@code candidate} files. Without
   *     one, the rows are appended
   */
  Optional<Runnable> prepare(
      Dataset<Row> rows, Optional<String> condition, Predicate<DataFile> candidate) {
    List<DataFile> removed = log.files(log.latest()).stream().filter(candidate).toList();
    Optional<StructType> schema = schemaFor(rows);
    if (!isPlain()
        || schema.isEmpty()
        || !holdsNewestToken()
        || removed.stream().anyMatch(file -> file.deletions().isPresent())) {
      return Optional.empty();
    }
    Optional<Dataset<Row>> old = DirectScan.of(session, log, removed);
    SparkSession spark = session.spark();
    SparkSession.setActiveSession(spark);
    OptimisticTransaction transaction =
        DeltaLog.forTable(spark, log.table())
            .startTransaction(scala.Option.empty(), scala.Option.empty());
    List<JsonNode> adds =
        removed.isEmpty()
            ? List.of()
            : log.adds(removed.stream().map(DataFile::path).collect(Collectors.toSet()));
    if (old.isEmpty()
        || adds.size() != removed.size()
        || transaction.readVersion() != log.latest()
        || !transaction.metadata().id().equals(log.metadata().id())) {
      return Optional.empty();
    }
    condition.ifPresent(unused -> transaction.readWholeTable());
    // A rival's token has to be a conflict. Asking for its value would note that too, but takes
    // Spark jobs.
    Trees.call(Trees.call(transaction, "readTxn"), "$plus$eq", DeltaEditor.APPLICATION);
    if (schema.get().size() > log.metadata().columns().size()) {
      JsonNode metadata = Json.read(transaction.metadata().json(), JsonNode.class).path("metaData");
      Trees.call(
          transaction,
          "updateMetadata",
          action("metaData", ((ObjectNode) metadata).put("schemaString", schema.get().json())),
          false);
    }
    DeltaOperations.Operation operation = operation(condition);

    List<Object> actions = new ArrayList<>();
    actions.add(
        action(
            "txn",
            Json.object()
                .put("appId", DeltaEditor.APPLICATION)
                .put("version", tag.fencingToken().orElseThrow())
                .put("lastUpdated", System.currentTimeMillis())));
    adds.forEach(add -> actions.add(Trees.call(action("add", add), "remove")));
    Dataset<Row> kept =
        old.get().where("NOT coalesce(%s, FALSE)".formatted(condition.orElse("TRUE")));
    Dataset<Row> fresh =
        condition.map(sql -> rows.where("assert_true(%s) IS NULL".formatted(sql))).orElse(rows);
    actions.addAll(
        Trees.list(
            Trees.call(transaction, "writeFiles", kept.unionByName(fresh, true)), Object.class));
    return Optional.of(() -> Trees.call(transaction, "commit", actions, operation));
  }

  private boolean isPlain() {
    TableMetadata metadata = log.metadata();
    return metadata.partitionColumns().isEmpty()
        && metadata.columns().stream().allMatch(column -> column.textRules().isEmpty())
        && metadata.properties().entrySet().stream()
            .noneMatch(
                property ->
                    SPECIAL.matcher(property.getKey()).matches()
                        && !property.getValue().matches("(?i)false|none"));
  }

  /**
   * Returns the table's columns and then those that the rows add, unless a type would have to
   * change.
   */
  private Optional<StructType> schemaFor(Dataset<Row> rows) {
    StructType schema = log.metadata().schema();
    for (StructField field : rows.schema().asNullable().fields()) {
      Optional<StructField> stored =
          Arrays.stream(schema.fields())
              .filter(other -> other.name().equalsIgnoreCase(field.name()))
              .findFirst();
      if (stored.isEmpty() && DeclaredText.of(field).isEmpty()) {
        schema = schema.add(field.name(), field.dataType());
      } else if (stored
          .filter(
              other ->
                  other.name().equals(field.name())
                      && other.dataType().catalogString().equals(field.dataType().catalogString()))
          .isEmpty()) {
        return Optional.empty();
      }
    }
    return Optional.of(schema);
  }

  /**
   * Returns whether the last few commits show that the table has seen no such token or a higher
   * one.
   */
  private boolean holdsNewestToken() {
    Optional<Long> seen =
        Stream.iterate(log.latest(), log::holds, version -> version - 1)
            .limit(COMMITS_SEARCHED)
            .flatMap(version -> log.lines(version).stream())
            .map(action -> action.path("txn"))
            .filter(
                transaction -> transaction.path("appId").asText().equals(DeltaEditor.APPLICATION))
            .map(transaction -> transaction.path("version").asLong())
            .findFirst();
    return tag.fencingToken().isPresent()
        && seen.filter(last -> last < tag.fencingToken().getAsLong()).isPresent();
  }

  private static Action action(String kind, JsonNode content) {
    return Action.fromJson(Json.write(Json.object().set(kind, content)));
  }

  /** Later releases of Delta add optional arguments at the end. */
  private DeltaOperations.Operation operation(Optional<String> condition) {
    Object[] arguments =
        new Object[DeltaOperations.Write.class.getConstructors()[0].getParameterCount()];
    Arrays.fill(arguments, scala.Option.empty());
    arguments[0] = condition.isPresent() ? SaveMode.Overwrite : SaveMode.Append;
    arguments[2] = scala.Option.apply(condition.orElse(null));
    arguments[3] = scala.Option.apply(tag.metadata());
    return Trees.make(DeltaOperations.Write.class, arguments);
  }
}
