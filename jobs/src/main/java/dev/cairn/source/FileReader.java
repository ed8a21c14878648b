package dev.cairn.source;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Lazy;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Reads the files of a {@code file:} source with defaults that drop and distort nothing. */
final class FileReader implements Function<List<Path>, Dataset<Row>> {
  private static final String SCHEMA = "schema";

  private final Engine engine;
  private final String format;
  private final List<Path> all;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Lazy<Map<String, String>> separator = new Lazy<>(this::separator);
  private final Lazy<StructType> schema = new Lazy<>(this::findSchema);
  private final Lazy<UnaryOperator<Dataset<Row>>> typed = new Lazy<>(this::findTypes);

  FileReader(Engine engine, String format, Map<String, String> given, Path path, List<Path> all) {
    this.engine = engine;
    this.format = format;
    this.all = List.copyOf(all);
    // The files are listed already, and their names may hold brackets.
    options.put("__globPaths__", "false");
    options.put("mode", "FAILFAST");
    options.put("mergeSchema", "true");
    if (!all.equals(List.of(path))) {
      options.put("basePath", folderOf(path).toString());
    }
    if (format.equals("csv")) {
      options.putAll(
          Map.of("header", "true", "escape", "\"", "multiLine", "true", "enforceSchema", "false"));
      options.putAll(Map.of("ignoreLeadingWhiteSpace", "true", "ignoreTrailingWhiteSpace", "true"));
    }
    options.putAll(given);
  }

  /** Returns the separator of a CSV file's header, unless the user has named one. */
  private Map<String, String> separator() {
    if (!format.equals("csv") || options.containsKey("sep") || options.containsKey("delimiter")) {
      return Map.of();
    }
    String header =
        engine
            .storage()
            .lines(
                all.get(0), lines -> lines.filter(line -> !line.isBlank()).findFirst().orElse(""))
            .orElse("");
    var settings = new CsvParserSettings();
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    var parser = new CsvParser(settings);
    // A compressed file has no header to look at.
    if (header.codePoints().anyMatch(code -> code < '\t' || code == '\uFFFD')) {
      return Map.of();
    }
    parser.parseAll(new StringReader(header + "\n"));
    return Optional.of(parser.getDetectedFormat().getDelimiterString())
        .filter(";\t|"::contains)
        .map(found -> Map.of("sep", found))
        .orElse(Map.of());
  }

  /** Returns the folder at which {@code key=value} folders start to be columns. */
  private Path folderOf(Path path) {
    return engine.storage().exists(path) ? path : folderOf(path.getParent());
  }

  @Override
  public Dataset<Row> apply(List<Path> files) {
    return typed.get().apply(untyped(files));
  }

  private Dataset<Row> untyped(List<Path> files) {
    return load(reader().schema(schema.get()), files);
  }

  private StructType findSchema() {
    String declared = options.get(SCHEMA);
    if (declared != null) {
      return StructType.fromDDL(declared);
    }
    // To find the header of a multi-line file, Spark would take its name for a pattern.
    boolean pattern =
        format.equals("csv")
            && all.stream().anyMatch(file -> file.toString().matches(".*[\\[{*?\\\\].*"));
    return load(pattern ? reader().option("multiLine", false) : reader(), all).schema();
  }

  private UnaryOperator<Dataset<Row>> findTypes() {
    boolean untyped =
        format.equals("csv") && !options.containsKey(SCHEMA) && !options.containsKey("inferSchema");
    return untyped ? CsvTypes.infer(untyped(all)) : UnaryOperator.identity();
  }

  private DataFrameReader reader() {
    return engine.spark().read().format(format).options(options).options(separator.get());
  }

  private static Dataset<Row> load(DataFrameReader reader, List<Path> files) {
    return reader.load(files.stream().map(Path::toString).toArray(String[]::new));
  }
}
