package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A value of a fact row, or of a row joined to it.
 *
 * @param join the last join on the way to the term's source; empty for the facts' own source
 */
public record Field(Optional<Join> join, SourceExpression term) {
  public static Field own(SourceExpression term) {
    return new Field(Optional.empty(), term);
  }

  public String hash() {
    return Hashes.of(join.map(Join::hash).orElse(""), term.hash());
  }

  /** Returns the joins that this field needs, each after those that its keys need. */
  public Stream<Join> joins() {
    return join.stream()
        .flatMap(
            last ->
                Stream.concat(
                    last.keys().stream().flatMap(key -> key.left().joins()), Stream.of(last)))
        .distinct();
  }
}
