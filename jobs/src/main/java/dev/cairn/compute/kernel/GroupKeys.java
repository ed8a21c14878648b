package dev.cairn.compute.kernel;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Numbers distinct rows from 0, by their bytes. */
final class GroupKeys implements Serializable {
  private static final long serialVersionUID = 1;

  private long[] words = new long[64];
  private int[] starts = new int[17];
  private int size;

  /** Holds a key's number plus one, or 0. It is not shipped: a received dictionary is only read. */
  private transient int[] slots = new int[32];

  int size() {
    return size;
  }

  long bytes() {
    return 8L * words.length + 20L * starts.length;
  }

  int numberOf(UnsafeRow row) {
    return numberOf(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes() >> 3);
  }

  /** Returns the number here of a key of another dictionary. */
  int numberOf(GroupKeys other, int key) {
    return numberOf(other.words, other.offset(key), other.length(key));
  }

  /** Returns a hash that is the same in every dictionary. */
  int hash(int key) {
    return hash(words, offset(key), length(key));
  }

  UnsafeRow row(int key, int fields) {
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(words, offset(key), length(key) << 3);
    return row;
  }

  /** Gives back spare room before shipping. */
  void trim() {
    words = Arrays.copyOf(words, starts[size]);
    starts = Arrays.copyOf(starts, size + 1);
  }

  private int numberOf(Object base, long offset, int length) {
    int mask = slots.length - 1;
    int slot = hash(base, offset, length) & mask;
    for (int found = slots[slot]; found != 0; found = slots[slot]) {
      if (matches(found - 1, base, offset, length)) {
        return found - 1;
      }
      slot = (slot + 1) & mask;
    }
    append(base, offset, length);
    slots[slot] = size;
    if (2 * size > mask) {
      rehash();
    }
    return size - 1;
  }

  private boolean matches(int key, Object base, long offset, int length) {
    if (length(key) != length) {
      return false;
    }
    int start = starts[key];
    long difference = 0;
    for (int i = 0; i < length; i++) {
      difference |= words[start + i] ^ Platform.getLong(base, offset + 8L * i);
    }
    return difference == 0;
  }

  private void append(Object base, long offset, int length) {
    int start = starts[size];
    if (start + length > words.length) {
      words = Arrays.copyOf(words, 2 * (start + length));
    }
    if (size + 2 > starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    Platform.copyMemory(base, offset, words, Platform.LONG_ARRAY_OFFSET + 8L * start, 8L * length);
    starts[++size] = start + length;
  }

  private void rehash() {
    slots = new int[2 * slots.length];
    int mask = slots.length - 1;
    for (int key = 0; key < size; key++) {
      int slot = hash(key) & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = key + 1;
    }
  }

  private long offset(int key) {
    return Platform.LONG_ARRAY_OFFSET + 8L * starts[key];
  }

  private int length(int key) {
    return starts[key + 1] - starts[key];
  }

  private static int hash(Object base, long offset, int length) {
    long hash = 0;
    for (int i = 0; i < length; i++) {
      hash = Long.rotateLeft(hash, 27) * 31 + Platform.getLong(base, offset + 8L * i);
    }
    return mix(hash);
  }

  static int mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 33);
  }
}
