package dev.cairn.model;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A key that sources are joined on.
 *
 * @param parts one part named like the entity, or several for a composite key
 */
public record Entity(
    String name, Type type, List<Part> parts, Optional<String> description, Position position) {
  /** How often a source holds each value of the key. */
  public enum Type {
    PRIMARY,
    UNIQUE,
    FOREIGN,
    NATURAL
  }

  /** One column of a key. */
  public record Part(String name, String expr) {}

  public Entity {
    parts = List.copyOf(parts);
  }

  Entity withExprs(UnaryOperator<String> change) {
    return new Entity(
        name,
        type,
        parts.stream().map(part -> new Part(part.name(), change.apply(part.expr()))).toList(),
        description,
        position);
  }

  public boolean composite() {
    return parts.size() > 1 || !parts.get(0).name().equals(name);
  }
}
