package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.List;

/** A parsed YAML or JSON value that knows its line. */
sealed interface YamlNode {
  Position position();

  /** A null, or a key that is not there. */
  record Absent(Position position) implements YamlNode {}

  /** A string, a number or a boolean, as written. */
  record Scalar(String text, Position position) implements YamlNode {}

  record Sequence(List<YamlNode> items, Position position) implements YamlNode {}

  /** Keys in their order, repeats included. */
  record Mapping(List<Entry> entries, Position position) implements YamlNode {}

  record Entry(String key, Position position, YamlNode value) {}
}
