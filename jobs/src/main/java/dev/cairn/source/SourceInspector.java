package dev.cairn.source;

import dev.cairn.model.Completeness;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Parallel;
import dev.cairn.resolve.TimeSql;
import dev.cairn.table.Commit;
import dev.cairn.table.TableFiles;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Hashes;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers the planner's questions about the sources, each in the cheapest way that is certain. */
public final class SourceInspector implements InputInspector {
  private final Sources sources;
  private final SnapshotStore snapshotStore;
  private final Metrics metrics;
  private final Supplier<String> view;
  private final DimensionChanges dimensions;
  private final Memo<List<Object>, Observation> observed = new Memo<>();
  private final Memo<List<Object>, Optional<DaySet>> written = new Memo<>();
  private final Memo<List<Object>, DaySet> expired = new Memo<>();
  private final Memo<List<String>, Optional<String>> misses = new Memo<>();
  private final Memo<TrackedInput, String> cases = new Memo<>();
  private final Memo<List<String>, Optional<String>> alterations = new Memo<>();
  private final Memo<List<String>, Optional<DaySet>> differing = new Memo<>();
  private final Memo<String, DayFingerprints> surveys = new Memo<>();
  private final Memo<String, Boolean> recorded = new Memo<>();

  /** The SQL that is computed from the sources' rows. */
  public interface Metrics {
    /** Returns whether it always gives the same result for the same rows. */
    boolean repeatable();

    /** Returns the same for sources that are at a version which a ledger has. */
    default boolean stillRepeatable() {
      return repeatable();
    }

    /** Returns a hash of the sources' columns, if their types decide whether it is repeatable. */
    default Optional<String> basis() {
      return Optional.empty();
    }
  }

  public SourceInspector(Sources sources, SnapshotStore snapshotStore, Metrics metrics) {
    this(sources, snapshotStore, metrics, () -> "");
  }

  /** Inspects the inputs of a view, given its SQL. */
  public static SourceInspector ofView(
      Sources sources, SnapshotStore snapshotStore, Supplier<String> sql) {
    return new SourceInspector(sources, snapshotStore, () -> true, sql);
  }

  private SourceInspector(
      Sources sources, SnapshotStore snapshotStore, Metrics metrics, Supplier<String> view) {
    this.view = view;
    this.sources = sources;
    this.snapshotStore = snapshotStore;
    this.metrics = metrics;
    this.dimensions = new DimensionChanges(sources, snapshotStore);
  }

  /**
   * Returns whether versions alone show that an input is as it was seen, and whether its next
   * change can be told from what is recorded. This needs no Spark job.
   */
  public boolean unchanged(TrackedInput tracked, InputCheckpoint before) {
    return isAt(tracked, before)
        && recorded.get(before.version(), () -> isRecorded(tracked, before));
  }

  /**
   * Names a change, up to the version that was seen, that the release of format 1 may have missed.
   * This needs no Spark where the logs' files are in reach.
   *
   * @param view the SQL of the view whose input this is, or empty for a materialization
   */
  public Optional<String> missedByFormat1(TrackedInput tracked, InputCheckpoint seen, String view) {
    return misses.get(
        List.of(tracked.key(), seen.version(), view),
        () -> Format1Misses.of(sources, tracked, seen, view));
  }

  private boolean isAt(TrackedInput tracked, InputCheckpoint before) {
    return version(tracked).filter(before.version()::equals).isPresent()
        && metrics.stillRepeatable();
  }

  private boolean isRecorded(TrackedInput tracked, InputCheckpoint before) {
    if (tracked.join().isPresent()) {
      return snapshotStore.hasRows(before.version());
    }
    return sources.open(tracked.source()).isVersioned()
        || snapshotStore.dayFingerprints(before.version()).isPresent();
  }

  @Override
  public Observation observe(TrackedInput tracked, Optional<InputCheckpoint> before, DaySet days) {
    // A writer looks at an unchanged source whose record is damaged, to make that again.
    if (before.isPresent()
        && (snapshotStore.writable()
            ? unchanged(tracked, before.get())
            : isAt(tracked, before.get()))) {
      return new Observation(
          before.get().version(), before.get().days(), before.get().count(), 0, StaleDays.NONE);
    }
    return observed.get(
        List.of(tracked.key(), before, days),
        () ->
            tracked
                .join()
                .map(join -> dimensions.observe(tracked, join, before, days))
                .orElseGet(() -> respelled(tracked, before, facts(tracked, before, days))));
  }

  /**
   * Returns the rows by which some facts differ from what a ledger saw, if the histories have them.
   *
   * @param seen the facts and the joins to them, which have all been observed since
   */
  public Optional<ChangedFacts> changedFacts(Map<TrackedInput, InputCheckpoint> seen) {
    return Fallback.attemptOptional(() -> ChangedFacts.of(sources, dimensions, seen));
  }

  /**
   * Returns the days of the files that commits have added or removed since a checkpoint, as far as
   * a log tells.
   */
  public DaySet rewrittenDays(TrackedInput tracked, InputCheckpoint before) {
    Optional<VersionedTable> table =
        tracked.join().isPresent()
            ? Optional.empty()
            : sources.open(tracked.source()).plain(PinnedTable.class).map(PinnedTable::table);
    Optional<Version> seen =
        table.flatMap(found -> found.find(before.version().replaceFirst("[^-\\w].*", "")));
    Optional<TableFiles> files = table.flatMap(VersionedTable::files);
    String time = tracked.facts().time();
    Optional<TableMetadata.Column> column =
        SqlTokens.names(time).stream()
            .filter(name -> TimeSql.isDayOf(time, Sql.quote(name)))
            .findFirst()
            .flatMap(name -> table.flatMap(found -> found.metadata().timeColumn(name)));
    if (seen.isEmpty() || files.isEmpty() || column.isEmpty()) {
      return DaySet.NONE;
    }
    return DaySet.union(
            table.orElseThrow().commitsAfter(seen.get()).stream()
                .filter(Commit::changesRows)
                .map(commit -> files.get().daysChangedBy(commit, column.get())))
        .widen(tracked.facts().grain());
  }

  /** Doubts every day if a name whose case is data is now written in another case. */
  private static Observation respelled(
      TrackedInput tracked, Optional<InputCheckpoint> before, Observation now) {
    boolean same =
        now.version().equals(InputCheckpoint.OPAQUE)
            || before.stream()
                .allMatch(
                    seen -> LetterCase.in(seen.version()).equals(LetterCase.in(now.version())));
    StaleDays unverifiable =
        StaleDays.of(Reason.UNVERIFIABLE, tracked.source().name(), same ? DaySet.NONE : DaySet.ALL);
    return new Observation(
        now.version(), now.days(), now.count(), now.keysLost(), now.changed().plus(unverifiable));
  }

  @Override
  public Optional<DaySet> written(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return written.get(
        List.of(tracked.key(), before.version(), days),
        () -> new LoggedWrites(sources, tracked, before).among(days));
  }

  @Override
  public DaySet lostToExpiry(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return expired.get(
        List.of(tracked.key(), before.version(), days),
        () ->
            tracked.join().isPresent()
                ? dimensions.lostToExpiry(tracked, tracked.join().get(), before, days)
                : ExpiredRows.droppedFrom(sources, tracked.facts(), before, days));
  }

  @Override
  public Optional<String> alteration(TrackedInput tracked, InputCheckpoint before) {
    return alterations.get(
        List.of(tracked.key(), before.version()),
        () -> new WholeTableChanges(sources, snapshotStore, tracked, before).describe());
  }

  @Override
  public Optional<DaySet> differing(TrackedInput tracked, InputCheckpoint before) {
    return differing.get(
        List.of(tracked.key(), before.version()), () -> differing(tracked, before, () -> sources));
  }

  /** Does the same for the rows that other sources give in the place of the present ones. */
  public Optional<DaySet> differing(
      TrackedInput tracked, InputCheckpoint before, Supplier<Sources> after) {
    return Fallback.attemptOptional(
        () -> {
          StaleDays changed = observe(tracked, Optional.of(before), DaySet.NONE).changed();
          return changed.only(Reason.UNVERIFIABLE::equals).isEmpty()
              ? new WholeTableChanges(sources, snapshotStore, tracked, before)
                  .differing(changed.days(), after.get())
              : Optional.empty();
        });
  }

  /** Facts that are reached by name take many small queries, each of which keeps one core busy. */
  @Override
  public void lookAhead(List<TrackedInput> inputs, Consumer<TrackedInput> look) {
    List<TrackedInput> named =
        inputs.stream()
            .filter(
                tracked ->
                    tracked.join().isEmpty()
                        && sources
                            .open(tracked.source())
                            .plain(PinnedTable.class)
                            .filter(table -> table.table().listing().isEmpty())
                            .isPresent())
            .toList();
    Parallel.ahead(named.stream().<Runnable>map(tracked -> () -> look.accept(tracked)).toList());
  }

  private Optional<String> version(TrackedInput tracked) {
    if (tracked.join().isPresent()) {
      return dimensions.version(tracked);
    }
    OpenSource source = sources.open(tracked.source());
    String zone = sources.session().zone().getId();
    return source
        .version()
        .map(version -> version + metrics.basis().map(OpenSource.REMARK::concat).orElse(""))
        .map(version -> source.isVersioned() ? version : Hashes.of(tracked.key(), zone, version))
        .map(
            version ->
                version + cases.get(tracked, () -> LetterCase.of(sources, tracked, view.get())));
  }

  private Observation facts(
      TrackedInput tracked, Optional<InputCheckpoint> before, DaySet unverifiable) {
    OpenSource source = sources.open(tracked.source());
    if (!source.inspectable() || !metrics.repeatable()) {
      return opaque(tracked, before, unverifiable);
    }
    String version = version(tracked).orElseThrow();
    if (source.isVersioned()) {
      VersionedChanges changes = new VersionedChanges(sources, tracked);
      return before
          .map(seen -> changes.since(seen, version))
          .orElseGet(() -> changes.first(version));
    }
    Optional<DayFingerprints> old =
        before
            .filter(seen -> !seen.version().equals(InputCheckpoint.OPAQUE))
            .flatMap(seen -> snapshotStore.dayFingerprints(seen.version()));
    List<String> columns = DayFingerprints.columnsOf(source.rows());
    Optional<DayFingerprints> comparable =
        old.filter(dayFingerprints -> dayFingerprints.fits(columns, tracked));
    DayFingerprints now =
        surveys.get(
            version,
            () -> {
              DayFingerprints known = comparable.orElse(DayFingerprints.NONE);
              DayFingerprints dayFingerprints =
                  source
                      .plain(PinnedBigQuery.class)
                      .flatMap(table -> table.dayFingerprints(known, sources, tracked.facts()))
                      .orElseGet(() -> known.update(sources, tracked.facts(), version))
                      .with(columns);
              snapshotStore.keep(version, dayFingerprints);
              return dayFingerprints;
            });
    String name = tracked.source().name();
    boolean moved = before.filter(seen -> !seen.version().equals(version)).isPresent();
    StaleDays changed =
        old.isPresent()
            ? StaleDays.of(
                Reason.SOURCE_CHANGED, name, comparable.map(now::differences).orElse(DaySet.ALL))
            : StaleDays.of(Reason.UNVERIFIABLE, name, moved ? DaySet.ALL : DaySet.NONE);
    RowCountsByDay rowCounts = now.rowCounts();
    return new Observation(version, rowCounts.days(), rowCounts.withoutTime(), 0, changed);
  }

  private Observation opaque(
      TrackedInput tracked, Optional<InputCheckpoint> before, DaySet unverifiable) {
    RowCountsByDay rowCounts = new DayScan(sources, tracked.facts()).rowCounts(unverifiable);
    DaySet days =
        before
            .map(InputCheckpoint::days)
            .orElse(DaySet.NONE)
            .minus(unverifiable)
            .plus(rowCounts.days());
    long withoutTime =
        unverifiable.equals(DaySet.ALL)
            ? rowCounts.withoutTime()
            : before.map(InputCheckpoint::count).orElse(0L);
    return new Observation(
        InputCheckpoint.OPAQUE,
        days,
        withoutTime,
        0,
        StaleDays.of(Reason.UNVERIFIABLE, tracked.source().name(), unverifiable));
  }

  @Override
  public LocalDate completeThrough(Completeness rule) {
    return sources.completeThrough(rule);
  }
}
