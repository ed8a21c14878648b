package dev.cairn.time;

import java.time.LocalDate;

/** A length of time as users write it: {@code 7 days}. */
public record Span(int count, Grain unit) {
  public Span {
    if (count < 0) {
      throw new IllegalArgumentException("Negative span: " + count);
    }
  }

  public LocalDate before(LocalDate day) {
    return unit.plus(day, -count);
  }

  public LocalDate after(LocalDate day) {
    return unit.plus(day, count);
  }

  @Override
  public String toString() {
    return count + " " + unit.label() + (count == 1 ? "" : "s");
  }
}
