package dev.cairn.resolve;

import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.SemanticModel;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The joins that lead from a source to the one that holds an element. */
record JoinPath(SemanticModel start, List<Hop> hops) {
  /** A join on the entity of this name. */
  record Hop(String entity, SemanticModel target) {}

  JoinPath {
    hops = List.copyOf(hops);
  }

  SemanticModel end() {
    return hops.isEmpty() ? start : hops.get(hops.size() - 1).target();
  }

  JoinPath plus(Hop hop) {
    return new JoinPath(start, ProjectIndex.concat(hops, List.of(hop)));
  }

  /**
   * Returns the last join.
   *
   * @param at the time at which rows with a validity are taken; without one, all of them are
   */
  Optional<Join> join(Optional<Field> at) {
    Optional<Join> last = Optional.empty();
    SemanticModel from = start;
    for (Hop hop : hops) {
      List<Join.Key> keys = entityKeys(from, last, hop);
      for (Dimension right : hop.target().dimensions()) {
        Optional<Join.Key> key = partitionKey(from, last, right);
        if (key.isEmpty() && start.dialect() == Dialect.DBT) {
          key = partitionKey(start, Optional.empty(), right);
        }
        key.ifPresent(keys::add);
      }
      last =
          Optional.of(
              new Join(
                  hop.target().source(), keys, at.flatMap(time -> validity(hop.target(), time))));
      from = hop.target();
    }
    return last;
  }

  boolean hasValidity() {
    return hops.stream().anyMatch(hop -> hop.target().bound(Dimension.Bound.START).isPresent());
  }

  /** Returns a validity bound, which is never truncated. */
  static SourceExpression exact(Dimension bound) {
    return SourceExpression.time(bound.expr(), Grain.NANOSECOND);
  }

  private static List<Join.Key> entityKeys(SemanticModel from, Optional<Join> last, Hop hop) {
    Entity left = from.entity(hop.entity()).orElseThrow();
    Entity right = hop.target().entity(hop.entity()).orElseThrow();
    List<Entity.Part> leftParts = byName(left);
    List<Entity.Part> rightParts = byName(right);
    if (!leftParts.stream()
        .map(Entity.Part::name)
        .toList()
        .equals(rightParts.stream().map(Entity.Part::name).toList())) {
      throw ErrorCollector.at(
          left.position(),
          "'%s' has other parts here than at %s. Give both the same."
              .formatted(left.name(), right.position()));
    }
    List<Join.Key> keys = new ArrayList<>();
    for (int i = 0; i < leftParts.size(); i++) {
      keys.add(
          new Join.Key(
              new Field(last, SourceExpression.of(leftParts.get(i).expr())),
              SourceExpression.of(rightParts.get(i).expr())));
    }
    return keys;
  }

  private static List<Entity.Part> byName(Entity entity) {
    return entity.parts().stream().sorted(Comparator.comparing(Entity.Part::name)).toList();
  }

  private static Optional<Join.Key> partitionKey(
      SemanticModel from, Optional<Join> last, Dimension right) {
    if (!right.partition()) {
      return Optional.empty();
    }
    return from.dimension(right.name())
        .filter(Dimension::partition)
        .map(
            left -> {
              Optional<Grain> grain =
                  Stream.concat(left.grain().stream(), right.grain().stream())
                      .max(Comparator.naturalOrder());
              return new Join.Key(
                  new Field(last, new SourceExpression(left.expr(), grain)),
                  new SourceExpression(right.expr(), grain));
            });
  }

  private static Optional<Join.Validity> validity(SemanticModel target, Field at) {
    return target
        .bound(Dimension.Bound.START)
        .flatMap(
            start ->
                target
                    .bound(Dimension.Bound.END)
                    .map(end -> new Join.Validity(at, exact(start), exact(end))));
  }
}
