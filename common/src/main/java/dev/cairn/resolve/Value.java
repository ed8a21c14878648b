package dev.cairn.resolve;

import dev.cairn.model.Aggregation;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Something that each row has, before it is aggregated. */
sealed interface Value {
  String hash();

  /** Returns a word to name its column by. */
  String label();

  /**
   * Returns the field that it is on rows that still have their own time, or that it is found by.
   */
  Field field(Facts facts);

  /** A field of the row. */
  record Of(Field field) implements Value {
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
  record Time(Cut cut) implements Value {
    static Time at(Grain grain) {
      return new Time(new Cut.Period(grain));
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

  /** What a measure aggregates. */
  record Amount(String label, String expr, Aggregation aggregation) implements Value {
    @Override
    public String hash() {
      return Hashes.of(SqlTokens.canonical(aggregation.sql(aggregation.input(Sql.enclose(expr)))));
    }

    @Override
    public Field field(Facts facts) {
      return Field.own(Term.of(expr));
    }
  }

  /** A metric over all time, for the entity that the row belongs to. */
  record Lookup(Field key, Computation metric) implements Value {
    /** The column that the metric is grouped by. */
    static final String KEY = "lookup__key";

    @Override
    public String hash() {
      return Hashes.of("lookup", key.hash(), metric.hash());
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

  static List<Value> in(Collection<Template<Value>> filters) {
    return filters.stream().flatMap(filter -> filter.holes().stream()).distinct().toList();
  }

  static String hash(Collection<Template<Value>> filters) {
    return Hashes.ofUnordered(filters.stream().map(filter -> filter.hash(Value::hash)).distinct());
  }
}
