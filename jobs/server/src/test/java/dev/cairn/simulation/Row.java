package dev.cairn.simulation;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Values by column name. A value may be null, and so is that of a column that is not there. */
record Row(Map<String, Object> cells) {
  static final Row EMPTY = new Row(Map.of());

  Object get(String column) {
    return cells.get(column);
  }

  int id() {
    return (Integer) get("id");
  }

  Row with(String column, Object value) {
    Map<String, Object> changed = new LinkedHashMap<>(cells);
    changed.put(column, value);
    return new Row(changed);
  }

  Row only(List<String> columns) {
    Map<String, Object> kept = new LinkedHashMap<>();
    columns.forEach(column -> kept.put(column, get(column)));
    return new Row(kept);
  }

  /** Returns whether a column equals that of another row as in SQL, where NULL equals nothing. */
  boolean joins(Row other, String column) {
    return get(column) != null && get(column).equals(other.get(column));
  }

  /** Returns a time as the clock in {@code zone} shows it, or null. */
  LocalDateTime time(String column, ZoneId zone) {
    Object value = get(column);
    if (value instanceof Instant instant) {
      return LocalDateTime.ofInstant(instant, zone);
    }
    return value instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) value;
  }

  @Override
  public String toString() {
    return cells.toString();
  }
}
