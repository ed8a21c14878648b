package dev.cairn.platform;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A data source that hands Spark a table object, which no catalog then refreshes. It is public only
 * because Spark makes it by its name.
 */
public final class GivenTable implements TableProvider {
  private static final ThreadLocal<Table> LOADING = new ThreadLocal<>();

  public static Dataset<Row> read(Session session, Object table, Map<String, String> options) {
    LOADING.set((Table) table);
    try {
      return session.spark().read().format(GivenTable.class.getName()).options(options).load();
    } finally {
      LOADING.remove();
    }
  }

  /** The table has its own. */
  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return new StructType();
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    return requireNonNull(LOADING.get());
  }
}
