package dev.cairn.resolve;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.text.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One measure over the fact rows that pass every filter. A group has a row if any fact row passes.
 *
 * @param measure the measure's name, for messages only
 * @param groups the field behind each of {@link ResolvedQuery#attributes}, by column name
 */
public record Aggregate(
    String measure,
    Facts facts,
    String expr,
    Aggregation aggregation,
    List<SqlTemplate<Field>> filters,
    Map<String, Field> groups) {

  public Aggregate {
    filters = List.copyOf(filters);
    groups = Collections.unmodifiableMap(new TreeMap<>(groups));
  }

  /** Returns whether it has a value in every group that has a row. */
  public boolean neverNull() {
    return expr.strip().matches("\\d+") || aggregation.neverNull();
  }

  /** Returns SQL over the facts for the value that is aggregated, before any filter. */
  public String inputSql() {
    return aggregation.input(Sql.enclose(expr));
  }

  /** Returns Spark's own aggregate over the facts, without the filters. */
  public String sql() {
    return aggregation.sql(inputSql());
  }
}
