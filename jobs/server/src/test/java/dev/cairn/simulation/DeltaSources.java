package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.util.List;

/** Sources in Delta. */
record DeltaSources(Warehouse warehouse, Setup setup) implements SourceFormat {
  @Override
  public void create(String qualified, Table table) {
    // Delta refuses to map new columns and to write rows in one commit while the feed is on.
    boolean feedLater = setup.has(Feature.CHANGE_FEED) && setup.has(Feature.COLUMN_MAPPING);
    create(qualified, table, properties(setup.has(Feature.CHANGE_FEED) && !feedLater));
    if (feedLater) {
      warehouse.execute(
          qualified, "ALTER TABLE $table SET TBLPROPERTIES (delta.enableChangeDataFeed = true)");
    }
  }

  private void create(String qualified, Table table, String properties) {
    // By a path and without a query, CREATE OR REPLACE would leave an existing table as it is.
    String head =
        (Files.exists(warehouse.folder(qualified)) ? "REPLACE" : "CREATE")
            + " TABLE "
            + Warehouse.TABLE;
    String layout = " USING delta" + partitioning(table) + properties;
    if (table.columns().stream().noneMatch(column -> column.type().hasLength())) {
      warehouse.execute(qualified, head + layout + " AS " + table.select());
      return;
    }
    String columns =
        table.columns().stream()
            .map(column -> column.name() + " " + column.type().sql())
            .collect(joining(", ", " (", ")"));
    warehouse.execute(qualified, head + columns + layout);
    warehouse.execute(qualified, "INSERT INTO " + Warehouse.TABLE + " " + table.select());
  }

  private String partitioning(Table table) {
    if (!setup.has(Feature.PARTITIONED_SOURCES) || !table.names().contains(Data.TIME)) {
      return "";
    }
    return " PARTITIONED BY (" + (setup.time() == ColumnType.DATE ? Data.TIME : "customer") + ")";
  }

  private String properties(boolean feed) {
    return " TBLPROPERTIES (delta.enableDeletionVectors = %s, delta.enableChangeDataFeed = %s, delta.columnMapping.mode = '%s')"
        .formatted(
            setup.has(Feature.DELETION_VECTORS),
            feed,
            setup.has(Feature.COLUMN_MAPPING) ? "name" : "none");
  }

  @Override
  public void execute(String qualified, String statement) {
    warehouse.execute(qualified, statement);
  }

  @Override
  public long version(String qualified) {
    return warehouse.version(qualified);
  }

  @Override
  public void restore(String qualified, long version) {
    execute(qualified, "RESTORE TABLE $table TO VERSION AS OF " + version);
  }

  @Override
  public void compact(String qualified) {
    execute(qualified, "OPTIMIZE $table");
  }

  @Override
  public void vacuum(String qualified) {
    execute(qualified, "VACUUM $table RETAIN 0 HOURS");
  }

  @Override
  public void reconfigure(String qualified, boolean first) {
    String setting =
        first
            ? "delta.enableChangeDataFeed = " + !setup.has(Feature.CHANGE_FEED)
            : "delta.enableDeletionVectors = " + !setup.has(Feature.DELETION_VECTORS);
    execute(qualified, "ALTER TABLE $table SET TBLPROPERTIES (" + setting + ")");
  }

  @Override
  public void deleteByKey(String qualified, List<Integer> ids) {
    execute(
        qualified,
        ids.stream()
            .map(String::valueOf)
            .collect(joining(", ", "DELETE FROM $table WHERE id IN (", ")")));
  }
}
