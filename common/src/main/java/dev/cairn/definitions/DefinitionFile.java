package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.Locale;

/**
 * The text of one definition file.
 *
 * @param path a local path or a Hadoop URI, as errors show it
 */
public record DefinitionFile(String path, String text) {
  /** Returns the last part of the path, in lower case. */
  String name() {
    return path.substring(lastSeparator() + 1).toLowerCase(Locale.ROOT);
  }

  /** Returns the last part of the path as it is written, without its ending. */
  String stem() {
    return path.substring(lastSeparator() + 1).replaceFirst("\\.[^.]*$", "");
  }

  /** Returns the text without a byte-order mark. */
  String content() {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  Position start() {
    return new Position(path, 1);
  }

  static String folderOf(String path) {
    int end = lastSeparator(path);
    return end < 0 ? "." : path.substring(0, Math.max(end, 1));
  }

  private int lastSeparator() {
    return lastSeparator(path);
  }

  private static int lastSeparator(String path) {
    return Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'));
  }
}
