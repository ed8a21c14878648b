package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.cairn.time.DaySet;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a table holds, and what it was computed from. It is committed with the rows. Every held day
 * that has no mark equals a rebuild from the inputs at the versions given here.
 *
 * @param shape a hash of the dimensions and the time zone
 * @param layout the partitioning and clustering
 * @param held whole periods; a table without time holds the days that it totals
 * @param inputs by {@link TrackedInput#key} and time zone
 * @param rules the version of Cairn's rules under which the days without a mark are right
 * @param revisions by a column's hash, the revision of its metric, where it has one
 * @param entries by a table's own name in lower case, its last entry in the change record. A
 *     table's ledger has its own, and that of the record has them all
 * @param erased by a dimension, the days whose rows {@code forget} has deleted for their value of
 *     it
 */
public record Ledger(
    String shape,
    TableLayout layout,
    NavigableMap<String, Column> columns,
    DaySet held,
    StaleDays stale,
    NavigableMap<String, InputCheckpoint> inputs,
    int rules,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, String> revisions,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> entries,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, DaySet> erased) {
  /**
   * Today's rules. Raise this with a mend that changes what stored tables should hold, and add to
   * the upgrade which days that concerns. The first release wrote no such key, which reads as 0.
   */
  public static final int RULES = 1;

  /** A column's hash, and the held days for which it was never computed. */
  public record Column(String hash, DaySet absent) {}

  public Ledger {
    columns = Collections.unmodifiableNavigableMap(new TreeMap<>(columns));
    inputs = Collections.unmodifiableNavigableMap(new TreeMap<>(inputs));
    revisions = Collections.unmodifiableMap(new TreeMap<>(revisions));
    entries = Collections.unmodifiableMap(new TreeMap<>(entries));
    Map<String, DaySet> stillHeld = new TreeMap<>(erased);
    stillHeld.replaceAll((column, days) -> days.intersect(held));
    stillHeld.values().removeIf(DaySet::isEmpty);
    erased = Collections.unmodifiableMap(stillHeld);
  }

  public static Ledger empty(String shape, TableLayout layout) {
    return new Ledger(
        shape,
        layout,
        new TreeMap<>(),
        DaySet.NONE,
        StaleDays.NONE,
        new TreeMap<>(),
        RULES,
        Map.of(),
        Map.of(),
        Map.of());
  }

  /** Returns the name of a column that has this hash. */
  public Optional<String> nameOf(String hash) {
    return columns.entrySet().stream()
        .filter(column -> column.getValue().hash().equals(hash))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /**
   * Returns the old name of each column that a later ledger has under another, by the new name.
   * Among columns with one hash, each name that goes is paired with one that comes.
   */
  public Map<String, String> renamedIn(Ledger later) {
    Map<String, String> renamed = new TreeMap<>();
    columns.forEach(
        (old, column) -> {
          if (!later.columns.containsKey(old)) {
            later.columns.entrySet().stream()
                .filter(next -> next.getValue().hash().equals(column.hash()))
                .map(Map.Entry::getKey)
                .filter(name -> !columns.containsKey(name) && !renamed.containsKey(name))
                .findFirst()
                .ifPresent(name -> renamed.put(name, old));
          }
        });
    return renamed;
  }

  /** Returns the days for which the column with this hash is stored. */
  public DaySet daysOf(String hash) {
    return nameOf(hash)
        .map(columns::get)
        .map(column -> held.minus(column.absent()))
        .orElse(DaySet.NONE);
  }

  public Ledger withShape(String newShape, TableLayout newLayout) {
    return new Ledger(
        newShape, newLayout, columns, held, stale, inputs, rules, revisions, entries, erased);
  }

  public Ledger withColumns(Map<String, Column> newColumns) {
    return new Ledger(
        shape,
        layout,
        new TreeMap<>(newColumns),
        held,
        stale,
        inputs,
        rules,
        revisions,
        entries,
        erased);
  }

  public Ledger withInputs(Map<String, InputCheckpoint> newInputs) {
    return new Ledger(
        shape,
        layout,
        columns,
        held,
        stale,
        new TreeMap<>(newInputs),
        rules,
        revisions,
        entries,
        erased);
  }

  /** Returns whether an earlier release wrote it, whose faults it does not account for yet. */
  public boolean needsUpgrade() {
    return rules < RULES;
  }

  Ledger upgraded() {
    return new Ledger(
        shape, layout, columns, held, stale, inputs, RULES, revisions, entries, erased);
  }

  Ledger withRevisions(Map<String, String> newRevisions) {
    return new Ledger(
        shape, layout, columns, held, stale, inputs, rules, newRevisions, entries, erased);
  }

  Ledger withStale(StaleDays marks) {
    return new Ledger(
        shape,
        layout,
        columns,
        held,
        marks.within(held),
        inputs,
        rules,
        revisions,
        entries,
        erased);
  }

  public Ledger marking(StaleDays marks) {
    return new Ledger(
        shape,
        layout,
        columns,
        held,
        stale.plus(marks.within(held)),
        inputs,
        rules,
        revisions,
        entries,
        erased);
  }

  /** Returns the ledger after all columns were computed for some days. */
  public Ledger built(DaySet days) {
    return without(days).holding(days);
  }

  /** Returns the ledger after a step of all columns. */
  public Ledger built(ComputeStep step) {
    DaySet periods = step.table().widen(step.days());
    Ledger next = built(periods).covering(periods, step.days());
    NavigableMap<String, Column> filled = new TreeMap<>(next.columns);
    filled.replaceAll(
        (name, column) -> new Column(column.hash(), column.absent().plus(step.blank(name))));
    return next.withColumns(filled).marking(step.kept().within(step.days()));
  }

  /** Returns the ledger after the rows of some days were removed. */
  public Ledger without(DaySet days) {
    NavigableMap<String, Column> rest = new TreeMap<>(columns);
    rest.replaceAll((name, column) -> new Column(column.hash(), column.absent().minus(days)));
    return new Ledger(
        shape,
        layout,
        rest,
        held.minus(days),
        stale.minus(days),
        inputs,
        rules,
        revisions,
        entries,
        erased);
  }

  public Ledger holding(DaySet days) {
    return new Ledger(
        shape, layout, columns, held.plus(days), stale, inputs, rules, revisions, entries, erased);
  }

  public Ledger withEntries(Map<String, Long> newEntries) {
    return new Ledger(
        shape, layout, columns, held, stale, inputs, rules, revisions, newEntries, erased);
  }

  /** Returns the ledger after rows of some days were deleted for their value of a dimension. */
  public Ledger erasing(String dimension, DaySet days) {
    Map<String, DaySet> more = new TreeMap<>(erased);
    more.merge(dimension, days, DaySet::plus);
    return new Ledger(shape, layout, columns, held, stale, inputs, rules, revisions, entries, more);
  }

  /** Returns the days that lack rows which would count in groups by these dimensions. */
  public DaySet erasedBeyond(Collection<String> dimensions) {
    return DaySet.union(
        erased.entrySet().stream()
            .filter(column -> !dimensions.contains(column.getKey()))
            .map(Map.Entry::getValue));
  }

  /**
   * Returns the days that have rows or could have: those held, less what is cut off a last period.
   */
  public DaySet covered() {
    return held.minus(stale.only(Reason.MISSING::equals).days());
  }

  /** Returns the ledger after some periods were computed from only these of their days. */
  Ledger covering(DaySet periods, DaySet days) {
    return marking(StaleDays.of(Reason.MISSING, "", periods.minus(days)));
  }
}
