package dev.cairn.plan;

import dev.cairn.model.Completeness;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rewrites a materialization's ledgers as if its tables had been built from today's definitions.
 * Whether their rows bear that out is for the caller to find.
 */
public final class AdoptedLedgers {
  private final MaterializationDesign design;
  private final InputInspector inspector;
  private final BiFunction<TrackedInput, InputCheckpoint, DaySet> rewritten;
  private final Set<String> doubted = ConcurrentHashMap.newKeySet();

  /** {@code rewritten} gives the days that a source's history says may have changed. */
  public AdoptedLedgers(
      MaterializationDesign design,
      InputInspector inspector,
      BiFunction<TrackedInput, InputCheckpoint, DaySet> rewritten) {
    this.design = design;
    this.inspector = inspector;
    this.rewritten = rewritten;
  }

  /** Returns the ledger of a table whose columns keep their names. */
  public Ledger of(TableDesign table, Ledger stored) {
    Ledger defined = table.emptyLedger();
    Map<String, Ledger.Column> columns = new TreeMap<>(stored.columns());
    columns.replaceAll(
        (name, column) ->
            Optional.ofNullable(defined.columns().get(name))
                .filter(unused -> defined.nameOf(column.hash()).isEmpty())
                .map(now -> new Ledger.Column(now.hash(), column.absent()))
                .orElse(column));
    Ledger renamed =
        stored
            .withColumns(columns)
            .withShape(table.shape(), stored.layout())
            .withRevisions(table.revisions());
    return following(
        renamed,
        table.columns().stream()
            .filter(column -> renamed.nameOf(column.hash()).isPresent())
            .flatMap(column -> column.inputs().stream()));
  }

  /** Returns the ledger of the states table, given the columns that hold some of the new states. */
  public Ledger ofStates(Ledger stored, Map<State, String> found) {
    Map<String, Ledger.Column> columns = new TreeMap<>(stored.columns());
    found.forEach(
        (state, name) ->
            columns.computeIfPresent(
                name, (unused, column) -> new Ledger.Column(state.hash(), column.absent())));
    Ledger renamed = stored.withColumns(columns).withShape(design.statesShape(), stored.layout());
    return following(
        renamed,
        design.states().stream()
            .filter(state -> renamed.nameOf(state.hash()).isPresent())
            .map(Planner::inputOf));
  }

  /**
   * Returns whether a source seemed to have changed on every day, which the rows have to settle.
   */
  public boolean hasDoubts() {
    return !doubted.isEmpty();
  }

  /**
   * Returns the inspector to plan with. A renamed column or a reloaded table makes every day look
   * changed, which here counts as not known. Days that are known to have changed stay so.
   */
  public InputInspector inspector() {
    return new InputInspector() {
      @Override
      public Observation observe(
          TrackedInput tracked, Optional<InputCheckpoint> before, DaySet days) {
        Observation now = inspector.observe(tracked, before, days);
        if (before.isEmpty() || !isEverything(now.changed().days(), before.get())) {
          return now;
        }
        doubted.add(tracked.key());
        DaySet known = rewritten.apply(tracked, before.get());
        return new Observation(
            now.version(),
            now.days(),
            now.count(),
            now.keysLost(),
            StaleDays.of(
                Reason.SOURCE_CHANGED,
                tracked.source().name(),
                isEverything(known, before.get()) ? DaySet.NONE : known));
      }

      @Override
      public Optional<DaySet> written(TrackedInput tracked, InputCheckpoint before, DaySet days) {
        return inspector.written(tracked, before, days);
      }

      @Override
      public LocalDate completeThrough(Completeness rule) {
        return inspector.completeThrough(rule);
      }
    };
  }

  private static boolean isEverything(DaySet changed, InputCheckpoint before) {
    return changed.equals(DaySet.ALL)
        || (!before.days().isEmpty() && before.days().minus(changed).isEmpty());
  }

  /** Starts to follow the inputs that a ledger does not know, at their present versions. */
  private Ledger following(Ledger ledger, Stream<SourceUse> inputs) {
    Set<String> used =
        inputs.flatMap(input -> TrackedInput.keysOf(input).stream()).collect(Collectors.toSet());
    Map<String, InputCheckpoint> former = new TreeMap<>(ledger.inputs());
    design.trackedInputs().forEach(tracked -> former.remove(design.keyOf(tracked)));
    Map<String, InputCheckpoint> all = new TreeMap<>(ledger.inputs());
    design.trackedInputs().stream()
        .filter(tracked -> used.contains(tracked.key()) && design.seen(ledger, tracked).isEmpty())
        .forEach(
            tracked ->
                all.put(
                    design.keyOf(tracked),
                    successor(
                        tracked,
                        former.values().stream()
                            .filter(seen -> seen.isOfJoin() == tracked.join().isPresent())
                            .toList())));
    return ledger.withInputs(all);
  }

  /**
   * Any of the inputs that are no longer followed may be this one, so it takes over all that they
   * had lost.
   */
  private InputCheckpoint successor(TrackedInput tracked, List<InputCheckpoint> former) {
    InputInspector.Observation now = inspector.observe(tracked, Optional.empty(), DaySet.ALL);
    DaySet gone =
        DaySet.union(former.stream().map(seen -> seen.lapsed(now.days()).plus(seen.lost())));
    return new InputCheckpoint(
        now.version(),
        now.days(),
        tracked.expires() ? gone : DaySet.NONE,
        former.stream().map(InputCheckpoint::unborn).reduce(DaySet::intersect).orElse(DaySet.NONE),
        now.count(),
        DaySet.NONE,
        DaySet.union(former.stream().map(InputCheckpoint::deferred)));
  }
}
