package dev.cairn.plan;

import java.util.List;

/** How a table's rows are arranged in files. */
public record TableLayout(List<String> partitionBy, List<String> clusterBy) {
  public static final TableLayout PLAIN = new TableLayout(List.of(), List.of());

  public TableLayout {
    partitionBy = List.copyOf(partitionBy);
    clusterBy = List.copyOf(clusterBy);
  }

  /** Returns the columns of liquid clustering, which no table has beside partitions. */
  public List<String> liquid() {
    return partitionBy.isEmpty() ? clusterBy : List.of();
  }
}
