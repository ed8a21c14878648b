package dev.cairn.compute.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class RowsByDayTest {
  @Test
  void everyRowComesBackOnceInARunOfItsDay() {
    Random random = new Random(1);
    RowsByDay buffer = new RowsByDay();
    for (int count : new int[] {0, 1000, 1, 130}) {
      List<UnsafeRow> added = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        added.add(row(random.nextInt(40) - 20, "x".repeat(random.nextInt(100)) + i));
      }
      added.forEach(buffer::add);
      List<UnsafeRow> drained = new ArrayList<>();
      buffer.drain(row -> drained.add(row.copy()));

      List<Integer> days = drained.stream().map(row -> row.getInt(0)).distinct().toList();
      added.sort(Comparator.comparing(row -> days.indexOf(row.getInt(0))));
      assertThat(drained).isEqualTo(added);
      assertThat(buffer.bytes()).isZero();
    }
  }

  private static UnsafeRow row(int day, String text) {
    UnsafeRowWriter writer = new UnsafeRowWriter(2);
    writer.resetRowWriter();
    writer.write(0, day);
    writer.write(1, UTF8String.fromString(text));
    return writer.getRow().copy();
  }
}
