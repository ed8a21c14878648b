package dev.cairn.plan;

import dev.cairn.resolve.Facts;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Some columns of a table, to compute for whole periods.
 *
 * @param blank for a metric that was added after its source rows had expired, the periods in which
 *     it stays NULL
 * @param kept the days that are merged from states which keep earlier values of joined sources
 */
public record ComputeStep(
    TableDesign table,
    List<TableDesign.Column> columns,
    DaySet days,
    Map<String, DaySet> blank,
    StaleDays kept) {
  public ComputeStep {
    columns = List.copyOf(columns);
    blank = Map.copyOf(blank);
  }

  public ComputeStep(TableDesign table, List<TableDesign.Column> columns, DaySet days) {
    this(table, columns, days, Map.of(), StaleDays.NONE);
  }

  public DaySet blank(String column) {
    return blank.getOrDefault(column, DaySet.NONE).intersect(days);
  }

  public boolean isEmpty() {
    return days.isEmpty();
  }

  public Stream<LeafStates> statesByLeaf() {
    return columns.stream().flatMap(column -> column.statesByLeaf().stream()).distinct();
  }

  /**
   * Returns the part that falls in one batch. A period goes with its last day, a total with the
   * last batch.
   */
  public ComputeStep part(DayRange batch) {
    if (table.time().isEmpty()) {
      return new ComputeStep(
          table, columns, batch.last().equals(DayRange.MAX) ? days : DaySet.NONE, blank, kept);
    }
    DaySet ended = table.narrow(DaySet.between(DayRange.MIN, batch.last()));
    return new ComputeStep(
        table,
        columns,
        days.intersect(ended).minus(table.narrow(DaySet.before(batch.first()))),
        blank,
        kept);
  }

  /** Returns the days of each source that this step reads itself, beside the states it needs. */
  public Stream<Map.Entry<Facts, DaySet>> directReads() {
    return Stream.concat(
        statesByLeaf()
            .filter(leafStates -> !leafStates.stored())
            .map(
                leafStates ->
                    Map.entry(
                        leafStates.leaf().aggregate().facts(), leafStates.reach().reads(days))),
        columns.stream()
            .filter(column -> column.formula().isEmpty())
            .flatMap(column -> column.inputs().stream())
            .map(input -> Map.entry(input.facts(), input.reach().reads(days))));
  }
}
