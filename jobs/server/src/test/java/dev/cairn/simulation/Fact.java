package dev.cairn.simulation;

import java.time.LocalDateTime;

/**
 * A row of a source with the columns of everything that joins to it.
 *
 * @param time its metric time at the declared grain, or null
 */
record Fact(Row row, LocalDateTime time) {
  Fact at(LocalDateTime other) {
    return new Fact(row, other);
  }
}
