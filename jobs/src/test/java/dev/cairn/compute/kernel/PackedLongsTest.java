package dev.cairn.compute.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedLongsTest {
  @Test
  void numbersOfEveryWidthComeBack() throws IOException {
    Random random = new Random(1);
    for (int shift = 0; shift < Long.SIZE; shift++) {
      int unused = shift;
      long offset = random.nextLong();
      assertComeBack(random.longs(50).map(value -> (value >> unused) + offset).toArray());
      assertComeBack(0, 1L << shift, (1L << shift) - 1);
    }
    assertComeBack();
    assertComeBack(-7, -7);
    assertComeBack(Long.MAX_VALUE, Long.MIN_VALUE, 0);
  }

  private static void assertComeBack(long... values) throws IOException {
    var bytes = new ByteArrayOutputStream();
    PackedLongs.write(new DataOutputStream(bytes), values.length, i -> values[i]);
    var in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));

    assertThat(PackedLongs.read(in, values.length)).isEqualTo(values);
    assertThat(in.available()).isZero();
  }
}
