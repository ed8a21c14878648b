package dev.cairn.source.file;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.Globs;
import dev.cairn.source.csv.CsvOptions;
import dev.cairn.source.csv.CsvRows;
import dev.cairn.source.csv.CsvTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;

/** Reads the files of a {@code file:} source with defaults that drop and distort nothing. */
public final class FileReader implements PinnedFiles.Reader {
  private static final String SCHEMA = "schema";
  private static final String BASE = "basePath";

  private final Session session;
  private final Source source;
  private final String format;
  private final List<Path> all;
  private final CsvOptions csv;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Lazy<CsvRows> csvRows = new Lazy<>(this::findColumns);
  private final Lazy<String> separator = new Lazy<>(this::findSeparator);
  private final Lazy<StructType> schema = new Lazy<>(this::findSchema);
  private final Lazy<UnaryOperator<Dataset<Row>>> typed = new Lazy<>(this::findTypes);

  public FileReader(
      Session session,
      Source source,
      String format,
      Map<String, String> given,
      Path path,
      List<Path> all) {
    this.session = session;
    this.source = source;
    this.format = format;
    this.all = List.copyOf(all);
    this.csv = new CsvOptions(given);
    options.put("mode", "FAILFAST");
    options.put("mergeSchema", "true");
    if (!all.equals(List.of(path))) {
      options.put(BASE, folderOf(path).toString());
    }
    if (isCsv()) {
      options.putAll(
          Map.of("header", "true", "escape", "\"", "multiLine", "true", "enforceSchema", "false"));
      options.putAll(Map.of("ignoreLeadingWhiteSpace", "true", "ignoreTrailingWhiteSpace", "true"));
    }
    options.putAll(given);
    for (Path file : all) {
      if (file.getName().contains(":") && "file".equals(file.toUri().getScheme())) {
        throw new UserError(
            ErrorCode.SOURCE_UNREADABLE,
            "%s: Source '%s' cannot be read: Hadoop opens no local file with a colon in its name. Rename %s."
                .formatted(source.position(), source.name(), file.toUri().getPath()));
      }
    }
    if (options.containsKey(BASE) && !isOn("recursiveFileLookup")) {
      PartitionFolderCheck folders =
          new PartitionFolderCheck(source, session.storage().qualify(new Path(options.get(BASE))));
      folders.requireOneLayout(all);
      if (!options.containsKey(SCHEMA)) {
        folders.requireDistinctValues(all);
      }
    }
  }

  /** Without a schema, every file is checked when the columns are looked for. */
  @Override
  public void check(List<Path> files) {
    if (options.containsKey(SCHEMA)) {
      requireEveryRecord(files);
    }
  }

  private void requireEveryRecord(List<Path> files) {
    boolean strict = "FAILFAST".equalsIgnoreCase(options.get("mode"));
    if (format.equals("json")
        && strict
        && Stream.of("encoding", "charset", "lineSep").noneMatch(options::containsKey)) {
      new JsonRecords(new SerializableConfiguration(session.storage().hadoop()), this::isOn)
          .require(session, files);
    }
  }

  private boolean isOn(String option) {
    return Boolean.parseBoolean(options.get(option));
  }

  @Override
  public Dataset<Row> apply(List<Path> files) {
    return typed.get().apply(untyped(files));
  }

  private boolean isCsv() {
    return format.equals("csv");
  }

  /** Returns whether Spark only lists the files, for {@link CsvRows} to read. */
  private boolean listsOnly() {
    return isCsv() && !csv.needSpark();
  }

  /** Returns the folder at which {@code key=value} folders start to be columns. */
  private Path folderOf(Path path) {
    return session.storage().exists(path) ? path : folderOf(path.getParent());
  }

  private Dataset<Row> untyped(List<Path> files) {
    Dataset<Row> loaded = load(reader().schema(schema.get()), files);
    return listsOnly() ? csvRows.get().of(loaded) : loaded;
  }

  private CsvRows findColumns() {
    return new CsvRows(session.storage().hadoop(), csv, all);
  }

  private String findSeparator() {
    if (listsOnly()) {
      return csvRows.get().separator();
    }
    // Spark's reader has options for text that Cairn's refuses, so only the separators count here.
    String encoding = csv.get("encoding").or(() -> csv.get("charset")).orElse("ISO-8859-1");
    CsvOptions lenient = new CsvOptions(Map.of("encoding", encoding, "quote", ""));
    return csv.separator()
        .orElseGet(() -> new CsvRows(session.storage().hadoop(), lenient, all).separator());
  }

  private StructType findSchema() {
    String declared = options.get(SCHEMA);
    if (declared != null) {
      return StructType.fromDDL(declared);
    }
    requireEveryRecord(all);
    // To find the header of a multi-line file, Spark would take its name for a pattern.
    boolean pattern = isCsv() && all.stream().anyMatch(Globs::looksLikeOne);
    try {
      return load(pattern ? reader().option("multiLine", false) : reader(), all).schema();
    } catch (Exception e) {
      Optional<String> conflict =
          Failures.causes(e).flatMap(cause -> conflict(cause).stream()).findFirst();
      if (conflict.isEmpty()) {
        throw e;
      }
      throw new UserError(
          ErrorCode.SOURCE_UNREADABLE,
          "%s: Source '%s' cannot be read: %s"
              .formatted(source.position(), source.name(), conflict.get()),
          e);
    }
  }

  /** Says how the files disagree about their columns, if that is what Spark has found. */
  private static Optional<String> conflict(Throwable cause) {
    if (!(cause instanceof SparkThrowable spark)) {
      return Optional.empty();
    }
    Map<String, String> about = spark.getMessageParameters();
    return switch (String.valueOf(spark.getErrorClass())) {
      case "COLUMN_ALREADY_EXISTS" ->
          Optional.of(
              "Its files have the column %s twice, or in two letter cases. Spell it in one way, and once, in all of them."
                  .formatted(about.get("columnName")));
      case "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE" ->
          Optional.of(
              ("A column is %s in one of its files and %s in another. Write them with one type, or keep each kind in its own"
                      + " folder and read both in a sql_query with UNION ALL.")
                  .formatted(about.get("left"), about.get("right")));
      default -> Optional.empty();
    };
  }

  private UnaryOperator<Dataset<Row>> findTypes() {
    boolean untyped =
        isCsv() && !options.containsKey(SCHEMA) && !options.containsKey("inferSchema");
    return untyped ? CsvTypes.infer(untyped(all), csv, separator.get()) : UnaryOperator.identity();
  }

  private DataFrameReader reader() {
    DataFrameReader reader =
        session.spark().read().format(listsOnly() ? "binaryFile" : format).options(options);
    return isCsv() && csv.separator().isEmpty() ? reader.option("sep", separator.get()) : reader;
  }

  private static Dataset<Row> load(DataFrameReader reader, List<Path> files) {
    return reader.load(Globs.exactly(files.stream()));
  }
}
