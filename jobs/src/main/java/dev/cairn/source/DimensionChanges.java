package dev.cairn.source;

import static dev.cairn.text.Sql.literal;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.text.Hashes;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Finds the days of facts whose joined values differ from what they were. */
final class DimensionChanges {
  private final Sources sources;
  private final SnapshotStore snapshotStore;
  private final Memo<String, String> versions = new Memo<>();
  private final Memo<String, DimensionSnapshot> snapshots = new Memo<>();
  private final Memo<String, Long> counts = new Memo<>();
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
          DimensionSnapshot now = snapshot(tracked, join, version);
          Optional<DimensionSnapshot.Difference> difference =
              before.flatMap(seen -> difference(tracked, join, seen));
          if (difference.isEmpty()) {
            StaleDays unverifiable =
                StaleDays.of(
                    Reason.UNVERIFIABLE,
                    join.target().name(),
                    before.isPresent() ? DaySet.ALL : DaySet.NONE);
            return new InputInspector.Observation(
                version, DaySet.NONE, counts.get(version, now::countKeys), 0, unverifiable);
          }
          DimensionSnapshot.Difference found = difference.get();
          DaySet days =
              found.changed() == 0 || factDays.isEmpty()
                  ? DaySet.NONE
                  : reached(tracked.facts(), join, found, factDays);
          long count = before.orElseThrow().count() + found.gained() - found.lost();
          return new InputInspector.Observation(
              version,
              DaySet.NONE,
              count,
              found.lost(),
              StaleDays.of(Reason.DIMENSION_CHANGED, join.target().name(), days));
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
                                reached(tracked.facts(), join, found.ofExpiredKeys(), factDays))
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

  /** Returns nothing if the snapshot that was seen is gone, or cannot be compared. */
  private Optional<DimensionSnapshot.Difference> difference(
      TrackedInput tracked, Join join, InputCheckpoint before) {
    String version = currentVersion(tracked, join);
    DimensionSnapshot now = snapshot(tracked, join, version);
    return differences.get(
        List.of(before.version(), version),
        () ->
            snapshotStore
                .rows(before, old -> keysIn(old, join))
                .map(old -> new DimensionSnapshot(sources, join, old))
                .filter(now::joinsLike)
                .map(now::since));
  }

  private DimensionSnapshot snapshot(TrackedInput tracked, Join join, String version) {
    return snapshots.get(
        version,
        () ->
            new DimensionSnapshot(
                sources,
                join,
                snapshotStore.keep(
                    version, DimensionSnapshot.of(sources, join, tracked.terms()).rows())));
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

  /**
   * Earlier joins on the way are read as they are now. Where one of them changed, the tracked input
   * of that join finds the day.
   */
  private DaySet reached(
      Facts facts, Join join, DimensionSnapshot.Difference difference, DaySet factDays) {
    RowsSql rows = new RowsSql(facts, sources);
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS day"));
    List<String> bounds = new ArrayList<>(List.of("TRUE"));
    List<String> matches = new ArrayList<>();
    for (Join.Key key : join.keys()) {
      String left = "left" + matches.size();
      columns.add(rows.column(key.left()) + " AS " + left);
      matches.add("f.%s = d.%s".formatted(left, DimensionSnapshot.column(key)));
      // New keys tend to be higher than all old ones, so file statistics can rule out the old
      // facts.
      Optional.ofNullable(difference.range().get(DimensionSnapshot.column(key)))
          .ifPresent(range -> bounds.add(rows.column(key.left()) + " BETWEEN " + range));
    }
    join.validity().ifPresent(valid -> columns.add(rows.column(valid.at()) + " AS moment"));
    String on = String.join(" AND ", matches);
    String touched =
        "SELECT f.* FROM (SELECT %s FROM %s WHERE %s) f LEFT SEMI JOIN %s d ON %s"
            .formatted(
                String.join(", ", columns),
                factDays.equals(DaySet.ALL) ? rows.fromAll() : rows.from(factDays),
                String.join(" AND ", bounds),
                sources.session().view(difference.keys()),
                on);
    if (join.validity().isPresent()) {
      touched =
          "SELECT f.*, bit_xor(d.print) AS print FROM (SELECT DISTINCT * FROM (%s)) f JOIN %s d ON %s AND %s GROUP BY ALL HAVING bit_xor(d.print) != 0"
              .formatted(
                  touched,
                  sources.session().view(difference.signed()),
                  on,
                  RowsSql.validAt(
                      "f.moment", "d." + DimensionSnapshot.START, "d." + DimensionSnapshot.END));
    }
    String days =
        "SELECT DISTINCT coalesce(day, %s) FROM (%s)".formatted(literal(DayRange.MIN), touched);
    return DaySet.of(
        sources.session().sql(days).collectAsList().stream()
            .map(row -> row.getLocalDate(0))
            .toList());
  }
}
