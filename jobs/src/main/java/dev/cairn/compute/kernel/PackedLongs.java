package dev.cairn.compute.kernel;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntToLongFunction;

/**
 * Writes whole numbers as their distances from the least, each in as few bytes as the greatest
 * needs. Keys and amounts mostly take three or four, and they are the bulk of a scan's shuffle.
 */
final class PackedLongs {
  private PackedLongs() {}

  static void write(DataOutput out, int size, IntToLongFunction values) throws IOException {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      long value = values.applyAsLong(i);
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    int width = Long.BYTES - Long.numberOfLeadingZeros((most - least) | 1) / Byte.SIZE;
    byte[] packed = room(size, width);
    ByteBuffer bytes = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < size; i++) {
      bytes.putLong(i * width, values.applyAsLong(i) - least);
    }
    out.writeLong(least);
    out.writeByte(width);
    out.write(packed);
  }

  static long[] read(DataInput in, int size) throws IOException {
    long least = in.readLong();
    int width = in.readByte();
    byte[] packed = room(size, width);
    ByteBuffer bytes = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN);
    in.readFully(packed);
    long mask = -1L >>> (Long.SIZE - Byte.SIZE * width);
    long[] values = new long[size];
    for (int i = 0; i < size; i++) {
      values[i] = least + (bytes.getLong(i * width) & mask);
    }
    return values;
  }

  /** Each number is moved as a whole long, so the last one needs room beyond its width. */
  private static byte[] room(int size, int width) {
    return new byte[Math.toIntExact((long) size * width + Long.BYTES)];
  }
}
