package dev.cairn.table.delta;

import java.io.Serializable;
import java.util.Arrays;

/** Some rows of one data file, by their positions in it. */
final class RowSelection implements Serializable {
  private static final long serialVersionUID = 1;

  private final long[] listed;
  private final boolean excludesListed;

  private RowSelection(long[] listed, boolean excludesListed) {
    this.listed = listed;
    this.excludesListed = excludesListed;
  }

  /** Returns all rows but those at some ascending positions. */
  static RowSelection without(long[] positions) {
    return new RowSelection(positions, /* excludesListed= */ true);
  }

  /** Returns those of its rows that are at some ascending positions. */
  RowSelection among(long[] positions) {
    return new RowSelection(
        Arrays.stream(positions).filter(this::contains).toArray(), /* excludesListed= */ false);
  }

  boolean contains(long position) {
    return (Arrays.binarySearch(listed, position) < 0) == excludesListed;
  }

  boolean isAll() {
    return excludesListed && listed.length == 0;
  }

  boolean isEmpty() {
    return !excludesListed && listed.length == 0;
  }
}
