package dev.cairn.source;

import static dev.cairn.text.Sql.literal;

import dev.cairn.catalog.Scratch;
import dev.cairn.plan.Inspector;
import dev.cairn.plan.Marks;
import dev.cairn.plan.Reason;
import dev.cairn.plan.Seen;
import dev.cairn.plan.Watch;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.Term;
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
  private final Records records;
  private final Memo<String, String> versions = new Memo<>();
  private final Memo<String, Snapshot> snapshots = new Memo<>();
  private final Memo<String, Long> counts = new Memo<>();
  private final Memo<List<String>, Optional<Snapshot.Difference>> differences = new Memo<>();

  DimensionChanges(Sources sources, Records records) {
    this.sources = sources;
    this.records = records;
  }

  /** Returns the version if it is known without reading the source. It also names the snapshot. */
  Optional<String> version(Watch watch) {
    return sources.open(watch.source()).version().map(version -> name(watch, version));
  }

  Inspector.Observation observe(Watch watch, Join join, Optional<Seen> before, DaySet factDays) {
    OpenSource source = sources.open(join.target());
    return source.reading(
        () -> {
          String version = currentVersion(watch, join);
          if (before.isPresent() && before.get().version().equals(version)) {
            if (records.writable() && !records.hasRows(version)) {
              snapshot(watch, join, version);
            }
            return new Inspector.Observation(
                version, DaySet.NONE, before.get().count(), 0, Marks.NONE);
          }
          Snapshot now = snapshot(watch, join, version);
          Optional<Snapshot.Difference> difference =
              before.flatMap(seen -> difference(watch, join, seen));
          if (difference.isEmpty()) {
            Marks doubted =
                Marks.of(
                    Reason.UNVERIFIABLE,
                    join.target().name(),
                    before.isPresent() ? DaySet.ALL : DaySet.NONE);
            return new Inspector.Observation(
                version, DaySet.NONE, counts.get(version, now::countKeys), 0, doubted);
          }
          Snapshot.Difference found = difference.get();
          DaySet days =
              found.changed() == 0 || factDays.isEmpty()
                  ? DaySet.NONE
                  : reached(watch.facts(), join, found, factDays);
          long count = before.orElseThrow().count() + found.gained() - found.lost();
          return new Inspector.Observation(
              version,
              DaySet.NONE,
              count,
              found.lost(),
              Marks.of(Reason.DIMENSION_CHANGED, join.target().name(), days));
        });
  }

  /** Returns those of some days whose facts have a key that has lost an expired row. */
  DaySet lostToExpiry(Watch watch, Join join, Seen before, DaySet factDays) {
    return sources
        .open(join.target())
        .reading(
            () ->
                before.version().equals(currentVersion(watch, join))
                    ? DaySet.NONE
                    : difference(watch, join, before)
                        .filter(found -> found.expired() > 0)
                        .map(found -> reached(watch.facts(), join, found.ofExpiredKeys(), factDays))
                        .orElse(DaySet.NONE));
  }

  private String currentVersion(Watch watch, Join join) {
    return versions.get(
        name(watch, ""),
        () ->
            version(watch)
                .filter(known -> sources.open(join.target()).inspectable())
                .orElseGet(() -> byContent(watch, join)));
  }

  /** Returns nothing if the snapshot that was seen is gone, or cannot be compared. */
  private Optional<Snapshot.Difference> difference(Watch watch, Join join, Seen before) {
    String version = currentVersion(watch, join);
    Snapshot now = snapshot(watch, join, version);
    return differences.get(
        List.of(before.version(), version),
        () ->
            records
                .rows(before, old -> keysIn(old, join))
                .map(old -> new Snapshot(sources, join, old))
                .filter(now::joinsLike)
                .map(now::since));
  }

  private Snapshot snapshot(Watch watch, Join join, String version) {
    return snapshots.get(
        version,
        () ->
            new Snapshot(
                sources,
                join,
                records.keep(version, Snapshot.of(sources, join, watch.terms()).rows())));
  }

  /** It counts no row by a file's footer, so a file that cannot be read fails here. */
  private static long keysIn(Dataset<Row> snapshot, Join join) {
    String keys = join.keys().stream().map(Snapshot::column).collect(Collectors.joining(", "));
    return snapshot
        .selectExpr(
            join.validity().isPresent() ? "count(DISTINCT " + keys + ")" : "count(" + keys + ")")
        .first()
        .getLong(0);
  }

  private String byContent(Watch watch, Join join) {
    sources.open(join.target()).hold(records.writable() ? Scratch::keep : Scratch::cache);
    return name(watch, Snapshot.of(sources, join, watch.terms()).fingerprint());
  }

  private String name(Watch watch, String version) {
    String terms = Hashes.ofUnordered(watch.terms().stream().map(Term::hash));
    return Hashes.of(
        Watch.targetOf(watch.join().orElseThrow()),
        terms,
        sources.session().zone().getId(),
        version + LetterCase.of(sources, watch, ""));
  }

  /**
   * Earlier joins on the way are read as they are now. Where one of them changed, its own watch
   * finds the day.
   */
  private DaySet reached(Facts facts, Join join, Snapshot.Difference difference, DaySet factDays) {
    RowsSql rows = new RowsSql(facts, sources);
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS day"));
    List<String> bounds = new ArrayList<>(List.of("TRUE"));
    List<String> matches = new ArrayList<>();
    for (Join.Key key : join.keys()) {
      String left = "left" + matches.size();
      columns.add(rows.column(key.left()) + " AS " + left);
      matches.add("f.%s = d.%s".formatted(left, Snapshot.column(key)));
      // New keys tend to be higher than all old ones, so file statistics can rule out the old
      // facts.
      Optional.ofNullable(difference.range().get(Snapshot.column(key)))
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
                  RowsSql.validAt("f.moment", "d." + Snapshot.START, "d." + Snapshot.END));
    }
    String days =
        "SELECT DISTINCT coalesce(day, %s) FROM (%s)".formatted(literal(DayRange.MIN), touched);
    return DaySet.of(
        sources.session().sql(days).collectAsList().stream()
            .map(row -> row.getLocalDate(0))
            .toList());
  }
}
