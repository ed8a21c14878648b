package dev.cairn.source;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.catalog.TemporaryRows;
import dev.cairn.config.Method;
import dev.cairn.error.UserError;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.table.TableChange;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Finds the days of facts whose joined values differ from what they were. */
final class DimensionChanges {
  /** Comparing fewer keys whole takes less time than finding the changed ones first. */
  private static final long MANY_KEYS = 200_000;

  private final Sources sources;
  private final SnapshotStore snapshotStore;
  private final Memo<String, String> versions = new Memo<>();
  private final Memo<String, DimensionSnapshot> snapshots = new Memo<>();
  private final Memo<String, Long> counts = new Memo<>();
  private final Memo<String, Boolean> kept = new Memo<>();
  private final Memo<List<String>, Optional<TableChange>> histories = new Memo<>();
  private final Map<List<String>, ChangedJoin> changes = new ConcurrentHashMap<>();
  private final Memo<List<String>, Optional<DimensionSnapshot.Difference>> differences =
      new Memo<>();

  DimensionChanges(Sources sources, SnapshotStore snapshotStore) {
    this.sources = sources;
    this.snapshotStore = snapshotStore;
  }

  /** Returns the version if it is known without reading the source. It also names the snapshot. */
  Optional<String> version(TrackedInput tracked) {
    return sources.open(tracked.source()).version().map(version -> name(tracked, version));
  }

  InputInspector.Observation observe(
      TrackedInput tracked, Join join, Optional<InputCheckpoint> before, DaySet factDays) {
    OpenSource source = sources.open(join.target());
    return source.reading(
        () -> {
          String version = currentVersion(tracked, join);
          if (before.isPresent() && before.get().version().equals(version)) {
            if (snapshotStore.writable() && !snapshotStore.hasRows(version)) {
              snapshot(tracked, join, version);
            }
            return new InputInspector.Observation(
                version, DaySet.NONE, before.get().count(), 0, StaleDays.NONE);
          }
          Optional<DimensionSnapshot.Difference> difference =
              before.flatMap(seen -> difference(tracked, join, seen));
          if (difference.isEmpty()) {
            StaleDays unverifiable =
                StaleDays.of(
                    Reason.UNVERIFIABLE,
                    join.target().name(),
                    before.isPresent() ? DaySet.ALL : DaySet.NONE);
            return new InputInspector.Observation(
                version,
                DaySet.NONE,
                counts.get(version, () -> snapshot(tracked, join, version).countKeys()),
                0,
                unverifiable);
          }
          DimensionSnapshot.Difference found = difference.get();
          ChangedJoin changed = ChangedJoin.find(sources, tracked.facts(), join, found, factDays);
          changes.put(List.of(tracked.key(), before.orElseThrow().version()), changed);
          long count = before.orElseThrow().count() + found.gained() - found.lost();
          return new InputInspector.Observation(
              version,
              DaySet.NONE,
              count,
              found.lost(),
              StaleDays.of(Reason.DIMENSION_CHANGED, join.target().name(), changed.days()));
        });
  }

  /** Returns those of some days whose facts have a key that has lost an expired row. */
  DaySet lostToExpiry(TrackedInput tracked, Join join, InputCheckpoint before, DaySet factDays) {
    return sources
        .open(join.target())
        .reading(
            () ->
                before.version().equals(currentVersion(tracked, join))
                    ? DaySet.NONE
                    : difference(tracked, join, before)
                        .filter(found -> found.expired() > 0)
                        .map(
                            found ->
                                ChangedJoin.find(
                                        sources,
                                        tracked.facts(),
                                        join,
                                        found.ofExpiredKeys(),
                                        factDays)
                                    .days())
                        .orElse(DaySet.NONE));
  }

  private String currentVersion(TrackedInput tracked, Join join) {
    return versions.get(
        name(tracked, ""),
        () ->
            version(tracked)
                .filter(known -> sources.open(join.target()).inspectable())
                .orElseGet(() -> byContent(tracked, join)));
  }

  /** Returns what {@link #observe} has found since a checkpoint, if it could tell. */
  Optional<ChangedJoin> observed(TrackedInput tracked, InputCheckpoint before) {
    return before.version().equals(currentVersion(tracked, tracked.join().orElseThrow()))
        ? Optional.of(ChangedJoin.NONE)
        : Optional.ofNullable(changes.get(List.of(tracked.key(), before.version())));
  }

  /** Returns the change of the joined table since a checkpoint, if its history has that. */
  Optional<TableChange> history(TrackedInput tracked, InputCheckpoint before) {
    return histories.get(
        List.of(name(tracked, ""), before.version()),
        () ->
            JoinedVersions.since(
                sources, tracked, id -> name(tracked, id).equals(before.version())));
  }

  /** Returns nothing if the snapshot that was seen is gone, or cannot be compared. */
  private Optional<DimensionSnapshot.Difference> difference(
      TrackedInput tracked, Join join, InputCheckpoint before) {
    String version = currentVersion(tracked, join);
    return differences.get(
        List.of(before.version(), version),
        () ->
            byHistory(tracked, join, before, version)
                .or(
                    () -> {
                      DimensionSnapshot now = snapshot(tracked, join, version);
                      return snapshotStore
                          .rows(before, old -> keysIn(old, join))
                          .map(old -> new DimensionSnapshot(sources, join, old))
                          .filter(now::joinsLike)
                          .map(now::since);
                    }));
  }

  /**
   * Compares only the keys whose rows the table's history shows to have changed, and stores just
   * those.
   */
  private Optional<DimensionSnapshot.Difference> byHistory(
      TrackedInput tracked, Join join, InputCheckpoint before, String version) {
    Method method = sources.session().settings().method();
    boolean wanted =
        method == Method.ROWS || (method == Method.AUTO && before.count() >= MANY_KEYS);
    // The rows of a key at other times are needed too, and the history has only those that changed.
    if (!wanted
        || join.validity().isPresent()
        || !sources.session().capabilities().cache()
        || !snapshotStore.hasRows(before.version())) {
      return Optional.empty();
    }
    Function<Dataset<Row>, DimensionSnapshot> snapshotOf =
        rows -> DimensionSnapshot.of(sources, join, tracked.terms(), rows);
    return history(tracked, before)
        .filter(
            change ->
                change
                    .size()
                    .filter(size -> method == Method.ROWS || size.rows() < before.count() / 2)
                    .isPresent())
        .flatMap(
            change ->
                Fallback.attempt(
                    () -> {
                      ComputedRows changed =
                          change.read(
                              sides ->
                                  snapshotOf
                                      .apply(sides.after())
                                      .minus(snapshotOf.apply(sides.before())));
                      DimensionSnapshot came =
                          new DimensionSnapshot(
                              sources, join, changed.rows().where("sign > 0").drop("sign"));
                      DimensionSnapshot.Difference difference =
                          came.since(
                              new DimensionSnapshot(
                                  sources, join, changed.rows().where("sign < 0").drop("sign")));
                      if (difference.gained() > 0
                          || Optional.ofNullable(changed.bounds().get("sign"))
                              .filter(copies -> copies.max() > 1)
                              .isPresent()) {
                        // This refuses a key that came twice, or that had a row already.
                        DimensionSnapshot.of(sources, join, List.of()).only(changed).countKeys();
                      }
                      SnapshotPatch.Changes patch =
                          new SnapshotPatch.Changes(
                              DimensionSnapshot.keysOf(join), changed, came.rows());
                      if (!kept.get(
                          version, () -> snapshotStore.keepChanges(version, before, patch))) {
                        snapshot(tracked, join, version);
                      }
                      return difference;
                    }));
  }

  private DimensionSnapshot snapshot(TrackedInput tracked, Join join, String version) {
    return snapshots.get(
        version,
        () -> {
          Dataset<Row> rows = DimensionSnapshot.of(sources, join, tracked.terms()).rows();
          try {
            return new DimensionSnapshot(sources, join, snapshotStore.keep(version, rows));
          } catch (UserError e) {
            // The source is read as the snapshot is written, so either may be at fault.
            throw new UserError(
                e.code(),
                "%s: The snapshot of source '%s' cannot be taken. %s"
                    .formatted(join.target().position(), join.target().name(), e.getMessage()),
                e);
          }
        });
  }

  /** It counts no row by a file's footer, so a file that cannot be read fails here. */
  private static long keysIn(Dataset<Row> snapshot, Join join) {
    String keys =
        join.keys().stream().map(DimensionSnapshot::column).collect(Collectors.joining(", "));
    return snapshot
        .selectExpr(
            join.validity().isPresent() ? "count(DISTINCT " + keys + ")" : "count(" + keys + ")")
        .first()
        .getLong(0);
  }

  private String byContent(TrackedInput tracked, Join join) {
    sources
        .open(join.target())
        .hold(snapshotStore.writable() ? TemporaryRows::keep : TemporaryRows::cache);
    return name(tracked, DimensionSnapshot.of(sources, join, tracked.terms()).fingerprint());
  }

  private String name(TrackedInput tracked, String version) {
    String terms = Hashes.ofUnordered(tracked.terms().stream().map(SourceExpression::hash));
    return Hashes.of(
        TrackedInput.targetOf(tracked.join().orElseThrow()),
        terms,
        sources.session().zone().getId(),
        version + LetterCase.of(sources, tracked, ""));
  }
}
