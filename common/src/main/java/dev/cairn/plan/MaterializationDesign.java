package dev.cairn.plan;

import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.resolve.CustomGrain;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The tables that a materialization should have.
 *
 * @param tables the wide table, then its rollups
 */
public record MaterializationDesign(
    ResolvedMaterialization definition,
    List<TableDesign> tables,
    List<State> states,
    String statesShape,
    ZoneId zone,
    List<TrackedInput> trackedInputs)
    implements InputConsumer {

  /** The states table's time column. */
  public static final String STATE_DAY = "__day";

  public static MaterializationDesign of(
      ResolvedMaterialization definition, TableName wide, ZoneId zone) {
    return new TableDesigner(definition, zone).design(wide);
  }

  public String name() {
    return definition.name();
  }

  @Override
  public List<SourceUse> inputs() {
    return tables.stream()
        .flatMap(table -> table.columns().stream())
        .flatMap(column -> column.inputs().stream())
        .toList();
  }

  @Override
  public TableOptions options() {
    return definition.options();
  }

  public TableDesign wide() {
    return tables.get(0);
  }

  /**
   * Returns the states of columns with a formula, which the states table has for every day. Those
   * of {@link TableParts} only save work, so a day gets them when it is next computed, unless days
   * are closed.
   */
  public List<State> requiredStates() {
    return options().closedThrough().isPresent()
        ? states
        : tables.stream().flatMap(TableDesign::states).distinct().toList();
  }

  /** Returns a ledger of the states table, less the states that this design does not keep. */
  public Ledger withOwnStates(Ledger ledger) {
    Set<String> wanted = states.stream().map(State::hash).collect(Collectors.toSet());
    Map<String, Ledger.Column> columns = new TreeMap<>(ledger.columns());
    columns.values().removeIf(column -> !wanted.contains(column.hash()));
    return ledger.withColumns(columns);
  }

  public List<State> statesOf(Facts facts) {
    return states.stream().filter(state -> state.aggregate().facts().equals(facts)).toList();
  }

  /** Returns the tracked inputs of some facts: those facts, and the joins to them. */
  public List<TrackedInput> trackedInputsOf(Facts facts) {
    return trackedInputs.stream()
        .filter(tracked -> tracked.facts().hash().equals(facts.hash()))
        .toList();
  }

  /** A wide table that is computed whole has no days to keep, and nor have its rollups. */
  @Override
  public boolean freezes() {
    return wide().time().isPresent();
  }

  /** Returns the custom grains to whose whole periods a rollup widens the wide table's days. */
  public List<CustomGrain> customGrains(TableDesign table) {
    return wide().time().isPresent() ? table.query().customGrains() : List.of();
  }

  /** Returns the columns by which a rollup without time can freeze some of its rows. */
  public List<PeriodColumn> periodColumns(TableDesign table) {
    return trackedInputs.stream().anyMatch(TrackedInput::expires)
        ? PeriodColumn.of(table, customGrains(table))
        : List.of();
  }

  public TableName statesTable() {
    return TableNames.states(wide().name());
  }

  /** Returns the names that its {@link #tables} have when the wide table has this one. */
  public List<TableName> namesUnder(TableName wide) {
    return TableNames.all(wide, definition);
  }

  public TableName changesTable() {
    return TableNames.changes(wide().name());
  }

  /** Returns the mistake of closing a day that is not over, if it is made. */
  public Optional<String> closesTooEarly(LocalDate today) {
    return options()
        .closedThrough()
        .filter(day -> !day.isBefore(today))
        .map(
            day ->
                "%s: '%s' has closed_through: %s, and that day is not over. Close days once all their rows are in."
                    .formatted(definition.position(), name(), day));
  }

  /**
   * Returns every table that a plan is about: those of {@link #tables}, the states, then the
   * staging tables.
   */
  public List<TableName> allTables() {
    List<TableName> names = new ArrayList<>(tables.stream().map(TableDesign::name).toList());
    names.add(statesTable());
    tables.forEach(table -> names.add(TableNames.staging(table.name())));
    return names;
  }

  /**
   * Returns the days that another table holds of the same facts, and that these tables should have
   * but could not be given: they have expired, are closed, or have kept dimension values.
   */
  public DaySet onlyIn(Ledger other, LocalDate today) {
    if (!freezes() || other.held().equals(DaySet.ALL)) {
      return DaySet.NONE;
    }
    DaySet days = DaySet.NONE;
    for (TrackedInput tracked : trackedInputs) {
      Optional<InputCheckpoint> seen = tracked.spine() ? Optional.empty() : seen(other, tracked);
      if (seen.isPresent()) {
        DaySet expired = seen.get().days().intersect(new FactExpiry(tracked, today).days());
        days =
            days.plus(
                tracked.join().isPresent()
                    ? keeping(other.stale()).days()
                    : expired.plus(seen.get().lost()).plus(options().closing()));
      }
    }
    return days.intersect(other.held())
        .intersect(DaySet.from(options().firstDay().orElse(DayRange.MIN)))
        .intersect(DaySet.from(options().ttl().map(ttl -> ttl.before(today)).orElse(DayRange.MIN)));
  }

  /** Returns the marks that call for work, which changed dimensions do not if they are kept. */
  public StaleDays due(StaleDays stale) {
    return stale.only(reason -> !keeps(reason));
  }

  /** Returns those marks of {@link #keeping} whose days are not due for another reason. */
  public StaleDays kept(StaleDays stale) {
    return keeping(stale).minus(due(stale).days());
  }
}
