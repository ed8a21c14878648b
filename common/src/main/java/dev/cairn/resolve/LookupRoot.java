package dev.cairn.resolve;

import dev.cairn.model.Dimension;
import dev.cairn.model.SemanticModel;
import dev.cairn.time.Grain;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the lookup of a name starts, called its base: a source and, if a measure is read from it,
 * its metric time.
 */
record LookupRoot(SemanticModel model, Optional<Dimension> time) {
  Facts facts() {
    Dimension dimension = time.orElseThrow();
    return new Facts(model.source(), dimension.expr(), dimension.grain().orElseThrow());
  }

  /** Returns the coarsest grain of metric time among the bases. */
  static Optional<Grain> grain(Collection<LookupRoot> bases) {
    return bases.stream()
        .flatMap(base -> base.time.flatMap(Dimension::grain).stream())
        .max(Comparator.naturalOrder());
  }

  /** Names are unique, so there is no need to compare whole models. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LookupRoot base
        && model.name().equals(base.model.name())
        && time.equals(base.time);
  }

  @Override
  public int hashCode() {
    return Objects.hash(model.name(), time);
  }
}
