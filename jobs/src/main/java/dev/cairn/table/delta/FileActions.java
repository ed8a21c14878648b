package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.net.URI;
import java.time.LocalDate;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code add} and {@code remove} actions of Delta's log. */
final class FileActions {
  private static final Pattern ROWS = Pattern.compile("^\\{\"numRecords\":(\\d{1,18})");

  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

  private FileActions() {}

  /** Throws {@link IllegalArgumentException} if the action names no file. */
  static DataFile read(JsonNode action) {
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
  static String key(DataFile file) {
    // Writers differ in what they escape, and in whether an absolute path has its scheme.
    URI uri = URI.create(file.path());
    return Objects.toString(uri.getAuthority(), "")
        + uri.getPath()
        + file.deletions()
            .map(
                vector ->
                    " "
                        + vector.path("pathOrInlineDv").asText()
                        + "@"
                        + vector.path("offset").asInt())
            .orElse("");
  }

  static long deletedRows(DataFile file) {
    return file.deletions().map(vector -> vector.path("cardinality").asLong()).orElse(0L);
  }

  /** Returns the days that a file's partition or statistics allow. */
  static DaySet spanned(JsonNode file, TableMetadata.Column column) {
    String name = column.physical();
    JsonNode partition = file.path("partitionValues").path(name);
    if (!partition.isMissingNode()) {
      return partition.isNull() ? DaySet.UNTIMED : between(partition, partition, column);
    }
    String text = file.path("stats").asText("");
    JsonNode stats = text.isEmpty() ? Json.object() : Json.read(text, JsonNode.class);
    long nulls = stats.path("nullCount").path(name).asLong(-1);
    long rows = stats.path("numRecords").asLong(-1);
    if (rows == 0) {
      return DaySet.NONE;
    }
    if (nulls < 0) {
      return DaySet.ALL;
    }
    return nulls == rows
        ? DaySet.UNTIMED
        : between(stats.path("minValues").path(name), stats.path("maxValues").path(name), column)
            .plus(nulls > 0 ? DaySet.UNTIMED : DaySet.NONE);
  }

  private static DaySet between(JsonNode least, JsonNode most, TableMetadata.Column column) {
    Matcher first = DAY.matcher(least.asText());
    Matcher last = DAY.matcher(most.asText());
    if (!first.lookingAt() || !last.lookingAt()) {
      return DaySet.ALL;
    }
    // The log gives a timestamp in its writer's zone, and zones are up to 26 hours apart.
    int margin = column.type().equals("\"timestamp\"") ? 2 : 0;
    return DaySet.between(
        LocalDate.parse(first.group()).minusDays(margin),
        LocalDate.parse(last.group()).plusDays(margin));
  }
}
