package dev.cairn.model;

import dev.cairn.time.Span;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * Cairn's own keys of a materialization.
 *
 * @param firstDay the earliest day to build
 * @param lookback how many recent days to recompute for a source that cannot be inspected
 * @param keepDimensions whether built days keep their dimension values when a joined source changes
 */
public record TableOptions(
    Optional<String> partitionBy,
    List<String> clusterBy,
    Optional<LocalDate> firstDay,
    Optional<Span> lookback,
    Optional<Span> ttl,
    boolean keepStates,
    boolean keepDimensions,
    List<Check> checks) {

  public static final TableOptions DEFAULTS =
      new TableOptions(
          Optional.empty(),
          List.of(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          /* keepStates= */ false,
          /* keepDimensions= */ false,
          List.of());

  /** SQL over the wide table's columns that must not be false on any new row. */
  public record Check(String name, String expr, Position position) {}

  public TableOptions {
    clusterBy = List.copyOf(clusterBy);
    checks = List.copyOf(checks);
  }
}
