package dev.cairn.model;

import java.util.List;

/**
 * A key that sources are joined on.
 *
 * @param parts one part named like the entity, or several for a composite key
 */
public record Entity(String name, Type type, List<Part> parts, Position position) {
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

  public boolean composite() {
    return parts.size() > 1 || !parts.get(0).name().equals(name);
  }
}
