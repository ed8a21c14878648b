package dev.cairn.source.csv;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.source.file.PinnedFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Turns a listing of CSV files into their rows, as text. Spark's own reader cannot skip a title.
 */
public final class CsvRows implements FlatMapFunction<Row, Row> {
  private static final long serialVersionUID = 1;

  /**
   * The columns of a {@code binaryFile} listing that come before those of {@code key=value}
   * folders.
   */
  private static final int LISTING_COLUMNS = 4;

  private final SerializableConfiguration hadoop;
  private final CsvOptions options;
  private final String[] columns;
  private final String separator;

  /** Takes the columns from the first file that has any. */
  public CsvRows(Configuration hadoop, CsvOptions options, List<Path> files) {
    this.hadoop = new SerializableConfiguration(hadoop);
    this.options = options;
    for (Path path : files) {
      try (CsvFile file = open(path)) {
        if (!file.columns().isEmpty()) {
          this.columns = file.columns().toArray(String[]::new);
          this.separator = file.separator();
          return;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    throw new UserError(
        ErrorCode.SOURCE_UNREADABLE,
        "%s has no header and no rows. If it is being reloaded, wait."
            .formatted(nameOf(files.get(0))));
  }

  public String separator() {
    return separator;
  }

  /**
   * Reads the files of a {@code binaryFile} listing one by one, so {@code input_file_name()} holds.
   */
  public Dataset<Row> of(Dataset<Row> listing) {
    List<StructField> folders = Stream.of(listing.schema().fields()).skip(LISTING_COLUMNS).toList();
    StructType text = new StructType();
    for (int i = 0; i < columns.length + folders.size(); i++) {
      text = text.add("c" + i, DataTypes.StringType);
    }
    List<Column> given = new ArrayList<>(List.of(functions.col("path")));
    List<Column> named = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      if (folders.stream().map(StructField::name).noneMatch(columns[i]::equalsIgnoreCase)) {
        named.add(functions.col("c" + i).as(columns[i]));
      }
    }
    for (int i = 0; i < folders.size(); i++) {
      StructField folder = folders.get(i);
      given.add(functions.col(quote(folder.name())).cast(DataTypes.StringType));
      named.add(
          functions.col("c" + (columns.length + i)).cast(folder.dataType()).as(folder.name()));
    }
    return listing
        .select(given.toArray(Column[]::new))
        .flatMap(this, Encoders.row(text))
        .select(named.toArray(Column[]::new));
  }

  @Override
  public Iterator<Row> call(Row listed) throws IOException {
    try {
      return rows(listed);
    } catch (UserError e) {
      throw portable(e);
    }
  }

  /** A Spark Connect server cannot load Cairn's own error, and would lose its message. */
  private static UncheckedIOException portable(UserError error) {
    return new UncheckedIOException(new IOException(error.getMessage()));
  }

  private Iterator<Row> rows(Row listed) throws IOException {
    CsvFile file = open(new Path(listed.getString(0)));
    // The parser closes a file that it has read to the end, which a LIMIT does not.
    TaskContext.get()
        .addTaskCompletionListener(
            (TaskCompletionListener) task -> IOUtils.closeQuietly(file, unused -> {}));
    int[] positions = file.positionsOf(List.of(columns));
    String missing = options.get("nullValue").orElse("");
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return reading(file::hasNext);
      }

      @Override
      public Row next() {
        String[] cells = reading(file::next);
        @Nullable Object[] values = new Object[positions.length + listed.length() - 1];
        for (int i = 0; i < positions.length; i++) {
          String cell = positions[i] >= 0 && positions[i] < cells.length ? cells[positions[i]] : "";
          values[i] = cell.isEmpty() || cell.equals(missing) ? null : cell;
        }
        for (int i = 1; i < listed.length(); i++) {
          values[positions.length + i - 1] = listed.get(i);
        }
        return RowFactory.create(values);
      }
    };
  }

  private static <T> T reading(Supplier<T> step) {
    try {
      return step.get();
    } catch (UserError e) {
      throw portable(e);
    }
  }

  private CsvFile open(Path path) throws IOException {
    InputStream bytes = PinnedFiles.open(hadoop.value(), path);
    try {
      return new CsvFile(nameOf(path), bytes, options);
    } catch (IOException | RuntimeException e) {
      bytes.close();
      throw e;
    }
  }

  private static String nameOf(Path path) {
    return path.toString().replaceFirst("^file:", "");
  }
}
