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

  /** The bytes of each slot's code, the low one first. */
  private final byte[] codes;

  /** Whether a code takes two bytes. With one, twice as many keys stay in the processor's cache. */
  private final boolean wide;

  /** Empty if the keys are dense. */
  private final long[] keys;

  KeyIndex(long least, long most, int count, int greatestCode) {
    this.least = least;
    this.most = most;
    boolean dense = most - least >= 0 && most - least <= (long) DENSE_SLOTS * count;
    int slots = dense ? (int) (most - least) + 1 : Integer.highestOneBit(3 * count + 1);
    this.wide = greatestCode > 0xFF;
    this.codes = new byte[wide ? 2 * slots : slots];
    this.keys = new long[dense ? 0 : slots];
  }

  /** Returns false if the key was there already. */
  boolean put(long key, int code) {
    int slot = slot(key);
    boolean free = code(slot) == 0;
    if (wide) {
      codes[2 * slot] = (byte) code;
      codes[2 * slot + 1] = (byte) (code >> Byte.SIZE);
    } else {
      codes[slot] = (byte) code;
    }
    if (keys.length > 0) {
      keys[slot] = key;
    }
    return free;
  }

  int get(long key) {
    return key < least || key > most ? 0 : code(slot(key));
  }

  private int code(int slot) {
    return wide
        ? (codes[2 * slot] & 0xFF) | (codes[2 * slot + 1] & 0xFF) << Byte.SIZE
        : codes[slot] & 0xFF;
  }

  private int slot(long key) {
    if (keys.length == 0) {
      return (int) (key - least);
    }
    int slot = GroupKeys.mix(key) & (keys.length - 1);
    while (code(slot) != 0 && keys[slot] != key) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
  }
}
