package dev.cairn.simulation;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** The days from {@code first} to {@code last}, both included. */
record Days(LocalDate first, LocalDate last) {
  static Days around(Collection<LocalDate> days) {
    return new Days(Collections.min(days), Collections.max(days));
  }

  boolean contains(LocalDateTime time) {
    return time != null && !time.toLocalDate().isBefore(first) && !time.toLocalDate().isAfter(last);
  }

  Days notAfter(LocalDate day) {
    return last.isAfter(day) ? new Days(first, day) : this;
  }

  List<LocalDate> list() {
    return last.isBefore(first) ? List.of() : first.datesUntil(last.plusDays(1)).toList();
  }

  List<String> arguments() {
    return List.of("--start-time", first.toString(), "--end-time", last.toString());
  }

  @Override
  public String toString() {
    return first + ".." + last;
  }
}
