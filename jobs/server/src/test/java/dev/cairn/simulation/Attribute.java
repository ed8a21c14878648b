package dev.cairn.simulation;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Something to group or filter by, other than time. */
enum Attribute {
  STATUS("status"),
  TAG("tag"),
  IS_PAID("is_paid"),
  CUSTOMER("customer"),
  SEGMENT("customer__segment"),
  REGION("customer__country__region"),
  TIER("customer__tier");

  private final String path;

  Attribute(String path) {
    this.path = path;
  }

  static List<Attribute> available(Setup setup) {
    return Stream.of(values())
        .filter(
            attribute ->
                switch (attribute) {
                  case SEGMENT -> setup.has(Feature.JOIN);
                  case REGION -> setup.has(Feature.SECOND_HOP);
                  case TIER -> setup.has(Feature.VALIDITY);
                  default -> true;
                })
        .toList();
  }

  String path() {
    return path;
  }

  boolean joined() {
    return path.contains("__");
  }

  /** Returns whether it is a dimension of the facts themselves. */
  boolean own() {
    return !joined() && this != CUSTOMER;
  }

  private String column() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns its SQL over the facts and their joins. A map cannot be grouped by, but its entry can.
   */
  String sql(Setup setup) {
    if (this == IS_PAID) {
      return "fee <> 0";
    }
    return this == TAG && setup.tag() == ColumnType.MAP ? "tag['a']" : column();
  }

  Object of(Row row) {
    if (this == IS_PAID) {
      return row.get("fee") == null ? null : !row.get("fee").equals(0);
    }
    return row.get(column()) instanceof Map<?, ?> map ? map.get("a") : row.get(column());
  }
}
