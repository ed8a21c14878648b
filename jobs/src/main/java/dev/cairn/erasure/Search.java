package dev.cairn.erasure;

/** How a key is sought in one column. */
enum Search {
  NONE,
  /**
   * Nothing says where the column comes from, so only text that is a whole key counts, and no
   * number.
   */
  GUESSED,
  /** Its values may be keys. */
  EXACT,
  /** It may be text or a collection that was made from keys. */
  WITHIN;

  Search or(Search other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
