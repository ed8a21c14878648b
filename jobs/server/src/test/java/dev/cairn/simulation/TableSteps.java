package dev.cairn.simulation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.DeltaCommandUnsupportedWithDeletionVectorsException;

/** Steps on a source table that depend on what it is like at that moment. */
final class TableSteps {
  private TableSteps() {}

  /** Goes back so many changes, or as far as it can. */
  record Restore(String table, int back) implements Step {
    @Override
    public void apply(World world) {
      List<World.Version> versions = world.versions(table);
      World.Version target = versions.get(Math.max(0, versions.size() - 1 - back));
      try {
        world.warehouse().sources().restore("shop." + table, target.number());
      } catch (DeltaCommandUnsupportedWithDeletionVectorsException e) {
        // Delta does not bring deletion vectors back to a version that has them turned off.
        return;
      }
      world.committed(table, target.table());
    }
  }

  record Vacuum(String table) implements Step {
    @Override
    public void apply(World world) {
      world.warehouse().sources().vacuum("shop." + table);
      world.committed(table, world.model().table(table));
      world.forgetVersions(table);
    }
  }

  record Compact(String table) implements Step {
    @Override
    public void apply(World world) {
      world.warehouse().sources().compact("shop." + table);
      world.committed(table, world.model().table(table));
    }
  }

  record Reconfigure(String table, boolean first) implements Step {
    @Override
    public void apply(World world) {
      world.warehouse().sources().reconfigure("shop." + table, first);
      world.committed(table, world.model().table(table));
    }
  }

  record DeleteByKey(String table, List<Integer> ids) implements Step {
    @Override
    public void apply(World world) throws IOException {
      world.warehouse().sources().deleteByKey("shop." + table, ids);
      world.committed(
          table, world.model().table(table).without(row -> ids.contains((int) row.id())));
    }
  }

  /** Writes a table of facts anew with more rows, in place or after its folder was deleted. */
  record Replace(String table, List<Row> more, boolean dropFirst, ColumnType amount)
      implements Step {
    @Override
    public void apply(World world) throws IOException {
      if (dropFirst) {
        FileUtils.deleteDirectory(world.warehouse().folder("shop." + table).toFile());
        world.warehouse().forget();
      }
      Table old = world.model().table(table);
      List<Table.Column> columns = new ArrayList<>(old.columns());
      columns.set(old.names().indexOf("amount"), new Table.Column("amount", amount));
      world.replace(table, new Table(columns, old.plus(more).rows()));
      // Delta cannot restore across a REPLACE that gave the columns new physical names.
      if (dropFirst || world.setup().hasAny(Feature.COLUMN_MAPPING, Feature.ICEBERG)) {
        world.forgetVersions(table);
      }
    }
  }

  /** Adds a column at the front, unless a {@code SELECT *} would then be invalid. */
  record AddColumn(String table) implements Step {
    @Override
    public void apply(World world) {
      Table old = world.model().table(table);
      if (!world.project().hasView(view -> view.shape() == View.Shape.UNITED)) {
        List<Table.Column> columns = new ArrayList<>(old.columns());
        columns.add(0, new Table.Column("extra" + columns.size(), ColumnType.STRING));
        world.alter(
            table,
            "ALTER TABLE $table ADD COLUMN %s STRING FIRST".formatted(columns.get(0).name()),
            unused -> new Table(columns, old.rows()));
      }
    }
  }

  /** The last two columns, which are {@code units} and {@code fee}, change places. */
  record MoveColumn(String table) implements Step {
    @Override
    public void apply(World world) {
      Table old = world.model().table(table);
      Table moved = lastTwoSwapped(old);
      int last = old.columns().size() - 1;
      world.alter(
          table,
          "ALTER TABLE $table ALTER COLUMN %s AFTER %s"
              .formatted(old.names().get(last - 1), old.names().get(last)),
          unused -> moved);
    }
  }

  /** The same two change names. This needs column mapping. */
  record SwapNames(String table) implements Step {
    @Override
    public void apply(World world) {
      Table old = world.model().table(table);
      Table swapped = lastTwoSwapped(old);
      world
          .warehouse()
          .sources()
          .execute("shop." + table, "ALTER TABLE $table RENAME COLUMN units TO spare");
      world
          .warehouse()
          .sources()
          .execute("shop." + table, "ALTER TABLE $table RENAME COLUMN fee TO units");
      world.alter(
          table,
          "ALTER TABLE $table RENAME COLUMN spare TO fee",
          unused -> swapped.withRows(old.renamed(swapped.names())));
    }
  }

  /** The amount is dropped and added again, which leaves it NULL. This needs column mapping. */
  record DropAndAddColumn(String table) implements Step {
    @Override
    public void apply(World world) {
      String type = world.model().table(table).type("amount").sql();
      world.warehouse().sources().execute("shop." + table, "ALTER TABLE $table DROP COLUMN amount");
      world.alter(
          table,
          "ALTER TABLE $table ADD COLUMN amount %s AFTER tag".formatted(type),
          old -> old.updated(row -> true, row -> row.with("amount", null)));
    }
  }

  private static Table lastTwoSwapped(Table table) {
    List<Table.Column> columns = new ArrayList<>(table.columns());
    Collections.swap(columns, columns.size() - 2, columns.size() - 1);
    return new Table(columns, table.rows());
  }
}
