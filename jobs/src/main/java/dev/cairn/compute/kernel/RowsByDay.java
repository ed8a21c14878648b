package dev.cairn.compute.kernel;

import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Holds back rows that come in no order of time, and hands them on day by day. A day's groups then
 * stay in the processor's cache while its rows are added. The day is a row's first field.
 */
final class RowsByDay {
  /** Days that are this far apart share a bucket, which only makes their runs shorter. */
  private static final int BUCKETS = 1 << 13;

  private static final int READ_AHEAD = 64;
  private static final int WORDS_PER_CACHE_LINE = 8;

  @SuppressWarnings("unused") // The compiler would drop reads whose values go nowhere.
  private long touched;

  private long[] words = new long[0];
  private int[] starts = new int[1];
  private int[] buckets = new int[0];
  private int size;
  private int fields;

  long bytes() {
    return 8L * starts[size] + 12L * size;
  }

  void add(UnsafeRow row) {
    int start = starts[size];
    int end = start + (row.getSizeInBytes() >> 3);
    if (end > words.length) {
      words = Arrays.copyOf(words, end + (end >> 1));
    }
    if (size == buckets.length) {
      buckets = Arrays.copyOf(buckets, 2 * size + 16);
      starts = Arrays.copyOf(starts, buckets.length + 1);
    }
    row.writeToMemory(words, Platform.LONG_ARRAY_OFFSET + 8L * start);
    fields = row.numFields();
    buckets[size] = row.getInt(0) & (BUCKETS - 1);
    starts[++size] = end;
  }

  /** Hands on every row and forgets it. A row is valid only during its call. */
  void drain(Consumer<UnsafeRow> consumer) {
    UnsafeRow row = new UnsafeRow(fields);
    int[] order = order();
    for (int i = 0; i < size; i++) {
      if (i % READ_AHEAD == 0) {
        fetch(order, i, Math.min(size, i + READ_AHEAD));
      }
      int index = order[i];
      row.pointTo(
          words,
          Platform.LONG_ARRAY_OFFSET + 8L * starts[index],
          (starts[index + 1] - starts[index]) << 3);
      consumer.accept(row);
    }
    size = 0;
  }

  /** Touches some rows, so that the processor waits for them together and not one by one. */
  private void fetch(int[] order, int from, int to) {
    for (int i = from; i < to; i++) {
      for (int word = starts[order[i]]; word < starts[order[i] + 1]; word += WORDS_PER_CACHE_LINE) {
        touched += words[word];
      }
      touched += words[starts[order[i] + 1] - 1];
    }
  }

  /** Returns the rows' indexes by bucket, from a counting sort. */
  private int[] order() {
    int[] next = new int[BUCKETS + 1];
    for (int i = 0; i < size; i++) {
      next[buckets[i] + 1]++;
    }
    for (int bucket = 1; bucket < BUCKETS; bucket++) {
      next[bucket] += next[bucket - 1];
    }
    int[] order = new int[size];
    for (int i = 0; i < size; i++) {
      order[next[buckets[i]]++] = i;
    }
    return order;
  }
}
