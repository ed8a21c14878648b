package dev.cairn.erasure;

import java.time.Instant;
import java.util.List;

/**
 * What one call has erased. It holds no key.
 *
 * @param keys how many there were
 * @param mirrors those that were brought up to date from the erased tables
 * @param outOfReach a sentence for each copy that may still have one
 */
public record Receipt(
    String entity,
    int keys,
    Instant at,
    List<Item> erased,
    List<String> mirrors,
    List<String> outOfReach) {

  /**
   * One table or snapshot, whose old versions are gone.
   *
   * @param deleted the rows that named a key
   * @param changed the rows that stay, with another value in a key's place
   */
  public record Item(String name, long deleted, long changed) {}
}
