package dev.cairn.lake;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * A Parquet file as Delta's log lists it.
 *
 * @param path a URI, usually relative to the table
 * @param partition values by physical column name; a NULL value is left out
 * @param modified when it was written, in milliseconds since 1970
 * @param rows how many rows it was written with, or 0 if the log does not say
 * @param deletions the deletion vector's descriptor, if some of its rows are deleted
 */
public record DataFile(
    String path,
    Map<String, String> partition,
    long size,
    long modified,
    long rows,
    Optional<JsonNode> deletions) {
  private static final Pattern ROWS = Pattern.compile("^\\{\"numRecords\":(\\d{1,18})");

  /** Throws {@link IllegalArgumentException} if the action names no file. */
  static DataFile of(JsonNode action) {
    String path = action.path("path").asText("");
    if (path.isEmpty() || URI.create(path).isOpaque()) {
      throw new IllegalArgumentException("a file has no path");
    }
    return new DataFile(
        path,
        strings(action.path("partitionValues")),
        action.path("size").asLong(),
        action.path("modificationTime").asLong(),
        ROWS.matcher(action.path("stats").asText(""))
            .results()
            .mapToLong(found -> Long.parseLong(found.group(1)))
            .sum(),
        Optional.of(action.path("deletionVector")).filter(JsonNode::isObject));
  }

  static Map<String, String> strings(JsonNode object) {
    Map<String, String> values = new TreeMap<>();
    object.properties().stream()
        .filter(entry -> !entry.getValue().isNull())
        .forEach(entry -> values.put(entry.getKey(), entry.getValue().asText()));
    return values;
  }

  /** Returns what identifies a file and its deleted rows within a table. */
  public String key() {
    // Writers differ in what they escape, and in whether an absolute path has its scheme.
    URI uri = URI.create(path);
    return Objects.toString(uri.getAuthority(), "")
        + uri.getPath()
        + deletions
            .map(
                vector ->
                    " "
                        + vector.path("pathOrInlineDv").asText()
                        + "@"
                        + vector.path("offset").asInt())
            .orElse("");
  }

  long deletedRows() {
    return deletions.map(vector -> vector.path("cardinality").asLong()).orElse(0L);
  }

  public Path in(Path table) {
    return locate(path, table);
  }

  /** Returns where a file is, given its path in the log. */
  public static Path locate(String path, Path table) {
    Path file = new Path(URI.create(path));
    return file.isAbsolute() ? file : new Path(table, file);
  }
}
