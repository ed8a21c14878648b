package dev.cairn.plan;

import dev.cairn.resolve.Decomposition;
import dev.cairn.resolve.QueryPart;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts from which the columns of a table that have no formula are put together. No table holds
 * them.
 *
 * @param decomposition absent where those columns take the plain path as they are
 */
public record TableParts(Optional<Decomposition> decomposition, List<Part> parts) {
  static final TableParts NONE = new TableParts(Optional.empty(), List.of());

  /**
   * One part, as the table that it would be.
   *
   * @param stored whether its states are in the states table. If not, each batch reads them from
   *     the sources
   */
  public record Part(QueryPart query, TableDesign table, boolean stored) {}

  /** What has to be computed of a part. */
  public record PartStep(Part part, ComputeStep step) {}

  public TableParts {
    parts = List.copyOf(parts);
  }

  /** Returns the steps that give the parts of some columns, for some of their days. */
  List<PartStep> steps(List<TableDesign.Column> columns, DaySet days) {
    List<Decomposition.PartUse> uses =
        decomposition.stream()
            .flatMap(known -> columns.stream().flatMap(column -> known.partsOf(column.name())))
            .toList();
    List<PartStep> steps = new ArrayList<>();
    for (Part part : parts) {
      List<Decomposition.PartUse> own =
          uses.stream().filter(use -> use.part().equals(part.query())).toList();
      Set<String> names =
          own.stream().flatMap(use -> use.columns().stream()).collect(Collectors.toSet());
      if (!own.isEmpty()) {
        steps.add(
            new PartStep(
                part,
                new ComputeStep(
                    part.table(),
                    part.table().columns().stream()
                        .filter(column -> names.contains(column.name()))
                        .toList(),
                    periods(
                        part,
                        DaySet.union(own.stream().map(use -> use.reach().reads(days))),
                        days))));
      }
    }
    return steps;
  }

  /** Where the table's last period is cut short, so is that of a part. */
  private static DaySet periods(Part part, DaySet read, DaySet days) {
    DaySet whole = part.table().widen(read);
    return read.isEmpty() || read.last().isAfter(days.last())
        ? whole
        : whole.intersect(DaySet.through(days.last()));
  }

  Stream<State> storedStates() {
    return parts.stream().filter(Part::stored).flatMap(part -> part.table().states());
  }
}
