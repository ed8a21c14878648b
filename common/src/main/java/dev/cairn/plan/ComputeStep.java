package dev.cairn.plan;

import dev.cairn.resolve.Decomposition;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Some columns of a table, to compute for whole periods. The last one stops where the sources are
 * no longer complete.
 *
 * @param blank for a metric that was added after its source rows had expired, the periods in which
 *     it stays NULL
 * @param kept the days that are merged from states which keep earlier values of joined sources
 * @param unchanged for a distinct count or a percentile that would read its source, the periods in
 *     which the table has the right value already
 */
public record ComputeStep(
    TableDesign table,
    List<TableDesign.Column> columns,
    DaySet days,
    Map<String, DaySet> blank,
    StaleDays kept,
    Map<String, DaySet> unchanged) {
  public ComputeStep {
    columns = List.copyOf(columns);
    blank = Map.copyOf(blank);
    unchanged = Map.copyOf(unchanged);
  }

  public ComputeStep(TableDesign table, List<TableDesign.Column> columns, DaySet days) {
    this(table, columns, days, Map.of(), StaleDays.NONE, Map.of());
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
   * Returns the column that has just this leaf's result, if it is {@link #unchanged} in some
   * periods.
   */
  public Optional<String> unchangedColumn(LeafStates leafStates) {
    return columns.stream()
        .filter(
            column ->
                unchanged.containsKey(column.name()) && column.statesByLeaf().contains(leafStates))
        .map(TableDesign.Column::name)
        .findFirst();
  }

  /** Returns the periods for which a leaf without stored states has to be computed. */
  public DaySet daysOf(LeafStates leafStates) {
    return days.minus(unchangedColumn(leafStates).map(unchanged::get).orElse(DaySet.NONE));
  }

  /**
   * Returns the part that falls in one batch. A period goes with its last day, a total with the
   * last batch.
   */
  public ComputeStep part(DayRange batch) {
    if (table.time().isEmpty()) {
      return new ComputeStep(
          table,
          columns,
          batch.last().equals(DayRange.MAX) ? days : DaySet.NONE,
          blank,
          kept,
          unchanged);
    }
    DaySet ended = table.narrow(DaySet.between(DayRange.MIN, batch.last()));
    return new ComputeStep(
        table,
        columns,
        days.intersect(ended).minus(table.narrow(DaySet.before(batch.first()))),
        blank,
        kept,
        unchanged);
  }

  /** Returns the columns that have no formula. */
  public List<TableDesign.Column> plainColumns() {
    return columns.stream().filter(column -> column.formula().isEmpty()).toList();
  }

  /**
   * Returns how the {@link #plainColumns} are taken apart. A blank one would read days whose states
   * were never stored.
   */
  public Optional<Decomposition> decomposition() {
    return table
        .parts()
        .decomposition()
        .filter(
            unused ->
                !isEmpty()
                    && plainColumns().stream().allMatch(column -> blank(column.name()).isEmpty()));
  }

  public List<TableParts.PartStep> partSteps() {
    return decomposition().isEmpty() ? List.of() : table.parts().steps(plainColumns(), days);
  }

  /** Returns this step, and those of its parts that read the states table. */
  public Stream<ComputeStep> withStoredParts() {
    return Stream.concat(
        Stream.of(this),
        partSteps().stream().filter(part -> part.part().stored()).map(TableParts.PartStep::step));
  }

  /** Returns the days whose states it merges. */
  public DaySet stateDays() {
    return DaySet.union(
        withStoredParts()
            .flatMap(
                step ->
                    step.statesByLeaf().map(leafStates -> leafStates.reach().reads(step.days))));
  }

  /** Returns the days of each source that this step reads itself, beside the states it needs. */
  public Stream<Map.Entry<Facts, DaySet>> directReads() {
    Stream<SourceUse> plain =
        plainColumns().stream()
            .flatMap(
                column ->
                    decomposition()
                        .map(known -> known.sourcesOf(column.name()))
                        .orElseGet(column.inputs()::stream));
    return Stream.of(
            reads(leafStates -> !leafStates.stored()),
            partSteps().stream()
                .flatMap(
                    part ->
                        part.step()
                            .reads(leafStates -> !leafStates.stored() || !part.part().stored())),
            plain.map(input -> Map.entry(input.facts(), input.reach().reads(days))))
        .flatMap(reads -> reads);
  }

  private Stream<Map.Entry<Facts, DaySet>> reads(Predicate<LeafStates> fromSource) {
    return statesByLeaf()
        .filter(fromSource)
        .map(
            leafStates ->
                Map.entry(
                    leafStates.leaf().aggregate().facts(),
                    leafStates.reach().reads(daysOf(leafStates))));
  }
}
