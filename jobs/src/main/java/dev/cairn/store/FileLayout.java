package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.CountedRows;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.ResolvedQuery;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Orders rows into files. */
public final class FileLayout {

  /** Replacing a day rewrites its file, so a small table gets small files. */
  private static final long MIN_ROWS_PER_FILE = 50_000;

  /** From this many files on they grow instead, since each costs a reader a request. */
  private static final long ENOUGH_FILES = 16;

  private static final long MAX_ROWS_PER_FILE = 500_000;

  /** Merging runs of days can mix them, which costs more later than some more files do. */
  private static final int RUNS_PER_FILE = 3;

  private FileLayout() {}

  public static Dataset<Row> of(TableDesign table, CountedRows rows) {
    List<String> order =
        Stream.of(
                table.layout().partitionBy(),
                table.layout().clusterBy(),
                table.time().map(ResolvedQuery.TimeColumn::name).stream().toList())
            .flatMap(List::stream)
            .distinct()
            .toList();
    return sorted(rows, order);
  }

  /** A scan gives its states in runs of days already, so a few of those can each be a file. */
  public static Dataset<Row> ofScannedStates(CountedRows rows) {
    return rows.rows().coalesce(files(rows) == 1 ? 1 : RUNS_PER_FILE * files(rows));
  }

  public static Dataset<Row> ofMaintainedStates(CountedRows rows) {
    return sorted(rows, List.of(MaterializationDesign.STATE_DAY));
  }

  public static Dataset<Row> sorted(CountedRows rows, List<String> order) {
    Column[] columns =
        order.stream().map(name -> functions.col(quote(name))).toArray(Column[]::new);
    Dataset<Row> split =
        files(rows) == 1 || order.isEmpty()
            ? rows.rows().coalesce(files(rows))
            : rows.rows().repartitionByRange(files(rows), columns);
    return order.isEmpty() ? split : split.sortWithinPartitions(columns);
  }

  private static int files(CountedRows rows) {
    long small = Math.min(ENOUGH_FILES, 1 + rows.count() / MIN_ROWS_PER_FILE);
    return (int) Math.max(small, 1 + rows.count() / MAX_ROWS_PER_FILE);
  }
}
