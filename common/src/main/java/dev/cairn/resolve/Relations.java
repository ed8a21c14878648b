package dev.cairn.resolve;

import dev.cairn.model.Source;

/** What generated SQL needs to know about the sources. */
public interface Relations {
  /** The types that a time may have in a source. */
  enum TimeType {
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    TEXT
  }

  /** Returns SQL that names the source's rows, ready for a FROM clause. */
  String of(Source source);

  /** Returns the type of a time expression over the source, and refuses what is not a time. */
  TimeType timeType(Source source, String expr);
}
