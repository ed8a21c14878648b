package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.CountedRows;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Partitioning;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PartitionColumn;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.DeclaredText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Gives a view's rows their partition column, and orders them into files. */
public final class ViewLayout {
  private final ViewDesign design;
  private final Optional<PartitionColumn> partition;
  private final Optional<Ledger> before;
  private long width;

  public ViewLayout(ViewDesign design, Optional<StoredTable> table) {
    this.design = design;
    this.partition = design.partition();
    this.before = table.map(found -> found.ledger().orElseGet(found::labelledLedger));
    this.width =
        before.flatMap(ledger -> partition.flatMap(column -> column.widthIn(ledger))).orElse(1L);
  }

  /** Lays out all the rows of a table. */
  public Dataset<Row> anew(CountedRows rows) {
    partition
        .filter(PartitionColumn::automatic)
        .ifPresent(column -> chooseWidth(column, rows.rows()));
    return arranged(rows, Set.of());
  }

  /** Lays out rows that join those of a table. */
  public Dataset<Row> beside(CountedRows rows, StoredTable table) {
    return partition.isEmpty() || table.isEmpty() ? anew(rows) : arranged(rows, table.partitions());
  }

  /** Returns stored rows without the column that Cairn added to them. */
  public Dataset<Row> bare(Dataset<Row> rows) {
    return rows.drop(
        before.stream()
            .flatMap(ledger -> ledger.columns().entrySet().stream())
            .filter(column -> PartitionColumn.isAdded(column.getValue()))
            .map(Map.Entry::getKey)
            .toArray(String[]::new));
  }

  public Ledger recordedIn(Ledger ledger) {
    Map<String, Ledger.Column> columns = new TreeMap<>(ledger.columns());
    // A query that reads another view's table may have the column already.
    partition
        .filter(
            column -> column.added() && !design.dependencies().columns().containsKey(column.name()))
        .ifPresent(column -> columns.put(column.name(), column.entry(width)));
    return ledger.withColumns(columns);
  }

  private void chooseWidth(PartitionColumn column, Dataset<Row> rows) {
    String value = "bigint(" + quote(column.of()) + ")";
    Row ends = rows.selectExpr("min(" + value + ")", "max(" + value + ")").first();
    width = ends.isNullAt(0) ? width : PartitionColumn.widthFor(ends.getLong(0), ends.getLong(1));
  }

  /** Gives rows the column that they are partitioned by, if Cairn adds one. */
  public Dataset<Row> partitioned(Dataset<Row> rows) {
    return partition
        .filter(
            column -> column.added() && !design.dependencies().columns().containsKey(column.name()))
        .map(column -> rows.withColumn(column.name(), functions.expr(column.sql(width))))
        .orElse(rows);
  }

  private Dataset<Row> arranged(CountedRows sized, Set<String> partitions) {
    Dataset<Row> rows = partitioned(sized.rows());
    if (partition.isPresent() && sized.count() + partitions.size() > Partitioning.LIMIT) {
      requireFew(partition.get(), rows, partitions);
    }
    List<String> order =
        Stream.of(
                design.layout().partitionBy(),
                design.layout().clusterBy(),
                design.dayColumn().stream().toList())
            .flatMap(List::stream)
            .distinct()
            .toList();
    return FileLayout.sorted(new CountedRows(DeclaredText.verified(rows), sized.count()), order);
  }

  private void requireFew(PartitionColumn column, Dataset<Row> rows, Set<String> present) {
    Set<String> all = new HashSet<>(present);
    Ledger ledger = recordedIn(Ledger.empty(design.shape(), design.layout()));
    rows.selectExpr(PartitionKey.folder(column.name(), rows.schema(), ledger))
        .distinct()
        .takeAsList(Partitioning.LIMIT + 1)
        .forEach(row -> all.add(row.getString(0)));
    if (all.size() > Partitioning.LIMIT) {
      throw new UserError(
          ErrorCode.CHECK_FAILED,
          "%s: Partitioning %s by %s gives more than %d partitions, so these rows were not written. Use cluster_by, DATE(column), or wider ranges as {column, start, end, interval}."
              .formatted(
                  design.view().position(), design.table(), column.of(), Partitioning.LIMIT));
    }
  }
}
