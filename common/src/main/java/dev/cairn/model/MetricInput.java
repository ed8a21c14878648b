package dev.cairn.model;

import java.util.List;
import java.util.Optional;

/**
 * A measure or a metric that a metric is computed from.
 *
 * @param alias what the metric's expression calls it
 * @param across the dimensions that it is totalled over, whether a query groups or filters by them
 */
public record MetricInput(
    Kind kind,
    LocatedText name,
    String alias,
    List<LocatedText> filters,
    Optional<Offset> offset,
    List<LocatedText> across,
    GapFilling gaps) {

  /** What the name refers to. A measure and a metric may share a name. */
  public enum Kind {
    MEASURE,
    METRIC
  }

  public MetricInput {
    filters = List.copyOf(filters);
    across = List.copyOf(across);
  }

  public static MetricInput plain(Kind kind, LocatedText name) {
    return new MetricInput(
        kind, name, name.text(), List.of(), Optional.empty(), List.of(), GapFilling.KEEP);
  }
}
