package dev.cairn.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/**
 * A place in one table's history. Outside a format's own package, versions can only be stored and
 * put in order. Their numbers need not be consecutive.
 */
public record Version(@JsonValue long number) {
  /** Comes before a table's first commit. */
  public static final Version NONE = new Version(-1);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Version {}

  public boolean isAfter(Version other) {
    return number > other.number;
  }

  @Override
  public String toString() {
    return String.valueOf(number);
  }
}
