package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import java.util.function.UnaryOperator;

/** What generated SQL needs to know about the sources. */
public interface SourceRelations {
  /** The types that a time may have in a source. */
  enum TimeType {
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    TEXT
  }

  /** Returns SQL that names the source's rows, ready for a FROM clause. */
  String of(Source source);

  /**
   * Returns the same for facts of which only some days are read. The other days may be left out.
   */
  default String of(Facts facts, DaySet days) {
    return of(facts.source());
  }

  /** Returns the same for a joined source. The rows that no fact is joined to may be left out. */
  default String of(Join join) {
    return of(join.target());
  }

  /** Returns the type of a time expression over the source, and refuses what is not a time. */
  TimeType timeType(Source source, String expr);

  /**
   * Runs a query whose rows are a first and a last DATE, and returns the days between each pair. A
   * row with a NULL has none.
   *
   * @param query gives the SQL, from SQL that names the source's rows
   */
  DaySet days(Source source, UnaryOperator<String> query);

  /** Returns whether a filter decides alike each time that it meets the same values. */
  boolean decidesAlike(String filter);
}
