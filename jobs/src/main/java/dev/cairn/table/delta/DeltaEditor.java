package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.table.CommitTag;
import dev.cairn.table.DataFile;
import dev.cairn.table.SameRows;
import dev.cairn.table.TableEditor;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Writes to a Delta table. A fencing token is the version of a transaction that all of Cairn's
 * writers share.
 */
final class DeltaEditor implements TableEditor {
  static final String APPLICATION = "cairn";

  private final Session session;
  private final TableLog log;
  private final String sql;
  private final Optional<CommitTag> tag;

  DeltaEditor(Session session, TableLog log, String sql, Optional<CommitTag> tag) {
    this.session = session;
    this.log = log;
    this.sql = sql;
    this.tag = tag;
    log.files().ifPresent(FileLog::dropStrayChecksums);
  }

  @Override
  public void append(Dataset<Row> rows) {
    direct(rows, Optional.empty(), file -> false)
        .ifPresentOrElse(
            Runnable::run, () -> write(rows.write().mode("append").option("mergeSchema", true)));
  }

  @Override
  public void replaceWhere(
      Dataset<Row> rows, String condition, Predicate<DataFile> candidate, Runnable beforeCommit) {
    Optional<Runnable> prepared = direct(rows, Optional.of(condition), candidate);
    beforeCommit.run();
    prepared.ifPresentOrElse(
        Runnable::run,
        () ->
            write(
                rows.write()
                    .mode("overwrite")
                    .option("replaceWhere", condition)
                    .option("mergeSchema", true)));
  }

  @Override
  public boolean tryReplacePartitions(
      String column, Set<String> values, Optional<Dataset<Row>> rows) {
    return transact(
            access -> session.whileActive(() -> replacePartitions(access, column, values, rows)))
        .isPresent();
  }

  @Override
  public void replaceRows(Dataset<Row> rows) {
    write(
        rows.write()
            .mode("overwrite")
            .option("partitionOverwriteMode", "static")
            .option("mergeSchema", true));
  }

  @Override
  public void replaceTable(Dataset<Row> rows, List<String> partitionBy) {
    write(
        rows.write()
            .mode("overwrite")
            .option("overwriteSchema", true)
            .partitionBy(partitionBy.toArray(String[]::new)));
  }

  @Override
  public void merge(Dataset<Row> rows, UnaryOperator<String> statement) {
    // Delta cannot resolve a MERGE over padded reads, and stored values are padded already.
    Statements.run(session, rows, statement, tag, Map.of(Statements.PADDING_KEY, "false"));
  }

  /**
   * Delta gives a new table the feature that times without a zone need, but an existing one only on
   * request.
   */
  @Override
  public boolean allowTypes(StructType columns) {
    if (!DeltaTypes.hasLocalTimes(columns) || DeltaTypes.hasLocalTimes(log.metadata().schema())) {
      return false;
    }
    session.sql(
        "ALTER TABLE " + sql + " SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported')");
    return true;
  }

  @Override
  public void compact(List<String> order) {
    session.sql(
        "OPTIMIZE "
            + sql
            + (order.isEmpty()
                ? ""
                : order.stream().map(Sql::quote).collect(joining(", ", " ZORDER BY (", ")"))));
  }

  @Override
  public void vacuum() {
    if (!session.capabilities().sparkInternals()) {
      session.sql("VACUUM " + sql);
      return;
    }
    try (Session own = session.sibling()) {
      // By default, Delta lists even the smallest table in 10,000 tasks.
      own.spark()
          .conf()
          .set("spark.sql.sources.parallelPartitionDiscovery.parallelism", own.cores());
      own.sql("VACUUM " + sql);
    }
  }

  @Override
  public void prepareToPurge() {
    session.sql(
        "ALTER TABLE %s SET TBLPROPERTIES %s"
            .formatted(sql, Sql.properties(HistoryPurge.PROPERTIES)));
  }

  @Override
  public boolean purge(Map<String, String> properties, Optional<SameRows> same) {
    boolean whole =
        log.files().filter(files -> new HistoryPurge(session.storage(), files).run()).isPresent();
    if (!whole) {
      vacuum();
    }
    Map<String, String> restored = new TreeMap<>(properties);
    // A purge that was cut short has left its own values behind.
    restored
        .keySet()
        .retainAll(
            properties.entrySet().containsAll(HistoryPurge.PROPERTIES.entrySet())
                ? Set.of()
                : HistoryPurge.PROPERTIES.keySet());
    same.ifPresent(known -> restored.put(SameRows.KEY, known.format()));
    if (!restored.isEmpty()) {
      session.sql("ALTER TABLE %s SET TBLPROPERTIES %s".formatted(sql, Sql.properties(restored)));
    }
    List<String> unset =
        HistoryPurge.PROPERTIES.keySet().stream()
            .filter(key -> !restored.containsKey(key))
            .map(Sql::literal)
            .toList();
    if (!unset.isEmpty()) {
      session.sql(
          "ALTER TABLE %s UNSET TBLPROPERTIES IF EXISTS (%s)"
              .formatted(sql, String.join(", ", unset)));
    }
    return whole;
  }

  private void write(DataFrameWriter<Row> writer) {
    tag.ifPresent(
        own -> {
          writer.option("userMetadata", own.metadata());
          own.fencingToken()
              .ifPresent(
                  token -> writer.option("txnAppId", APPLICATION).option("txnVersion", token));
        });
    session.asActive(() -> log.write(writer));
  }

  /** Returns the commit of a {@link FileReplacement}, if one could be prepared. */
  private Optional<Runnable> direct(
      Dataset<Row> rows, Optional<String> condition, Predicate<DataFile> candidate) {
    return tag.flatMap(
        own ->
            transact(
                access ->
                    new FileReplacement(session, access, own).prepare(rows, condition, candidate)));
  }

  /** Returns the transaction once it has committed. */
  private Optional<Transaction> replacePartitions(
      FileAccess access, String column, Set<String> values, Optional<Dataset<Row>> rows) {
    List<DataFile> removed =
        access.log().files(access.log().latest()).stream()
            .filter(file -> values.contains(file.partition().getOrDefault(column, "")))
            .toList();
    String condition =
        values.stream().map(Sql::literal).collect(joining(", ", quote(column) + " IN (", ")"));
    SparkSession spark = rows.isPresent() ? rows.get().sparkSession() : session.spark();
    Optional<Transaction> started = Transaction.removing(spark, access, removed);
    started.ifPresent(
        transaction -> {
          transaction.readWholeTable();
          transaction.prepare(rows, Optional.of(condition), Optional.empty()).run();
        });
    return started;
  }

  /** Tries a write that needs a {@link Transaction}. */
  private <T> Optional<T> transact(Function<FileAccess, Optional<T>> write) {
    return ClientAccess.isAllowed(session)
        ? log.access(session).flatMap(access -> Fallback.attemptOptional(() -> write.apply(access)))
        : Optional.empty();
  }
}
