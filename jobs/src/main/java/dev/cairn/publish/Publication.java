package dev.cairn.publish;

import dev.cairn.model.Mirror;
import dev.cairn.model.TableName;
import dev.cairn.store.PartitionKey;
import dev.cairn.store.StoredTable;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Sql;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Something that should be in a destination other than the warehouse. */
public sealed interface Publication {
  Mirror to();

  /** Returns its name in Cairn's own catalog. */
  TableName name();

  /** Returns the hash of its definition. */
  String configHash();

  /**
   * A stored table, which is mirrored at the version at which it was opened.
   *
   * @param time the column by which days are replaced; without one, every change copies all rows
   * @param dimensions the columns that readers filter by
   * @param ttl how long rows are kept in the stored table
   */
  record Table(
      Mirror to,
      StoredTable stored,
      Optional<String> time,
      List<String> dimensions,
      Optional<Partitioning> partitioning,
      List<String> clusterBy,
      Optional<Span> ttl,
      Strategy strategy,
      String configHash)
      implements Publication {
    public Table {
      dimensions = List.copyOf(dimensions);
      clusterBy = List.copyOf(clusterBy);
    }

    @Override
    public TableName name() {
      return stored.name();
    }

    /** Returns the columns to copy, which leave out a key that only names the table's folders. */
    List<TableMetadata.Column> columns() {
      return stored.metadata().columns().stream()
          .filter(column -> !PartitionKey.isKey(stored.metadata(), column.name()))
          .toList();
    }

    /** Returns the comments of the columns that have one. */
    Map<String, String> comments() {
      Map<String, String> comments = stored.metadata().comments();
      comments
          .entrySet()
          .removeIf(
              column ->
                  column.getValue().isEmpty()
                      || PartitionKey.isKey(stored.metadata(), column.getKey()));
      return comments;
    }

    Dataset<Row> rows() {
      return stored
          .rows()
          .selectExpr(
              columns().stream().map(column -> Sql.quote(column.name())).toArray(String[]::new));
    }
  }

  /** A view, whose SQL the destination runs as it is written. */
  record View(Mirror to, TableName name, String sql, String configHash) implements Publication {}

  /** How a mirror takes over a change of rows. */
  enum Strategy {
    /** All rows are copied. */
    CREATE_REPLACE,
    /**
     * The days that changed are replaced. This serves tables that only append as well, for which a
     * plain insert would not be safe to repeat.
     */
    DELETE_INSERT
  }

  /** How a destination that has partitions cuts them. */
  sealed interface Partitioning {
    String column();

    /**
     * By the values of a column: periods of a date or a timestamp, or ranges of an integer that fit
     * its present values.
     */
    record By(String column, Grain grain) implements Partitioning {}

    /** By given ranges of an integer. {@code end} is exclusive. */
    record Ranges(String column, long start, long end, long interval) implements Partitioning {}
  }
}
