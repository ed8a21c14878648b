package dev.cairn.table.iceberg;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Trees;
import dev.cairn.platform.GivenTable;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.ScanTaskSetManager;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;

/** Reads a pinned table, or some of its files, with Iceberg's own readers. */
final class IcebergRows {
  /** Makes a session read another branch than the main one. */
  static final String BRANCH_KEY = "spark.wap.branch";

  private static final String FILE = MetadataColumns.FILE_PATH.name();
  private static final String POSITION = MetadataColumns.ROW_POSITION.name();
  private static final String DELETED = MetadataColumns.IS_DELETED.name();

  /** The runtime for Spark 4.1 reads chosen files through this, and earlier ones by an option. */
  private static final String REWRITE_TABLE = "org.apache.iceberg.spark.source.SparkRewriteTable";

  private final Session session;
  private final Table table;
  private final Lazy<Boolean> hasNestedStructs;

  IcebergRows(Session session, Table table) {
    this.session = session;
    this.table = table;
    this.hasNestedStructs =
        new Lazy<>(
            () ->
                TypeUtil.indexById(table.schema().asStruct()).values().stream()
                    .anyMatch(field -> holdsStructs(field.type())));
  }

  static void prepare(Session session) {
    RuntimeConfig conf = session.spark().conf();
    conf.unset(BRANCH_KEY);
    // Its answers come from statistics, which know neither NaN nor a column's default.
    conf.set("spark.sql.iceberg.aggregate-push-down.enabled", "false");
    // It keeps equality deletes in the column order of the first query that read them.
    conf.set("spark.sql.iceberg.executor-cache.delete-files.enabled", "false");
  }

  private void prepareToRead() {
    prepare(session);
    // Asked only for fields that a file lacks, its reader loses the elements that hold them.
    if (hasNestedStructs.get()) {
      session.spark().conf().set("spark.sql.optimizer.nestedSchemaPruning.enabled", "false");
    }
  }

  private static boolean holdsStructs(Type type) {
    return (type.isListType() || type.isMapType())
        && type.asNestedType().fields().stream().anyMatch(part -> part.type().isStructType());
  }

  Dataset<Row> all() {
    prepareToRead();
    return GivenTable.read(
        session,
        HostEnvironment.has(REWRITE_TABLE)
            ? Trees.make(SparkTable.class, table)
            : Trees.make(SparkTable.class, table, false),
        Map.of());
  }

  /** Returns the rows of some files that their delete files leave, under the present columns. */
  Dataset<Row> of(List<FileScanTask> tasks) {
    return tasks.isEmpty() ? all().where("FALSE") : staged(tasks).selectExpr(columns());
  }

  /**
   * Returns the rows that are deleted in some files, but for those that are in {@code already} too.
   */
  Dataset<Row> deleted(List<FileScanTask> tasks, List<FileScanTask> already) {
    if (already.isEmpty()) {
      return marked(tasks, columns()).selectExpr(columns());
    }
    Dataset<Row> found = marked(tasks, columns());
    Dataset<Row> known = marked(already);
    return found
        .join(
            known,
            found
                .col(FILE)
                .equalTo(known.col(FILE))
                .and(found.col(POSITION).equalTo(known.col(POSITION))),
            "left_anti")
        .selectExpr(columns());
  }

  /** A reader that is asked which rows are deleted leaves none out. */
  private Dataset<Row> marked(List<FileScanTask> tasks, String... columns) {
    return staged(tasks)
        .selectExpr(
            Stream.concat(Stream.of(columns), Stream.of(FILE, POSITION, DELETED))
                .toArray(String[]::new))
        .where(DELETED);
  }

  private String[] columns() {
    return table.schema().columns().stream()
        .map(column -> quote(column.name()))
        .toArray(String[]::new);
  }

  private Dataset<Row> staged(List<FileScanTask> tasks) {
    prepareToRead();
    String id = UUID.randomUUID().toString();
    ScanTaskSetManager.get().stageTasks(table, id, tasks);
    session.onClose(() -> ScanTaskSetManager.get().removeTasks(table, id));
    return HostEnvironment.has(REWRITE_TABLE)
        ? GivenTable.read(session, Trees.make(REWRITE_TABLE, table, id), Map.of())
        : GivenTable.read(
            session, Trees.make(SparkTable.class, table, false), Map.of("scan-task-set-id", id));
  }
}
