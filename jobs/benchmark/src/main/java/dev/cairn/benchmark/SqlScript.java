package dev.cairn.benchmark;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;

/** Runs the statements on standard input, each ended by a semicolon at the end of a line. */
public final class SqlScript {
  private SqlScript() {}

  public static void main(String[] args) throws IOException {
    String script = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
    try (SparkSession spark = start()) {
      Arrays.stream(script.split(";\\R", -1))
          .filter(statement -> !statement.isBlank())
          .forEach(statement -> spark.sql(statement).collectAsList());
    }
  }

  static SparkSession start() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir"))
        .config("spark.sql.shuffle.partitions", 4)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .getOrCreate();
  }
}
