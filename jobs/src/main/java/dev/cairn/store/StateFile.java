package dev.cairn.store;

import dev.cairn.catalog.Warehouse;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.FileStamp;
import dev.cairn.platform.storage.Globs;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.StatePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** State in files. */
record StateFile(Warehouse warehouse, Path path) implements StatePath {
  /** Written after the rows, so it shows that they are whole. */
  private static final String SCHEMA = "_schema.json";

  private static final String MANIFEST = "_files.json";

  /** The files of some rows, by name. Rows from before there were manifests have none. */
  record Manifest(Map<String, FileStamp> files) {}

  @Override
  public StatePath child(String name) {
    return new StateFile(warehouse, new Path(path, name));
  }

  @Override
  public List<String> list() {
    return warehouse.storage().list(path).stream().map(ListedFile::name).toList();
  }

  @Override
  public Optional<String> read() {
    return warehouse.storage().read(path);
  }

  @Override
  public void replace(String text) {
    warehouse.storage().replace(path, text);
  }

  @Override
  public boolean create(String text) {
    return warehouse.storage().create(path, text);
  }

  @Override
  public boolean isRows() {
    return warehouse
        .storage()
        .on(path, files -> files.exists(path) && files.getFileStatus(path).isDirectory());
  }

  @Override
  public boolean hasRows() {
    return isWhole(UnaryOperator.identity());
  }

  @Override
  public Optional<Dataset<Row>> rows() {
    return isWhole(FileStamp::withoutTime) ? columns().map(this::parquet) : Optional.empty();
  }

  @Override
  public void write(Dataset<Row> rows) {
    Failures.during(
        path + " was not written",
        () -> {
          rows.write().mode("overwrite").parquet(path.toString());
          return path;
        });
    child(SCHEMA).replace(rows.schema().json());
    Map<String, FileStamp> stamps = new TreeMap<>();
    files().forEach((name, file) -> stamps.put(name, FileStamp.of(warehouse.storage(), file)));
    child(MANIFEST).replace(new Manifest(stamps));
  }

  @Override
  public void report(DamagedFile damage) {
    warehouse.damage().add(damage);
  }

  @Override
  public void delete() {
    warehouse.storage().delete(path);
  }

  @Override
  public Optional<Path> file() {
    return Optional.of(path);
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private boolean isWhole(UnaryOperator<FileStamp> rigour) {
    Map<String, ListedFile> files = files();
    Optional<Manifest> manifest = child(MANIFEST).read(Manifest.class);
    List<DamagedFile> damage = new ArrayList<>();
    if (manifest.isPresent()) {
      manifest
          .get()
          .files()
          .forEach(
              (name, stamp) ->
                  rigour
                      .apply(stamp)
                      .problem(warehouse.storage(), Optional.ofNullable(files.get(name)))
                      .ifPresent(problem -> damage.add(new DamagedFile(child(name), problem))));
    } else if (!files.containsKey(SCHEMA) || files.size() == 1) {
      damage.add(new DamagedFile(this, files.isEmpty() ? "is missing" : "has lost files"));
    }
    damage.forEach(this::report);
    return damage.isEmpty();
  }

  private Map<String, ListedFile> files() {
    return warehouse.storage().list(path).stream()
        .filter(file -> file.name().equals(SCHEMA) || file.name().endsWith(".parquet"))
        .collect(Collectors.toMap(ListedFile::name, file -> file));
  }

  @Override
  public Optional<StructType> columns() {
    Optional<String> json = child(SCHEMA).read();
    try {
      return json.map(text -> (StructType) DataType.fromJson(text));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      report(new DamagedFile(child(SCHEMA), "is cut short or garbled"));
      return Optional.empty();
    }
  }

  private Dataset<Row> parquet(StructType schema) {
    return warehouse
        .session()
        .spark()
        .read()
        .schema(schema)
        .parquet(Globs.exactly(Stream.of(path)));
  }
}
