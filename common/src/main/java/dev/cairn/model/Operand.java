package dev.cairn.model;

import java.util.List;
import java.util.Optional;

/**
 * A measure or a metric that a metric is computed from.
 *
 * @param alias what the metric's expression calls it
 */
public record Operand(
    Kind kind,
    Mention name,
    String alias,
    List<Mention> filters,
    Optional<Offset> offset,
    Gaps gaps) {

  /** What the name refers to. A measure and a metric may share a name. */
  public enum Kind {
    MEASURE,
    METRIC
  }

  public Operand {
    filters = List.copyOf(filters);
  }

  public static Operand plain(Kind kind, Mention name) {
    return new Operand(kind, name, name.text(), List.of(), Optional.empty(), Gaps.KEEP);
  }
}
