package dev.cairn.model;

import dev.cairn.time.Span;

/** Which earlier time an input of a derived metric is read at. */
public sealed interface Offset {
  /** A fixed length earlier. */
  record By(Span length) implements Offset {}

  /** At the start of the period, of a standard or a custom grain. */
  record ToGrain(LocatedText grain) implements Offset {}

  /** Some periods of a custom grain earlier. */
  record Custom(int count, String grain) implements Offset {}
}
