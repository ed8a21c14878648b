package dev.cairn.publish;

import dev.cairn.time.DayRange;
import java.util.List;
import java.util.Optional;

/**
 * What to read of a table in the fast cache. Names are those of the mirrored table.
 *
 * @param limit applies after the order
 */
public record CacheQuery(
    List<String> columns, Optional<Days> days, List<Order> order, Optional<Integer> limit) {
  /** The rows whose time is on one of these days, cut in Cairn's zone. A NULL is on none. */
  public record Days(String column, DayRange range) {}

  /** One key of the order. */
  public record Order(String column, boolean descending, boolean nullsFirst) {
    /** Puts NULLs where Spark does by default: before the smallest value. */
    public Order(String column, boolean descending) {
      this(column, descending, !descending);
    }
  }

  public CacheQuery {
    columns = List.copyOf(columns);
    order = List.copyOf(order);
  }
}
