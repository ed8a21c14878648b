package dev.cairn.platform.storage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/** Cairn's own JSON. Its last key, {@code checksum}, is a hash of the text without that key. */
public final class ChecksummedJson {
  private static final String KEY = ",\"checksum\":\"";
  private static final Pattern ENDING = Pattern.compile(Pattern.quote(KEY) + "\\w*\"}");

  private ChecksummedJson() {}

  /** Returns the text for a record that has at least one key. */
  public static String write(Record value) {
    return withChecksum(Json.write(value));
  }

  /**
   * Reads what {@link #write} wrote. A text from before there were checksums has to have every key
   * that its record gives no default.
   *
   * @throws DamagedFile naming {@code file}, for any other text
   */
  public static <T extends Record> T read(Object file, String text, Class<T> type) {
    String json = text.strip();
    if (json.isEmpty()) {
      throw new DamagedFile(file, "is empty");
    }
    int key = json.lastIndexOf(KEY);
    boolean checked = key >= 0 && ENDING.matcher(json.substring(key)).matches();
    if (checked && !json.equals(withChecksum(json.substring(0, key) + "}"))) {
      throw new DamagedFile(file, "does not match its checksum");
    }
    T value;
    try {
      value = Json.read(json, type);
    } catch (UncheckedIOException e) {
      throw new DamagedFile(file, "is cut short or garbled");
    }
    if (!checked && (value == null || hasNull(Json.tree(value)))) {
      throw new DamagedFile(file, "is garbled");
    }
    return value;
  }

  private static String withChecksum(String json) {
    return json.substring(0, json.length() - 1) + KEY + Hashes.of(json) + "\"}";
  }

  private static boolean hasNull(JsonNode node) {
    for (JsonNode child : node) {
      if (hasNull(child)) {
        return true;
      }
    }
    return node.isNull();
  }
}
