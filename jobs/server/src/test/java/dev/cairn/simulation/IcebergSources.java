package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import dev.cairn.IcebergWriter;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;

/**
 * Sources in Iceberg. Deletion vectors stand for merging on read, in either version of the format.
 */
record IcebergSources(IcebergWriter ice, Setup setup) implements SourceFormat {
  private static final Pattern INSERT =
      Pattern.compile("(?s)INSERT INTO \\$table \\((.+?)\\) (SELECT .+)");

  /** A table starts without partitions, so that its equality deletes can apply to all of them. */
  @Override
  public void create(String qualified, Table table) {
    execute(
        qualified,
        "CREATE OR REPLACE TABLE $table USING iceberg TBLPROPERTIES ('format-version' = %d, %s) AS %s LIMIT 0"
            .formatted(
                setup.has(Feature.ICEBERG_V3) ? 3 : 2,
                modes(setup.has(Feature.DELETION_VECTORS)),
                table.select()));
    if (setup.has(Feature.PARTITIONED_SOURCES) && table.names().contains(Data.TIME)) {
      ice.table(qualified).updateSpec().addField(Expressions.day(Data.TIME)).commit();
    }
    execute(qualified, "INSERT INTO $table " + table.select());
  }

  private static String modes(boolean onRead) {
    return Stream.of("delete", "update", "merge")
        .map(
            kind ->
                "'write.%s.mode' = '%s'"
                    .formatted(kind, onRead ? "merge-on-read" : "copy-on-write"))
        .collect(joining(", "));
  }

  @Override
  public void execute(String qualified, String statement) {
    ice.sql(complete(qualified, statement).replace(Warehouse.TABLE, "ice." + qualified));
  }

  /** An insert has to give the columns that were added, too. */
  private String complete(String qualified, String statement) {
    Matcher insert = INSERT.matcher(statement);
    if (!insert.matches()) {
      return statement;
    }
    List<String> given = List.of(insert.group(1).split(", ", -1));
    return ice.table(qualified).schema().columns().stream()
        .map(column -> given.contains(column.name()) ? column.name() : "NULL")
        .collect(joining(", ", "INSERT INTO $table SELECT ", " FROM (" + insert.group(2) + ")"));
  }

  @Override
  public long version(String qualified) {
    return ice.table(qualified).currentSnapshot().snapshotId();
  }

  @Override
  public void restore(String qualified, long version) {
    ice.table(qualified).manageSnapshots().setCurrentSnapshot(version).commit();
  }

  @Override
  public void compact(String qualified) {
    ice.compact(qualified);
  }

  @Override
  public void vacuum(String qualified) {
    ice.expire(qualified);
  }

  @Override
  public void reconfigure(String qualified, boolean first) {
    var table = ice.table(qualified);
    if (first && table.spec().isUnpartitioned()) {
      table.updateSpec().addField(Expressions.month(Data.TIME)).commit();
    } else {
      execute(
          qualified,
          "ALTER TABLE $table SET TBLPROPERTIES (%s)"
              .formatted(modes(!setup.has(Feature.DELETION_VECTORS))));
    }
  }

  @Override
  public void deleteByKey(String qualified, List<Integer> ids) throws IOException {
    boolean wide = ice.table(qualified).schema().findType("id").typeId() == Type.TypeID.LONG;
    ice.upsert(qualified, wide ? ids.stream().map(Integer::longValue).toList() : ids, List.of());
  }
}
