package dev.cairn.plan;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.model.TableName;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The days that lost and damaged files have taken from a materialization's tables.
 *
 * @param recorded each table's ledger as it was written
 * @param stored the same without those days. There is none for a table that is lost altogether
 */
public record LostDays(
    Function<TableName, Optional<Ledger>> recorded, Function<TableName, Optional<Ledger>> stored) {

  /** Returns the refusal of a run that could not make up for some losses. */
  public static Refusal refusal(List<String> losses) {
    return new Refusal(
        ErrorCode.DAMAGED_FILE,
        String.join("\n", losses)
            + "\nThe sources cannot give that again, so nothing was changed. Restore the damaged files, or accept the loss with --allow-loss.");
  }

  DaySet of(TableName table) {
    return held(recorded, table).minus(held(stored, table));
  }

  /** Returns the days that the wide table is to get back, whatever the range of the run. */
  DaySet wanted(MaterializationDesign design, InputChanges inputChanges) {
    DaySet lost = of(design.wide().name());
    return lost.equals(DaySet.ALL) ? inputChanges.sourceDays().hull() : lost;
  }

  /** Returns the days whose kept dimension values no table has as they are needed. */
  DaySet keptValues(MaterializationDesign design, InputChanges inputChanges) {
    boolean fromStates =
        design.wide().columns().stream()
            .allMatch(
                column ->
                    column.formula().isPresent()
                        && column.statesByLeaf().stream().allMatch(LeafStates::stored));
    DaySet lost =
        of(design.statesTable()).plus(fromStates ? DaySet.NONE : of(design.wide().name()));
    if (lost.isEmpty()) {
      return DaySet.NONE;
    }
    return recorded
        .apply(design.wide().name())
        .map(wide -> design.kept(inputChanges.advance(wide, design.inputs()).stale()).days())
        .orElse(DaySet.NONE)
        .intersect(lost)
        .minus(inputChanges.expired().plus(inputChanges.pastTtl()));
  }

  /** Returns a sentence for each loss that these plans do not make up for. */
  List<String> irreplaceable(
      MaterializationDesign design, InputChanges inputChanges, List<TablePlan> plans) {
    List<String> losses = new ArrayList<>();
    for (TablePlan plan : plans) {
      TableName name = plan.table().name();
      note(losses, name, "frozen days", of(name).intersect(plan.unbuildable()));
    }
    if (!design.requiredStates().isEmpty()) {
      TableName name = design.statesTable();
      note(
          losses,
          name,
          "frozen days",
          of(name).intersect(inputChanges.expired()).minus(inputChanges.pastTtl()));
    }
    note(losses, design.wide().name(), "kept dimension values", keptValues(design, inputChanges));
    return losses;
  }

  private static void note(List<String> losses, TableName table, String what, DaySet days) {
    if (!days.isEmpty()) {
      losses.add("%s has lost %s (%s).".formatted(table, what, days));
    }
  }

  private static DaySet held(Function<TableName, Optional<Ledger>> ledgers, TableName table) {
    return ledgers.apply(table).map(Ledger::held).orElse(DaySet.NONE);
  }
}
