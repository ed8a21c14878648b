package dev.cairn.compute.kernel;

import java.io.Serializable;

/**
 * Maps whole-number keys to small codes, in as little memory as a lookup can touch. Code 0 means no
 * such key.
 */
final class KeyIndex implements Serializable {
  private static final long serialVersionUID = 1;

  /** Up to this many slots a key, an array indexed by the key is no larger than a hash table. */
  private static final int DENSE_SLOTS = 8;

  private final long least;
  private final long most;
  private final char[] codes;

  /** Empty if the keys are dense. */
  private final long[] keys;

  KeyIndex(long least, long most, int count) {
    this.least = least;
    this.most = most;
    boolean dense = most - least >= 0 && most - least <= (long) DENSE_SLOTS * count;
    this.codes = new char[dense ? (int) (most - least) + 1 : Integer.highestOneBit(3 * count + 1)];
    this.keys = new long[dense ? 0 : codes.length];
  }

  /** Returns false if the key was there already. */
  boolean put(long key, int code) {
    int slot = slot(key);
    boolean free = codes[slot] == 0;
    codes[slot] = (char) code;
    if (keys.length > 0) {
      keys[slot] = key;
    }
    return free;
  }

  int get(long key) {
    return key < least || key > most ? 0 : codes[slot(key)];
  }

  private int slot(long key) {
    if (keys.length == 0) {
      return (int) (key - least);
    }
    int slot = GroupKeys.mix(key) & (keys.length - 1);
    while (codes[slot] != 0 && keys[slot] != key) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
  }
}
