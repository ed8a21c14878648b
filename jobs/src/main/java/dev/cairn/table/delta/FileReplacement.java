package dev.cairn.table.delta;

import dev.cairn.platform.DeclaredText;
import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Replaces or appends rows in one Spark job, where Delta runs up to seven to find the files and the
 * last token.
 */
final class FileReplacement {
  private static final int COMMITS_SEARCHED = 10;

  private final Session session;
  private final FileAccess access;
  private final FileLog log;
  private final CommitTag tag;

  FileReplacement(Session session, FileAccess access, CommitTag tag) {
    this.session = session;
    this.access = access;
    this.log = access.log();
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
    if (!log.metadata().partitionColumns().isEmpty() || schema.isEmpty() || !holdsNewestToken()) {
      return Optional.empty();
    }
    Optional<Transaction> started = Transaction.removing(session.spark(), access, removed);
    Optional<Dataset<Row>> old = started.flatMap(unused -> access.scan(removed));
    if (old.isEmpty()) {
      return Optional.empty();
    }
    Transaction transaction = started.orElseThrow();
    condition.ifPresent(unused -> transaction.readWholeTable());
    transaction.fence(tag.fencingToken().orElseThrow());
    if (schema.get().size() > log.metadata().columns().size()) {
      transaction.setSchema(schema.get());
    }
    Dataset<Row> kept =
        old.get().where("NOT coalesce(%s, FALSE)".formatted(condition.orElse("TRUE")));
    Dataset<Row> fresh =
        condition.map(sql -> rows.where("assert_true(%s) IS NULL".formatted(sql))).orElse(rows);
    return Optional.of(
        transaction.prepare(
            Optional.of(kept.unionByName(fresh, true)), condition, Optional.of(tag.metadata())));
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
        schema =
            field.getComment().isEmpty()
                ? schema.add(field.name(), field.dataType())
                : schema.add(field.name(), field.dataType(), true, field.getComment().get());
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
}
