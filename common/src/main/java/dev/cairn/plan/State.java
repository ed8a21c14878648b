package dev.cairn.plan;

import dev.cairn.aggregate.StateKind;
import dev.cairn.aggregate.Sum;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import org.jspecify.annotations.Nullable;

/**
 * A partial aggregate of one day and one group of the wide table. States merge into any coarser
 * group, so periods, windows and totals need not read the source again.
 */
public record State(StateKind kind, Aggregate aggregate, String hash) {

  static State of(StateKind kind, Aggregate aggregate) {
    String groups =
        Hashes.ofUnordered(
            aggregate.groups().entrySet().stream()
                .map(group -> group.getKey() + "=" + group.getValue().hash()));
    return new State(
        kind,
        aggregate,
        Hashes.of(kind.name(), aggregate.facts().hash(), valueHash(aggregate), groups));
  }

  /** Returns the state that counts this one's values that are not NULL. */
  public State countOfValues() {
    return of(StateKind.COUNT, aggregate);
  }

  /** Returns the state that counts the rows which pass this one's filters. */
  public State countOfRows() {
    return of(
        StateKind.COUNT,
        new Aggregate(
            aggregate.measure(),
            aggregate.facts(),
            "1",
            new Sum(),
            aggregate.filters(),
            aggregate.groups()));
  }

  /** Returns a hash of the value that an aggregate takes from each row. */
  public static String valueHash(Aggregate aggregate) {
    return Hashes.of(
        SqlTokens.canonical(aggregate.inputSql()),
        Hashes.ofUnordered(
            aggregate.filters().stream().map(filter -> filter.hash(Field::hash)).distinct()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof State state && hash.equals(state.hash);
  }

  @Override
  public int hashCode() {
    return hash.hashCode();
  }
}
