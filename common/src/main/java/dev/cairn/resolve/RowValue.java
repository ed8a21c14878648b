package dev.cairn.resolve;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A value of each row before it is aggregated: a field, its time, or a measure's input. */
sealed interface RowValue {
  String hash();

  /** Returns a word to name its column by. */
  String label();

  /**
   * Returns the field that it is on rows that still have their own time, or that it is found by.
   */
  Field field(Facts facts);

  /** A field of the row. */
  record Of(Field field) implements RowValue {
    @Override
    public String hash() {
      return field.hash();
    }

    @Override
    public String label() {
      Set<String> words = SqlTokens.names(field.term().expr());
      return words.size() == 1 ? words.iterator().next() : "value";
    }

    @Override
    public Field field(Facts facts) {
      return field;
    }
  }

  /** The row's metric time, which a window or an offset may have moved. */
  record Time(TimeBucket cut) implements RowValue {
    static Time at(Grain grain) {
      return new Time(new TimeBucket.Period(grain));
    }

    @Override
    public String hash() {
      return Hashes.of("time", cut.hash());
    }

    @Override
    public String label() {
      return "time_" + cut.suffix();
    }

    @Override
    public Field field(Facts facts) {
      return cut.field(facts);
    }
  }

  /**
   * The time that the row had before any offset moved it. For a window's row, that of its point.
   */
  record Unshifted(Grain grain) implements RowValue {
    @Override
    public String hash() {
      return Hashes.of("unshifted", grain.id());
    }

    @Override
    public String label() {
      return "unshifted_" + grain.label();
    }

    @Override
    public Field field(Facts facts) {
      return Time.at(grain).field(facts);
    }
  }

  /**
   * What a measure aggregates.
   *
   * @param guards conditions that a row's filters imply. The expr is worked out only where they
   *     hold
   */
  record Amount(
      String label, String expr, Aggregation aggregation, List<SqlTemplate<RowValue>> guards)
      implements RowValue {
    @Override
    public String hash() {
      return Hashes.of(SqlTokens.canonical(aggregation.sql(aggregation.input(Sql.enclose(expr)))));
    }

    @Override
    public Field field(Facts facts) {
      return Field.own(SourceExpression.of(expr));
    }
  }

  /**
   * A metric over all time, for the entity that the row belongs to. Lookups nest, so each is
   * compared by a hash that is worked out once.
   */
  record Lookup(Field key, Computation metric, String hash) implements RowValue {
    /** The column that the metric is grouped by. */
    static final String KEY = "lookup__key";

    Lookup(Field key, Computation metric) {
      this(key, metric, Hashes.of("lookup", key.hash(), metric.hash()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Lookup lookup && key.equals(lookup.key) && hash.equals(lookup.hash);
    }

    @Override
    public int hashCode() {
      return hash.hashCode();
    }

    @Override
    public String label() {
      return "looked_up";
    }

    @Override
    public Field field(Facts facts) {
      return key;
    }
  }

  /** SQL over other values, at the row's own time. It reads at least one. */
  record Computed(SqlTemplate<RowValue> sql) implements RowValue {
    @Override
    public String hash() {
      return Hashes.of("computed", sql.hash(RowValue::hash));
    }

    @Override
    public String label() {
      return "computed";
    }

    @Override
    public Field field(Facts facts) {
      throw new IllegalStateException("An expression may read several fields");
    }
  }

  static List<RowValue> in(Collection<SqlTemplate<RowValue>> filters) {
    return filters.stream().flatMap(filter -> filter.holes().stream()).distinct().toList();
  }

  static String hash(Collection<SqlTemplate<RowValue>> filters) {
    return Hashes.ofUnordered(
        filters.stream().map(filter -> filter.hash(RowValue::hash)).distinct());
  }
}
