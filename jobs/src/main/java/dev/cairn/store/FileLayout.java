package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.CountedRows;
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
  /** Small enough that rewriting one day's file is quick, large enough that there are few files. */
  private static final long ROWS_PER_FILE = 500_000;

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

  /** States leave the kernel in runs of days already. */
  public static Dataset<Row> ofStates(CountedRows rows) {
    return rows.rows().coalesce(files(rows) + (rows.count() > ROWS_PER_FILE / 2 ? 1 : 0));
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
    return (int) (1 + rows.count() / ROWS_PER_FILE);
  }
}
