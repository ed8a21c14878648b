package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DataFile;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.schema.Type;

/**
 * Reads a small table of texts on the driver, where Delta would first run Spark jobs over its log.
 */
final class TextRows {
  private TextRows() {}

  /** See {@link dev.cairn.table.VersionedTable#textRows}. */
  static Optional<List<Map<String, String>>> of(FileLog log, String column, String prefix) {
    List<DataFile> files = log.files(log.latest());
    if (MetadataActions.mapsColumns(log.metadata().properties())
        || files.stream().anyMatch(file -> file.deletions().isPresent())) {
      return Optional.empty();
    }
    List<Path> wanted =
        log.adds(files.stream().map(DataFile::path).collect(Collectors.toSet())).stream()
            .filter(add -> mayHold(add, column, prefix))
            .map(add -> FileActions.read(add).in(log.table()))
            .toList();
    return Optional.of(
        Parallel.map(wanted, file -> read(file, log.storage())).stream()
            .flatMap(List::stream)
            .toList());
  }

  /** Every text of a file starts with what its least and its greatest have in common. */
  private static boolean mayHold(JsonNode add, String column, String prefix) {
    JsonNode stats = Json.objectIn(add.path("stats").asText("")).orElseGet(Json::object);
    String shared =
        StringUtils.getCommonPrefix(
            stats.path("minValues").path(column).asText(""),
            stats.path("maxValues").path(column).asText(""));
    return shared.startsWith(prefix) || prefix.startsWith(shared);
  }

  private static List<Map<String, String>> read(Path file, Storage storage) {
    List<Map<String, String>> rows = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), file)
            .withConf(storage.hadoop())
            .usePageChecksumVerification()
            .build()) {
      for (Group group = reader.read(); group != null; group = reader.read()) {
        Map<String, String> row = new HashMap<>();
        for (Type field : group.getType().getFields()) {
          row.put(field.getName(), group.getString(field.getName(), 0));
        }
        rows.add(row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
