package dev.cairn.server.auth;

import java.util.Optional;

/**
 * Someone who is let in.
 *
 * @param rowFilter holds for every source row that their answers read
 * @param mayRefresh whether they can start a run
 */
public record User(String name, Optional<String> rowFilter, boolean mayRefresh) {
  /** Whoever runs a command, and so can read the tables anyway. */
  public static final User LOCAL = new User("cairn", Optional.empty(), false);
}
