package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.catalyst.Plans;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Globs;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.table.DataFile;
import dev.cairn.table.PartitionValues;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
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

/**
 * Reads some files of a Delta table as Delta would, which Delta itself has no public way to do. It
 * runs none of the Spark jobs in which Delta loads a table's state.
 */
final class DataFileRows {
  private static final String FILE = "__cairn_file";
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("\"(date|string|boolean|byte|short|integer|long)\"");
  private static final Pattern PLAIN_FOLDER = Pattern.compile("[A-Za-z]\\w*=[A-Za-z0-9-]+");

  private final Session session;
  private final Path root;
  private final TableMetadata metadata;
  private final boolean mapped;

  DataFileRows(Session session, FileLog log) {
    this.session = session;
    this.root = log.table();
    this.metadata = log.metadata();
    this.mapped = MetadataActions.mapsColumns(metadata.properties());
  }

  Dataset<Row> read(List<DataFile> files) {
    return read(files, file -> RowSelection.without(deletedRows(file)));
  }

  /**
   * Of a file that is on both sides with other deletion vectors, this gives only the rows in which
   * those differ.
   */
  TableChange.Sides difference(List<DataFile> removed, List<DataFile> added) {
    return new TableChange.Sides(except(removed, added), except(added, removed));
  }

  private Dataset<Row> except(List<DataFile> files, List<DataFile> others) {
    Map<DataFile, RowSelection> selections = new LinkedHashMap<>();
    Map<List<Object>, DataFile> twins = new HashMap<>();
    others.forEach(other -> twins.put(List.of(other.path(), other.partition()), other));
    for (DataFile file : files) {
      RowSelection live = RowSelection.without(deletedRows(file));
      DataFile twin = twins.get(List.of(file.path(), file.partition()));
      selections.put(file, twin == null ? live : live.among(deletedRows(twin)));
    }
    selections.values().removeIf(RowSelection::isEmpty);
    return read(List.copyOf(selections.keySet()), file -> requireNonNull(selections.get(file)));
  }

  private Dataset<Row> read(List<DataFile> files, Function<DataFile, RowSelection> selection) {
    List<DataFile> whole = new ArrayList<>();
    Map<DataFile, RowSelection> located = new LinkedHashMap<>();
    for (DataFile file : files) {
      RowSelection rows = selection.apply(file);
      if (rows.isAll() && hasPartitionInPath(file)) {
        whole.add(file);
      } else {
        located.put(file, rows);
      }
    }
    List<Dataset<Row>> parts = new ArrayList<>();
    if (!whole.isEmpty()) {
      DataFrameReader reader = session.spark().read().schema(schema(Names.PHYSICAL));
      boolean partitioned = !metadata.partitionColumns().isEmpty();
      parts.add(
          named(
              parquet(
                  partitioned
                      ? reader.option("basePath", root.toString())
                      : reader.option("recursiveFileLookup", true),
                  whole)));
    }
    if (!located.isEmpty()) {
      parts.add(located(located));
    }
    return parts.stream()
        .reduce(Dataset::union)
        .orElseGet(() -> session.spark().createDataFrame(List.<Row>of(), schema(Names.LOGICAL)));
  }

  /** Returns whether Spark would take just the log's partition values from the file's folders. */
  boolean hasPartitionInPath(DataFile file) {
    StringBuilder folders = new StringBuilder();
    for (String name : metadata.partitionColumns()) {
      String folder = name + "=" + file.partition().getOrDefault(name, "");
      boolean plainType =
          metadata.columns().stream()
              .anyMatch(
                  column ->
                      column.name().equals(name)
                          && column.textRules().isEmpty()
                          && PLAIN_TYPE.matcher(column.type()).matches());
      if (mapped || !plainType || !PLAIN_FOLDER.matcher(folder).matches()) {
        return false;
      }
      folders.append(folder).append('/');
    }
    return folders.isEmpty()
        || file.path().substring(0, file.path().lastIndexOf('/') + 1).contentEquals(folders);
  }

  /**
   * Looks each row up by its file and its position, to drop it or to give it its partition values.
   */
  private Dataset<Row> located(Map<DataFile, RowSelection> selections) {
    List<DataFile> files = List.copyOf(selections.keySet());
    Locator locator = new Locator();
    selections.forEach((file, rows) -> locator.add(file.in(root), rows));
    Map<String, String> partitionColumns = new LinkedHashMap<>();
    metadata.columns().stream()
        .filter(column -> metadata.partitionColumns().contains(column.name()))
        .forEach(column -> partitionColumns.put(column.name(), column.physical()));
    StructField[] stored =
        Arrays.stream(schema(Names.PHYSICAL).fields())
            .filter(field -> !partitionColumns.containsValue(field.name()))
            .toArray(StructField[]::new);
    Dataset<Row> rows =
        parquet(
                session
                    .spark()
                    .read()
                    .schema(new StructType(stored))
                    .option("recursiveFileLookup", true),
                files)
            .withColumn(
                FILE,
                functions
                    .udf(locator, DataTypes.IntegerType)
                    .apply(
                        functions.col("_metadata.file_path"),
                        functions.col("_metadata.row_index")));
    if (partitionColumns.isEmpty()) {
      return named(rows.where(FILE + " >= 0"));
    }
    Dataset<Row> partitions =
        PartitionValues.rows(
            session,
            metadata,
            new StructType().add(FILE, DataTypes.IntegerType),
            IntStream.range(0, files.size()).mapToObj(RowFactory::create).toList(),
            files.stream().map(DataFile::partition).toList());
    String[] names =
        Stream.concat(Stream.of(FILE), partitionColumns.values().stream()).toArray(String[]::new);
    return named(rows.join(functions.broadcast(partitions.toDF(names)), FILE));
  }

  /**
   * Spark takes a file that was cut to nothing for one without rows, so the sizes have to be those
   * of the log.
   */
  private Dataset<Row> parquet(DataFrameReader reader, List<DataFile> files) {
    Dataset<Row> rows = reader.parquet(Globs.exactly(files.stream().map(file -> file.in(root))));
    long found =
        session.capabilities().sparkInternals()
            ? Plans.listedBytes(rows)
            : files.stream()
                .flatMap(file -> session.storage().list(file.in(root)).stream())
                .mapToLong(ListedFile::size)
                .sum();
    if (found != files.stream().mapToLong(DataFile::size).sum()) {
      throw new UncheckedIOException(
          new IOException("A data file of " + root + " does not have the size that its log gives"));
    }
    return rows;
  }

  /** Takes rows with the physical columns, and returns them with the table's. */
  private Dataset<Row> named(Dataset<Row> rows) {
    StructField[] logical = schema(Names.LOGICAL).fields();
    return rows.select(
        IntStream.range(0, logical.length)
            .mapToObj(
                i -> {
                  Column stored = functions.col(quote(metadata.columns().get(i).physical()));
                  return (mapped ? stored.cast(logical[i].dataType()) : stored)
                      .as(logical[i].name(), logical[i].metadata());
                })
            .toArray(Column[]::new));
  }

  private enum Names {
    LOGICAL,
    PHYSICAL
  }

  private StructType schema(Names names) {
    JsonNode schema = Json.read(metadata.schemaJson(), JsonNode.class);
    forReaders(schema, mapped ? names : Names.LOGICAL);
    return ((StructType) DataType.fromJson(Json.write(schema))).asNullable();
  }

  /** Keeps only the comment of each field, and Spark's own notes on how its text compares. */
  private static void forReaders(JsonNode node, Names names) {
    if (node.path("metadata") instanceof ObjectNode notes) {
      if (names == Names.PHYSICAL && notes.has(MetadataActions.PHYSICAL_NAME)) {
        ((ObjectNode) node).set("name", notes.get(MetadataActions.PHYSICAL_NAME));
      }
      notes.retain(
          notes.properties().stream()
              .map(Map.Entry::getKey)
              .filter(key -> key.startsWith("__") || key.equals("comment"))
              .toList());
    }
    node.forEach(child -> forReaders(child, names));
  }

  private long[] deletedRows(DataFile file) {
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

  /** Gives the index of a row's file, or -1 if the row is not selected. */
  private static final class Locator implements UDF2<String, Long, Integer> {
    private static final long serialVersionUID = 1;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final List<RowSelection> selections = new ArrayList<>();
    private final Map<String, Integer> byUri = new ConcurrentHashMap<>();

    void add(Path file, RowSelection rows) {
      if (indexes.put(file.toUri().getPath(), selections.size()) != null) {
        throw new IllegalStateException("Listed twice: " + file);
      }
      selections.add(rows);
    }

    @Override
    public Integer call(String uri, Long row) {
      int index =
          byUri.computeIfAbsent(
              uri, unused -> requireNonNull(indexes.get(URI.create(uri).getPath()), uri));
      return selections.get(index).contains(row) ? index : -1;
    }
  }
}
