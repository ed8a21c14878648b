package dev.cairn.catalog;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.storage.StorageLevel;

/** Rows that are computed once and read several times, until this is closed. */
public final class TemporaryRows implements AutoCloseable {
  private static final String ROLE = "scratch";
  private static final Pattern NAME = Pattern.compile("cairn_scratch_(\\d{1,18})_[0-9a-f]+");
  private static final Duration ABANDONED = Duration.ofDays(7);

  private final Warehouse warehouse;
  private final List<Runnable> releases = new CopyOnWriteArrayList<>();

  public TemporaryRows(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Caches rows if Spark allows it. For rows that are the same each time they are computed. */
  public Dataset<Row> cache(Dataset<Row> rows) {
    if (warehouse.session().capabilities().cache()) {
      rows.persist(StorageLevel.MEMORY_AND_DISK());
      if (!warehouse.session().capabilities().localDriver()) {
        // Spark Connect would analyze the rows again to release them, when their files may be gone.
        String view = warehouse.session().view(rows);
        releases.add(() -> rows.sparkSession().catalog().dropTempView(view));
      } else {
        releases.add(rows::unpersist);
      }
    }
    return rows;
  }

  /** Returns the same rows from a cache or, where Spark has none, from a table. */
  public Dataset<Row> keep(Dataset<Row> rows) {
    if (warehouse.session().capabilities().cache()) {
      return cache(rows);
    }
    // A table takes fewer names than a query, and no column without a type.
    StructField[] fields = rows.schema().fields();
    String[] plain =
        IntStream.range(0, fields.length).mapToObj(i -> "c" + i).toArray(String[]::new);
    List<String> stored = new ArrayList<>();
    List<String> read = new ArrayList<>();
    for (int i = 0; i < fields.length; i++) {
      boolean typed = !fields[i].dataType().equals(DataTypes.NullType);
      stored.add(typed ? plain[i] : "boolean(NULL) AS " + plain[i]);
      read.add((typed ? plain[i] : "NULL") + " AS " + quote(fields[i].name()));
    }
    SystemTable table =
        new SystemTable(
            warehouse,
            named(
                warehouse,
                "cairn_scratch_%d_%x"
                    .formatted(
                        System.currentTimeMillis(), UUID.randomUUID().getLeastSignificantBits())),
            ROLE);
    releases.add(() -> warehouse.catalog().drop(table.name()));
    table.create(
        "",
        "SELECT "
            + String.join(", ", stored)
            + " FROM "
            + warehouse.session().view(rows.toDF(plain)));
    return warehouse.session().spark().table(table.sql()).selectExpr(read.toArray(String[]::new));
  }

  void onClose(Runnable release) {
    releases.add(release);
  }

  /** Drops the tables that killed runs left behind. */
  public static void dropAbandoned(Warehouse warehouse) {
    long limit = Instant.now().minus(ABANDONED).toEpochMilli();
    for (TableName table : warehouse.catalog().siblings(named(warehouse, ROLE))) {
      Matcher name = NAME.matcher(table.table());
      if (name.matches()
          && Long.parseLong(name.group(1)) < limit
          && new SystemTable(warehouse, table, ROLE).exists()) {
        warehouse.catalog().drop(table);
      }
    }
  }

  private static TableName named(Warehouse warehouse, String table) {
    return new TableName(List.of(table)).orIn(warehouse.settings().systemSchema());
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
  }
}
