package dev.cairn.table.delta;

import dev.cairn.catalog.TableFormats;
import dev.cairn.platform.storage.Storage;
import dev.cairn.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** A Delta log that a test writes line by line, as any other writer might. */
final class WrittenLog {
  static final String PROTOCOL = "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}";

  private static final Storage STORAGE =
      new Storage(Configuration::new, Storage.BarePaths.LOCAL, TableFormats.setup()::logStore);

  private final Path table;
  private long next;

  WrittenLog(Path table) {
    this.table = table;
  }

  /** Starts a log with a table of one column. */
  static WrittenLog created(Path table) {
    return new WrittenLog(table).commit(PROTOCOL, metadata("one", Map.of(), Map.of()));
  }

  static String metadata(String id, Map<String, ?> ofColumn, Map<String, String> properties) {
    Map<String, ?> column =
        Map.of("name", "city", "type", "string", "nullable", true, "metadata", ofColumn);
    String schema = Json.write(Map.of("type", "struct", "fields", List.of(column)));
    return Json.write(
        Map.of("metaData", Map.of("id", id, "schemaString", schema, "configuration", properties)));
  }

  static String needs(String feature) {
    return Json.write(
        Map.of("protocol", Map.of("minReaderVersion", 3, "readerFeatures", List.of(feature))));
  }

  static String operation(String name) {
    return "{\"commitInfo\":{\"operation\":\"%s\"}}".formatted(name);
  }

  static String file(String kind, String path, long size, boolean dataChange) {
    return Json.write(Map.of(kind, Map.of("path", path, "size", size, "dataChange", dataChange)));
  }

  static String add(String path) {
    return file("add", path, 1, true);
  }

  static String remove(String path) {
    return file("remove", path, 1, true);
  }

  WrittenLog commit(String... lines) {
    return write(String.format(Locale.ROOT, "%020d.json", next++), String.join("\n", lines));
  }

  WrittenLog write(String name, String text) {
    try {
      Files.writeString(Files.createDirectories(table.resolve("_delta_log")).resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  FileLog open() {
    return FileLog.open(STORAGE, new org.apache.hadoop.fs.Path(table.toString())).orElseThrow();
  }
}
