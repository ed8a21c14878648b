package dev.cairn.plan;

import dev.cairn.model.TableName;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DaySet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The days on which a materialization with {@code dimension_changes: keep} holds values that its
 * joined sources no longer have. Nothing can compute those again.
 */
final class KeptValues {
  private KeptValues() {}

  /**
   * Returns the days whose kept values would be replaced by today's, or mixed with them, through an
   * edit or because facts have to be read anew. Frozen days are not among them.
   */
  static DaySet restated(
      MaterializationDesign design,
      PlanRequest request,
      InputChanges inputChanges,
      Function<TableName, Optional<Ledger>> ledgers) {
    Optional<Ledger> stored = ledgers.apply(design.wide().name());
    if (!design.options().keepDimensions() || stored.isEmpty()) {
      return DaySet.NONE;
    }
    Ledger wide = stored.get();
    DaySet kept =
        days(design, inputChanges, wide)
            .minus(inputChanges.expired())
            .minus(inputChanges.pastTtl());
    boolean recomputed =
        !wide.shape().equals(design.wide().shape())
            || design.wide().columns().stream()
                .filter(column -> wide.nameOf(column.hash()).isEmpty())
                .anyMatch(column -> request.dropOutdated() || joinsAnew(column));
    Optional<Ledger> states = ledgers.apply(design.statesTable());
    boolean newStates =
        design.states().stream()
            .filter(state -> targets(Stream.of(Planner.inputOf(state))).findAny().isPresent())
            .anyMatch(state -> states.flatMap(ledger -> ledger.nameOf(state.hash())).isEmpty());
    boolean revised =
        design.tables().stream()
            .anyMatch(
                table ->
                    ledgers.apply(table.name()).filter(old -> revises(table, old)).isPresent());
    return recomputed || newStates || revised || kept.isEmpty()
        ? kept
        : kept.intersect(
            DaySet.union(
                inputChanges.replaced(wide).stream().map(ReplacedFacts.Replacement::days)));
  }

  /** Returns the refusal of a run that would restate some days. */
  static String refusal(
      MaterializationDesign design, InputChanges inputChanges, Ledger wide, DaySet restated) {
    String values =
        "the dimension values that %s keeps (%s), so nothing was changed."
            .formatted(design.wide().name(), restated.equals(DaySet.ALL) ? "every day" : restated);
    return inputChanges.replaced(wide).stream()
        .filter(replacement -> replacement.days().overlaps(restated))
        .findFirst()
        .map(
            replacement ->
                "Source '%s' %s. Reading it anew would restate %s If its rows are the same, run with --adopt. Otherwise put the source back as it was, or accept the loss with --allow-loss."
                    .formatted(replacement.source(), replacement.how(), values))
        .orElse("The new definition would restate %s %s".formatted(values, Planner.WAYS_OUT));
  }

  /** A revision recomputes all of a table's columns. That of an upgrade spares the kept days. */
  private static boolean revises(TableDesign table, Ledger stored) {
    return !stored.needsUpgrade()
        && !table.revisedSince(stored).isEmpty()
        && table.columns().stream().anyMatch(KeptValues::joinsAnew);
  }

  /** Returns the days of a table that come to hold kept values when they are merged from states. */
  static StaleDays inherited(MaterializationDesign design, TableDesign table, Ledger states) {
    StaleDays kept = design.kept(states.stale());
    StaleDays marks = StaleDays.NONE;
    for (TableDesign.Column column : table.columns()) {
      Set<String> joined = targets(column.inputs().stream()).collect(Collectors.toSet());
      StaleDays own =
          new StaleDays(
              kept.list().stream().filter(mark -> joined.contains(mark.source())).toList());
      for (LeafStates leafStates : column.statesByLeaf()) {
        marks = marks.plus(own.map(leafStates.reach()::affects));
      }
    }
    return marks;
  }

  /** A join that is no longer tracked, as after its table was moved, may have changed any day. */
  private static DaySet days(MaterializationDesign design, InputChanges inputChanges, Ledger wide) {
    Set<String> watched =
        design.trackedInputs().stream().map(design::keyOf).collect(Collectors.toSet());
    boolean unknown =
        wide.inputs().entrySet().stream()
            .anyMatch(input -> !watched.contains(input.getKey()) && input.getValue().isOfJoin());
    return unknown
        ? wide.held()
        : design.keeping(inputChanges.advance(wide, design.inputs()).stale()).days();
  }

  private static boolean joinsAnew(TableDesign.Column column) {
    boolean fromStates =
        column.formula().isPresent() && column.statesByLeaf().stream().allMatch(LeafStates::stored);
    return !fromStates && targets(column.inputs().stream()).findAny().isPresent();
  }

  /** Returns the names of the sources that some inputs join. */
  private static Stream<String> targets(Stream<SourceUse> inputs) {
    return inputs
        .flatMap(input -> input.fields().stream())
        .flatMap(Field::joins)
        .map(join -> join.target().name());
  }
}
