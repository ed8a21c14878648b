package dev.cairn.plan;

import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import org.jspecify.annotations.Nullable;

/**
 * A partial aggregate of one day and one group of the wide table. States merge into any coarser
 * group, so periods, windows and totals need not read the source again.
 */
public record State(Kind kind, Aggregate aggregate, String hash) {
  /** What is kept of the values. */
  public enum Kind {
    /** How many are not NULL. */
    COUNT,
    SUM,
    /** The sum inside an average, which is floating point unless the values are decimals. */
    TOTAL,
    MIN,
    MAX,
    /** Each distinct value, with how often it occurs. */
    VALUES
  }

  static State of(Kind kind, Aggregate aggregate) {
    String groups =
        Hashes.ofUnordered(
            aggregate.groups().entrySet().stream()
                .map(group -> group.getKey() + "=" + group.getValue().hash()));
    return new State(
        kind,
        aggregate,
        Hashes.of(kind.name(), aggregate.facts().hash(), valueHash(aggregate), groups));
  }

  /** Returns a hash of the value that an aggregate takes from each row. */
  public static String valueHash(Aggregate aggregate) {
    return Hashes.of(
        SqlTokens.canonical(aggregate.aggregation().input(Sql.enclose(aggregate.expr()))),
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
