package dev.cairn.plan;

import java.util.List;

/** How a table's rows are arranged in files. */
public record Layout(List<String> partitionBy, List<String> clusterBy) {
  public static final Layout PLAIN = new Layout(List.of(), List.of());

  public Layout {
    partitionBy = List.copyOf(partitionBy);
    clusterBy = List.copyOf(clusterBy);
  }

  /** Returns the columns of liquid clustering, which no table has beside partitions. */
  public List<String> liquid() {
    return partitionBy.isEmpty() ? clusterBy : List.of();
  }
}
