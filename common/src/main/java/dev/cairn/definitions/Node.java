package dev.cairn.definitions;

import dev.cairn.model.Position;
import java.util.List;

/** A parsed YAML or JSON value that knows its line. */
sealed interface Node {
  Position position();

  /** A null, or a key that is not there. */
  record Absent(Position position) implements Node {}

  /** A string, a number or a boolean, as written. */
  record Scalar(String text, Position position) implements Node {}

  record Sequence(List<Node> items, Position position) implements Node {}

  /** Keys in their order, repeats included. */
  record Mapping(List<Entry> entries, Position position) implements Node {}

  record Entry(String key, Position position, Node value) {}
}
