package dev.cairn.table;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * A data file as a table's history lists it.
 *
 * @param path a URI, usually relative to the table
 * @param partition values by physical column name; a NULL value is left out
 * @param modified when it was written, in milliseconds since 1970
 * @param rows how many rows it was written with, or 0 if the history does not say
 * @param deletions the format's own note of which rows are deleted, if some are
 */
public record DataFile(
    String path,
    Map<String, String> partition,
    long size,
    long modified,
    long rows,
    Optional<JsonNode> deletions) {

  private static final long USUAL_BYTES_PER_ROW = 40;

  /** Returns {@link #rows}, or a guess from its size. */
  public long estimatedRows() {
    return rows > 0 ? rows : 1 + size / USUAL_BYTES_PER_ROW;
  }

  public static double bytesPerRow(List<DataFile> files) {
    return files.isEmpty()
        ? USUAL_BYTES_PER_ROW
        : (double) files.stream().mapToLong(DataFile::size).sum()
            / (double) files.stream().mapToLong(DataFile::estimatedRows).sum();
  }

  public Path in(Path table) {
    return locate(path, table);
  }

  /** Returns where a file is, given its path in the history. */
  public static Path locate(String path, Path table) {
    Path file = new Path(URI.create(path));
    return file.isAbsolute() ? file : new Path(table, file);
  }
}
