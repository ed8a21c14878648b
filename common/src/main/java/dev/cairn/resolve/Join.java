package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Optional;

/** A LEFT JOIN to a source that holds each key once, or once at a time if it has a validity. */
public record Join(Source target, List<Key> keys, Optional<Validity> validity) {
  /** An equality between a field that is already at hand and a term of the target. */
  public record Key(Field left, SourceExpression right) {}

  /** Keeps the target's row for which {@code start <= at AND (at < end OR end IS NULL)}. */
  public record Validity(Field at, SourceExpression start, SourceExpression end) {}

  public Join {
    keys = List.copyOf(keys);
  }

  public String hash() {
    return Hashes.of(
        target.origin().hash(),
        Hashes.ofUnordered(keys.stream().map(key -> key.left().hash() + key.right().hash())),
        validity
            .map(valid -> valid.at().hash() + valid.start().hash() + valid.end().hash())
            .orElse(""));
  }
}
