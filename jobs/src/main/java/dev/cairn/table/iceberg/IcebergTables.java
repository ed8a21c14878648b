package dev.cairn.table.iceberg;

import dev.cairn.catalyst.Plans;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Session;
import dev.cairn.table.TableScan;
import dev.cairn.table.VersionedTable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;

/** Finds Iceberg tables in folders, in catalogs and in Spark's plans. */
final class IcebergTables {
  private IcebergTables() {}

  static VersionedTable inFolder(Session session, Path root, Supplier<String> sql) {
    return Failures.during(
        "The Iceberg table at %s cannot be opened".formatted(root),
        () ->
            new IcebergTable(
                session,
                (BaseTable) new HadoopTables(session.storage().hadoop()).load(root.toString()),
                sql));
  }

  /**
   * Returns nothing if Spark's plan for the name is more than the table, as it is where a plug-in
   * filters or masks rows. Making that plan also lets such a plug-in refuse the job.
   */
  static Optional<VersionedTable> named(Session session, TableName name) {
    IcebergRows.prepare(session);
    Dataset<Row> rows = session.spark().table(name.sql());
    Optional<BaseTable> table = tableOf(Plans.unaliased(Plans.of(rows)));
    if (table.isEmpty() || !Plans.isBareScan(rows)) {
      return Optional.empty();
    }
    // The catalog may have kept it from an earlier look.
    table.get().refresh();
    return Optional.of(new IcebergTable(session, table.get(), name::sql));
  }

  static Optional<TableScan> scanOf(Object node) {
    return tableOf(node)
        .filter(table -> SQLConf.get().getConfString(IcebergRows.BRANCH_KEY, "").isEmpty())
        .filter(table -> isPresent((SparkTable) ((DataSourceV2Relation) node).table(), table))
        .map(
            table ->
                new TableScan(
                    IcebergTable.addressOf(table),
                    List.of(((DataSourceV2Relation) node).identifier().get().name()),
                    /* wholeAndLatest= */ true));
  }

  /** Passes over branches, tags and metadata tables, whose names go on after the table's. */
  private static Optional<BaseTable> tableOf(Object node) {
    return node instanceof DataSourceV2Relation relation
            && relation.table() instanceof SparkTable read
            && read.table() instanceof BaseTable table
            && relation.options().isEmpty()
            && relation.identifier().isDefined()
            && table
                .name()
                .toLowerCase(Locale.ROOT)
                .endsWith(relation.identifier().get().name().toLowerCase(Locale.ROOT))
            && (read.branch() == null || read.branch().equals(SnapshotRef.MAIN_BRANCH))
        ? Optional.of(table)
        : Optional.empty();
  }

  private static boolean isPresent(SparkTable read, Table table) {
    return (read.snapshotId() == null
            || (table.currentSnapshot() != null
                && read.snapshotId() == table.currentSnapshot().snapshotId()))
        && read.schema().equals(SparkSchemaUtil.convert(table.schema()));
  }
}
