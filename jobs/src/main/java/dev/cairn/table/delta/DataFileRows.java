package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Globs;
import dev.cairn.table.DataFile;
import dev.cairn.table.PartitionValues;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;
import org.apache.spark.sql.delta.storage.dv.HadoopFileSystemDVStore;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads some files of a Delta table as Delta would, which Delta itself has no public way to do. */
final class DataFileRows {
  private static final String FILE = "__cairn_file";

  private DataFileRows() {}

  /** Returns false for a table whose columns are found in its files by their ids. */
  static boolean canRead(FileLog log) {
    return !"id".equalsIgnoreCase(MetadataActions.mappingMode(log.metadata().properties()));
  }

  public static Dataset<Row> read(Session session, FileLog log, List<DataFile> files) {
    TableMetadata metadata = log.metadata();
    if (files.isEmpty()) {
      return session.spark().createDataFrame(List.<Row>of(), metadata.schema());
    }
    Path root = log.table();
    Locator locator = new Locator();
    files.forEach(file -> locator.add(file.in(root), deletedRows(session, root, file)));

    StructField[] logical = metadata.schema().fields();
    StructField[] physical = physicalSchema(metadata).fields();
    List<StructField> stored = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < logical.length; i++) {
      if (!metadata.partitionColumns().contains(logical[i].name())) {
        stored.add(physical[i]);
        columns.add(
            functions
                .col(quote(physical[i].name()))
                .cast(logical[i].dataType().asNullable())
                .as(logical[i].name()));
      }
    }
    columns.add(
        functions
            .udf(locator, DataTypes.IntegerType)
            .apply(functions.col("_metadata.file_path"), functions.col("_metadata.row_index"))
            .as(FILE));

    Dataset<Row> partitions =
        PartitionValues.rows(
            session,
            metadata,
            new StructType().add(FILE, DataTypes.IntegerType),
            IntStream.range(0, files.size()).mapToObj(RowFactory::create).toList(),
            files.stream().map(DataFile::partition).toList());
    return session
        .spark()
        .read()
        .schema(DataTypes.createStructType(stored))
        .option("recursiveFileLookup", true)
        .parquet(Globs.exactly(files.stream().map(file -> file.in(root))))
        .select(columns.toArray(Column[]::new))
        .join(functions.broadcast(partitions), FILE)
        .selectExpr(
            Arrays.stream(logical).map(field -> quote(field.name())).toArray(String[]::new));
  }

  private static StructType physicalSchema(TableMetadata metadata) {
    JsonNode schema = Json.read(metadata.schemaJson(), JsonNode.class);
    if (MetadataActions.mapsColumns(metadata.properties())) {
      rename(schema);
    }
    return (StructType) DataType.fromJson(Json.write(schema));
  }

  private static void rename(JsonNode node) {
    JsonNode physical = node.path("metadata").path(MetadataActions.PHYSICAL_NAME);
    if (physical.isTextual()) {
      ((ObjectNode) node).set("name", physical);
    }
    node.forEach(DataFileRows::rename);
  }

  private static long[] deletedRows(Session session, Path root, DataFile file) {
    if (file.deletions().isEmpty()) {
      return new long[0];
    }
    JsonNode json = file.deletions().get();
    var descriptor =
        new DeletionVectorDescriptor(
            json.path("storageType").asText(),
            json.path("pathOrInlineDv").asText(),
            json.hasNonNull("offset")
                ? scala.Option.apply(json.get("offset").asInt())
                : scala.Option.empty(),
            json.path("sizeInBytes").asInt(),
            json.path("cardinality").asLong(),
            scala.Option.empty());
    return new HadoopFileSystemDVStore(session.storage().hadoop()).read(descriptor, root).toArray();
  }

  /** Gives the index of a row's file, or -1 if the row is deleted. */
  private static final class Locator implements UDF2<String, Long, Integer> {
    private static final long serialVersionUID = 1;

    private final Map<String, Integer> indexes = new HashMap<>();
    private final List<long[]> deleted = new ArrayList<>();
    private final Map<String, Integer> byUri = new ConcurrentHashMap<>();

    void add(Path file, long[] deletedRows) {
      if (indexes.put(file.toUri().getPath(), deleted.size()) != null) {
        throw new IllegalStateException("Listed twice: " + file);
      }
      deleted.add(deletedRows);
    }

    @Override
    public Integer call(String uri, Long row) {
      int index =
          byUri.computeIfAbsent(
              uri, unused -> requireNonNull(indexes.get(URI.create(uri).getPath()), uri));
      return Arrays.binarySearch(deleted.get(index), row) < 0 ? index : -1;
    }
  }
}
