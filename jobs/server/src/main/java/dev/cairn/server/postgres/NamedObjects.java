package dev.cairn.server.postgres;

import dev.cairn.server.sql.SqlState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The prepared statements and the portals of one connection, in bounded memory. Those without a
 * name are replaced by the next.
 */
final class NamedObjects {
  private static final int MOST_STATEMENTS = 1_000;
  private static final long MOST_CHARACTERS = 2_000_000;
  private static final int MOST_PORTALS = 32;
  private static final long MOST_VALUES = 2_000_000;

  private final Map<String, Prepared> statements = new HashMap<>();
  private final Map<String, Portal> portals = new HashMap<>();

  void prepare(String name, Prepared statement) {
    if (!name.isEmpty()) {
      if (statements.containsKey(name)) {
        throw SqlState.DUPLICATE_STATEMENT.error(
            "The prepared statement '%s' exists already.".formatted(name));
      }
      long characters =
          statements.entrySet().stream()
              .mapToLong(
                  own ->
                      own.getKey().length()
                          + own.getValue()
                              .statement()
                              .map(known -> known.text().length())
                              .orElse(0))
              .sum();
      if (statements.size() >= MOST_STATEMENTS || characters > MOST_CHARACTERS) {
        throw SqlState.TOO_LARGE.error(
            "A connection can keep %d prepared statements, of %d characters in all. Close some."
                .formatted(MOST_STATEMENTS, MOST_CHARACTERS));
      }
    }
    statements.put(name, statement);
  }

  Prepared statement(String name) {
    return Optional.ofNullable(statements.get(name))
        .orElseThrow(
            () ->
                SqlState.UNKNOWN_STATEMENT.error(
                    "There is no prepared statement '%s'.".formatted(name)));
  }

  void open(String name, Portal portal) {
    if (!name.isEmpty() && portals.containsKey(name)) {
      throw SqlState.DUPLICATE_CURSOR.error("The cursor '%s' exists already.".formatted(name));
    }
    if (!name.isEmpty()
        && (portals.size() >= MOST_PORTALS
            || portals.values().stream().mapToLong(Portal::values).sum() > MOST_VALUES)) {
      throw SqlState.TOO_LARGE.error(
          "A connection can keep %d cursors open, with %d values in all. Close some."
              .formatted(MOST_PORTALS, MOST_VALUES));
    }
    portals.put(name, portal);
  }

  Portal portal(String name) {
    return Optional.ofNullable(portals.get(name))
        .orElseThrow(
            () -> SqlState.UNKNOWN_CURSOR.error("There is no cursor '%s'.".formatted(name)));
  }

  void close(boolean statement, String name) {
    (statement ? statements : portals).remove(name);
  }

  void closeAll(boolean ofStatements) {
    (ofStatements ? statements : portals).clear();
  }

  void endTransaction() {
    portals.values().removeIf(portal -> !portal.isHeld());
  }
}
