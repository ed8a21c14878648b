package dev.cairn;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;

/**
 * Writes the Iceberg tables of a warehouse folder: in SQL, and with Iceberg's Java API as Flink
 * would.
 */
public final class IcebergWriter {
  private final SparkSession spark;
  private final Path warehouse;
  private final String catalog = "ice_" + UUID.randomUUID().toString().replace("-", "");

  /** Its session has Iceberg's extension, which version 3 needs for updates. Cairn's has not. */
  public IcebergWriter(Path warehouse) {
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    new io.delta.sql.DeltaSparkSessionExtension().apply(extensions);
    new IcebergSparkSessionExtensions().apply(extensions);
    SparkSession shared = Lakehouse.spark();
    this.spark =
        new SparkSession(
            shared.sparkContext(),
            scala.Option.apply(shared.sharedState()),
            scala.Option.empty(),
            extensions,
            shared.initialSessionOptions());
    spark.conf().set("spark.sql.adaptive.enabled", "false");

    this.warehouse = warehouse;
    settings().forEach(spark.conf()::set);
  }

  /** Returns the settings that give a session this folder as {@link #catalog}. */
  public Map<String, String> settings() {
    String key = "spark.sql.catalog." + catalog;
    return Map.of(
        key,
        SparkCatalog.class.getName(),
        key + ".type",
        "hadoop",
        key + ".warehouse",
        warehouse.toString(),
        key + ".cache-enabled",
        "false");
  }

  public String catalog() {
    return catalog;
  }

  /** Runs SQL in which {@code ice.} stands for the catalog. */
  public Dataset<Row> sql(String statement) {
    return spark.sql(statement.replaceAll("\\bice\\.", catalog + "."));
  }

  public Table table(String qualified) {
    return new HadoopTables(spark.sparkContext().hadoopConfiguration())
        .load(warehouse.resolve(qualified.replace('.', '/')).toString());
  }

  public void compact(String qualified) {
    // It looks for its catalog in the active session.
    spark.withActive(
        () ->
            SparkActions.get(spark)
                .rewriteDataFiles(table(qualified))
                .option("rewrite-all", "true")
                .execute());
  }

  /**
   * Leaves only the latest snapshot, and deletes the files of the others. The table's own {@code
   * expireSnapshots} would also delete a Puffin file of which one deletion vector is still in use.
   */
  public void expire(String qualified) {
    spark.withActive(
        () ->
            SparkActions.get(spark)
                .expireSnapshots(table(qualified))
                .expireOlderThan(Long.MAX_VALUE)
                .execute());
  }

  /**
   * Deletes rows by their {@code id} and adds others, in one commit. The table has to have been
   * without partitions.
   */
  public void upsert(String qualified, List<?> deleted, List<Map<String, Object>> added)
      throws IOException {
    Table table = table(qualified);
    PartitionSpec spec =
        table.specs().values().stream()
            .filter(PartitionSpec::isUnpartitioned)
            .findFirst()
            .orElseThrow();
    Schema key = table.schema().select("id");
    var writers =
        new GenericAppenderFactory(
            table.schema(), spec, new int[] {key.findField("id").fieldId()}, key, null);
    var commit = table.newRowDelta();
    if (!deleted.isEmpty()) {
      var deletes = writers.newEqDeleteWriter(newFile(table), FileFormat.PARQUET, null);
      try (deletes) {
        deleted.forEach(id -> deletes.write(GenericRecord.create(key).copy("id", id)));
      }
      commit.addDeletes(deletes.toDeleteFile());
    }
    if (!added.isEmpty()) {
      var rows = writers.newDataWriter(newFile(table), FileFormat.PARQUET, null);
      try (rows) {
        added.forEach(row -> rows.write(GenericRecord.create(table.schema()).copy(row)));
      }
      commit.addRows(rows.toDataFile());
    }
    commit.commit();
  }

  private static EncryptedOutputFile newFile(Table table) {
    return EncryptedFiles.plainAsEncryptedOutput(
        table
            .io()
            .newOutputFile(
                table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")));
  }
}
