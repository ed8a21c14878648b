package dev.cairn.source;

import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Memo;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Observation;

/** Answers the planner's questions about the sources, each in the cheapest way that is certain. */
public final class SourceInspector implements InputInspector {
  private final Sources sources;
  private final SnapshotStore records;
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

  public SourceInspector(Sources sources, SnapshotStore records, Metrics metrics) {
    this(sources, records, metrics, () -> "");
  }

  /** Inspects the inputs of a view, given its SQL. */
  public static SourceInspector ofView(
      Sources sources, SnapshotStore records, Supplier<String> sql) {
    return new SourceInspector(sources, records, () -> true, sql);
  }

  private SourceInspector(
      Sources sources, SnapshotStore records, Metrics metrics, Supplier<String> view) {
    this.view = view;
    this.sources = sources;
    this.records = records;
    this.metrics = metrics;
    this.dimensions = new DimensionChanges(sources, records);
  }

  /**
   * Returns whether versions alone show that an input is as it was seen, and whether its next
   * change can be told from what is recorded. This needs no Spark job.
   */
  public boolean unchanged(TrackedInput watch, InputCheckpoint before) {
    return isAt(watch, before) && recorded.get(before.version(), () -> isRecorded(watch, before));
  }

  /**
   * Names a change, up to the version that was seen, that the release of format 1 may have missed.
   * This needs no Spark where the logs' files are in reach.
   *
   * @param view the SQL of the view whose input this is, or empty for a materialization
   */
  public Optional<String> missedByFormat1(TrackedInput watch, InputCheckpoint seen, String view) {
    return misses.get(
        List.of(watch.key(), seen.version(), view),
        () -> Format1Misses.of(sources, watch, seen, view));
  }

  private boolean isAt(TrackedInput watch, InputCheckpoint before) {
    return version(watch).filter(before.version()::equals).isPresent() && metrics.stillRepeatable();
  }

  private boolean isRecorded(TrackedInput watch, InputCheckpoint before) {
    if (watch.join().isPresent()) {
      return records.hasRows(before.version());
    }
    return sources.open(watch.source()).isVersioned()
        || records.survey(before.version()).isPresent();
  }

  @Override
  public Observation observe(TrackedInput watch, Optional<InputCheckpoint> before, DaySet days) {
    // A writer looks at an unchanged source whose record is damaged, to make that again.
    if (before.isPresent()
        && (records.writable() ? unchanged(watch, before.get()) : isAt(watch, before.get()))) {
      return new Observation(
          before.get().version(), before.get().days(), before.get().count(), 0, StaleDays.NONE);
    }
    return observed.get(
        List.of(watch.key(), before, days),
        () ->
            watch
                .join()
                .map(join -> dimensions.observe(watch, join, before, days))
                .orElseGet(() -> respelled(watch, before, facts(watch, before, days))));
  }

  /** Doubts every day if a name whose case is data is now written in another case. */
  private static Observation respelled(
      TrackedInput watch, Optional<InputCheckpoint> before, Observation now) {
    boolean same =
        now.version().equals(InputCheckpoint.OPAQUE)
            || before.stream()
                .allMatch(
                    seen -> LetterCase.in(seen.version()).equals(LetterCase.in(now.version())));
    StaleDays doubted =
        StaleDays.of(Reason.UNVERIFIABLE, watch.source().name(), same ? DaySet.NONE : DaySet.ALL);
    return new Observation(
        now.version(), now.days(), now.count(), now.keysLost(), now.changed().plus(doubted));
  }

  @Override
  public Optional<DaySet> written(TrackedInput watch, InputCheckpoint before, DaySet days) {
    return written.get(
        List.of(watch.key(), before.version(), days),
        () -> new LoggedWrites(sources, watch, before).among(days));
  }

  @Override
  public DaySet lostToExpiry(TrackedInput watch, InputCheckpoint before, DaySet days) {
    return expired.get(
        List.of(watch.key(), before.version(), days),
        () ->
            watch.join().isPresent()
                ? dimensions.lostToExpiry(watch, watch.join().get(), before, days)
                : ExpiredRows.droppedFrom(sources, watch.facts(), before, days));
  }

  @Override
  public Optional<String> alteration(TrackedInput watch, InputCheckpoint before) {
    return alterations.get(
        List.of(watch.key(), before.version()),
        () -> new WholeTableChanges(sources, records, watch, before).describe());
  }

  @Override
  public Optional<DaySet> differing(TrackedInput watch, InputCheckpoint before) {
    return differing.get(
        List.of(watch.key(), before.version()), () -> differing(watch, before, () -> sources));
  }

  /** Does the same for the rows that other sources give in the place of the present ones. */
  public Optional<DaySet> differing(
      TrackedInput watch, InputCheckpoint before, Supplier<Sources> after) {
    return Fallback.attemptOptional(
        () -> {
          StaleDays changed = observe(watch, Optional.of(before), DaySet.NONE).changed();
          return changed.only(Reason.UNVERIFIABLE::equals).isEmpty()
              ? new WholeTableChanges(sources, records, watch, before)
                  .differing(changed.days(), after.get())
              : Optional.empty();
        });
  }

  private Optional<String> version(TrackedInput watch) {
    if (watch.join().isPresent()) {
      return dimensions.version(watch);
    }
    OpenSource source = sources.open(watch.source());
    String zone = sources.session().zone().getId();
    return source
        .version()
        .map(version -> version + metrics.basis().map(OpenSource.REMARK::concat).orElse(""))
        .map(version -> source.isVersioned() ? version : Hashes.of(watch.key(), zone, version))
        .map(
            version -> version + cases.get(watch, () -> LetterCase.of(sources, watch, view.get())));
  }

  private Observation facts(TrackedInput watch, Optional<InputCheckpoint> before, DaySet doubted) {
    OpenSource source = sources.open(watch.source());
    if (!source.inspectable() || !metrics.repeatable()) {
      return opaque(watch, before, doubted);
    }
    String version = version(watch).orElseThrow();
    if (source.isVersioned()) {
      VersionedChanges changes = new VersionedChanges(sources, watch);
      return before
          .map(seen -> changes.since(seen, version))
          .orElseGet(() -> changes.first(version));
    }
    Optional<DayFingerprints> old =
        before
            .filter(seen -> !seen.version().equals(InputCheckpoint.OPAQUE))
            .flatMap(seen -> records.survey(seen.version()));
    List<String> columns = DayFingerprints.columnsOf(source.rows());
    Optional<DayFingerprints> comparable = old.filter(survey -> survey.fits(columns, watch));
    DayFingerprints now =
        surveys.get(
            version,
            () -> {
              DayFingerprints known = comparable.orElse(DayFingerprints.NONE);
              DayFingerprints survey =
                  source
                      .plain(PinnedBigQuery.class)
                      .flatMap(table -> table.survey(known, sources, watch.facts()))
                      .orElseGet(() -> known.update(sources, watch.facts(), version))
                      .with(columns);
              records.keep(version, survey);
              return survey;
            });
    String name = watch.source().name();
    boolean moved = before.filter(seen -> !seen.version().equals(version)).isPresent();
    StaleDays changed =
        old.isPresent()
            ? StaleDays.of(
                Reason.SOURCE_CHANGED, name, comparable.map(now::differences).orElse(DaySet.ALL))
            : StaleDays.of(Reason.UNVERIFIABLE, name, moved ? DaySet.ALL : DaySet.NONE);
    RowCountsByDay census = now.census();
    return new Observation(version, census.days(), census.withoutTime(), 0, changed);
  }

  private Observation opaque(TrackedInput watch, Optional<InputCheckpoint> before, DaySet doubted) {
    RowCountsByDay census = new DayScan(sources, watch.facts()).census(doubted);
    DaySet days =
        before.map(InputCheckpoint::days).orElse(DaySet.NONE).minus(doubted).plus(census.days());
    long withoutTime =
        doubted.equals(DaySet.ALL)
            ? census.withoutTime()
            : before.map(InputCheckpoint::count).orElse(0L);
    return new Observation(
        InputCheckpoint.OPAQUE,
        days,
        withoutTime,
        0,
        StaleDays.of(Reason.UNVERIFIABLE, watch.source().name(), doubted));
  }
}
