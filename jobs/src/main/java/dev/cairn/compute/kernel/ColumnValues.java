package dev.cairn.compute.kernel;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The values of one column that are not NULL, each with its group and its weight. */
final class ColumnValues implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int DIGIT_BITS = 11;

  /** Numbers the values of a {@link LongEncoding#CODED} column. */
  final GroupKeys codes = new GroupKeys();

  transient long[] values = new long[0];
  transient int[] groups = new int[0];
  int size;
  private final boolean coded;
  private final boolean weighted;
  private transient long[] weights = new long[0];

  ColumnValues(boolean coded, boolean weighted) {
    this.coded = coded;
    this.weighted = weighted;
  }

  long weight(int entry) {
    return weighted ? weights[entry] : 1;
  }

  /** Returns the memory that these entries take while they are sorted. */
  long bytes() {
    return (weighted ? 48L : 28L) * values.length + codes.bytes();
  }

  void add(long value, int group, long weight) {
    if (size == values.length) {
      resize(size + (size >> 1) + 256);
    }
    values[size] = value;
    groups[size] = group;
    if (weighted) {
      weights[size] = weight;
    }
    size++;
  }

  /** Adds another's entries, each to the group here that {@code targets} names. */
  void addAll(ColumnValues other, int[] targets) {
    if (size + other.size > values.length) {
      resize(Math.max(size + other.size, size + (size >> 1)));
    }
    int[] recoded = new int[other.codes.size()];
    Arrays.setAll(recoded, code -> codes.numberOf(other.codes, code));
    for (int i = 0; i < other.size; i++) {
      add(
          coded ? recoded[(int) other.values[i]] : other.values[i],
          targets[other.groups[i]],
          other.weight(i));
    }
  }

  /** Deals the entries out so that equal values land together, whichever task deals them. */
  List<ColumnValues> split(int buckets) {
    if (buckets == 1) {
      codes.trim();
      return List.of(this);
    }
    List<ColumnValues> parts =
        Stream.generate(() -> new ColumnValues(coded, weighted)).limit(buckets).toList();
    for (int i = 0; i < size; i++) {
      ColumnValues part =
          parts.get(
              (coded ? GroupKeys.mix(codes.hash((int) values[i])) : GroupKeys.mix(values[i]))
                  % buckets);
      part.add(
          coded ? part.codes.numberOf(codes, (int) values[i]) : values[i], groups[i], weight(i));
    }
    parts.forEach(part -> part.codes.trim());
    return parts;
  }

  /** Sorts by value, with a radix sort over only those bits in which the values differ. */
  void sort() {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      least = Math.min(least, values[i]);
      most = Math.max(most, values[i]);
    }
    int bits = size < 2 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(most - least);
    ColumnValues spare = new ColumnValues(coded, weighted);
    spare.resize(bits == 0 ? 0 : size);
    for (int shift = 0; shift < bits; shift += DIGIT_BITS) {
      scatter(spare, least, shift);
      swap(spare);
    }
  }

  private void scatter(ColumnValues into, long least, int shift) {
    int mask = (1 << DIGIT_BITS) - 1;
    int[] next = new int[mask + 2];
    for (int i = 0; i < size; i++) {
      next[((int) ((values[i] - least) >>> shift) & mask) + 1]++;
    }
    for (int digit = 1; digit <= mask; digit++) {
      next[digit] += next[digit - 1];
    }
    for (int i = 0; i < size; i++) {
      int to = next[(int) ((values[i] - least) >>> shift) & mask]++;
      into.values[to] = values[i];
      into.groups[to] = groups[i];
      if (weighted) {
        into.weights[to] = weights[i];
      }
    }
  }

  private void swap(ColumnValues other) {
    long[] oldValues = values;
    int[] oldGroups = groups;
    long[] oldWeights = weights;
    values = other.values;
    groups = other.groups;
    weights = other.weights;
    other.values = oldValues;
    other.groups = oldGroups;
    other.weights = oldWeights;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    PackedLongs.write(out, size, entry -> values[entry]);
    PackedLongs.write(out, size, entry -> groups[entry]);
    if (weighted) {
      PackedLongs.write(out, size, entry -> weights[entry]);
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    values = PackedLongs.read(in, size);
    long[] numbers = PackedLongs.read(in, size);
    groups = new int[size];
    for (int i = 0; i < size; i++) {
      groups[i] = (int) numbers[i];
    }
    weights = weighted ? PackedLongs.read(in, size) : new long[0];
  }

  private void resize(int capacity) {
    values = Arrays.copyOf(values, capacity);
    groups = Arrays.copyOf(groups, capacity);
    weights = Arrays.copyOf(weights, weighted ? capacity : 0);
  }
}
