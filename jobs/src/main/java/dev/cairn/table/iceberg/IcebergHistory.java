package dev.cairn.table.iceberg;

import dev.cairn.table.Commit;
import dev.cairn.table.Version;
import dev.cairn.text.Hashes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The versions of an Iceberg table. Each is a snapshot under a schema, since a change of columns
 * makes no snapshot. Their numbers hold only within this object, and the pinned one is the highest.
 */
final class IcebergHistory {
  /** Stands for the snapshot of a table that has none yet. */
  static final long EMPTY = -1;

  private static final Pattern ID = Pattern.compile("(-?\\d+)-(\\w+)-(\\w+)");

  private final Table table;
  private final String uuid;
  private final List<Snapshot> ancestors = new ArrayList<>();
  private final List<Long> snapshots;
  private final Map<Long, Integer> places = new HashMap<>();
  private final List<Schema> schemas;

  IcebergHistory(Table table, String uuid) {
    this.table = table;
    this.uuid = uuid;
    SnapshotUtil.currentAncestors(table).forEach(ancestors::add);
    List<Snapshot> kept = new ArrayList<>();
    table.snapshots().forEach(kept::add);
    Stream<Long> known =
        Stream.of(
                Stream.of(EMPTY),
                heirOfExpired().map(Snapshot::parentId).stream(),
                kept.stream()
                    .sorted(Comparator.comparingLong(Snapshot::timestampMillis))
                    .map(Snapshot::snapshotId))
            .flatMap(ids -> ids);
    this.snapshots = withLast(known, ancestors.isEmpty() ? EMPTY : ancestors.get(0).snapshotId());
    snapshots.forEach(id -> places.put(id, places.size()));
    this.schemas = withLast(new TreeMap<>(table.schemas()).values().stream(), table.schema());
  }

  private static <T> List<T> withLast(Stream<T> all, T last) {
    return Stream.concat(all.filter(one -> !one.equals(last)), Stream.of(last)).toList();
  }

  Version latest() {
    return versionOf(snapshots.get(snapshots.size() - 1));
  }

  boolean holds(Version version) {
    return version.number() >= 0 && !version.isAfter(latest());
  }

  long snapshotOf(Version version) {
    return snapshots.get((int) (version.number() / schemas.size()));
  }

  Schema schemaOf(Version version) {
    return schemas.get((int) (version.number() % schemas.size()));
  }

  /** A schema's own id can be given out again, so this has a hash of its columns. */
  String idOf(Version version) {
    return snapshotOf(version) + "-" + hashOf(schemaOf(version)) + "-" + mapping();
  }

  Optional<Version> find(String id) {
    Matcher parts = ID.matcher(id);
    if (!parts.matches()) {
      return Optional.empty();
    }
    Optional<Integer> snapshot =
        snapshots.stream()
            .filter(known -> known.toString().equals(parts.group(1)))
            .findFirst()
            .map(places::get);
    return snapshot.flatMap(
        place ->
            IntStream.iterate(schemas.size() - 1, i -> i >= 0, i -> i - 1)
                .filter(i -> hashOf(schemas.get(i)).equals(parts.group(2)))
                // Iceberg changes the mapping along with the schema. Any other change of it changes
                // values.
                .filter(i -> i < schemas.size() - 1 || mapping().equals(parts.group(3)))
                .mapToObj(i -> new Version((long) place * schemas.size() + i))
                .findFirst());
  }

  /** Returns every snapshot under the present schema, and then under each earlier one. */
  Stream<Version> versions() {
    long last = latest().number();
    return IntStream.range(0, schemas.size())
        .boxed()
        .flatMap(
            back ->
                LongStream.iterate(
                        last - back, number -> number >= 0, number -> number - schemas.size())
                    .mapToObj(Version::new));
  }

  /** Returns the commits that lead to the pinned snapshot, newest first. */
  Stream<Commit> commits() {
    return ancestors.stream().map(this::commitOf);
  }

  /** After a rollback no commits lead from the version, so one stands for the whole way. */
  List<Commit> commitsAfter(Version version) {
    return pathFrom(snapshotOf(version))
        .map(path -> path.stream().map(this::commitOf).toList())
        .orElseGet(
            () ->
                List.of(
                    new Commit(latest(), version, Commit.Kind.OTHER, "", /* changesRows= */ true)));
  }

  /** Returns the snapshots after one, oldest first, if the pinned one descends from it. */
  Optional<List<Snapshot>> pathFrom(long snapshot) {
    List<Snapshot> path = new ArrayList<>();
    long reached = snapshotOf(latest());
    for (int i = 0; i < ancestors.size() && reached != snapshot; i++) {
      path.add(ancestors.get(i));
      reached = parentOf(ancestors.get(i));
    }
    Collections.reverse(path);
    // Some writers take the parent from a snapshot when that expires.
    return reached == snapshot && (snapshot != EMPTY || path.isEmpty())
        ? Optional.of(path)
        : Optional.empty();
  }

  /** Returns the snapshot that a commit made, unless it is one that stands for a rollback. */
  Optional<Snapshot> madeBy(Commit commit) {
    return Optional.ofNullable(table.snapshot(snapshotOf(commit.version())))
        .filter(snapshot -> commitOf(snapshot).equals(commit));
  }

  /**
   * Returns the oldest snapshot that is left, if its parent has expired and it lost no row of that.
   * The parent's rows can then still be told.
   */
  Optional<Snapshot> heirOfExpired() {
    return ancestors.stream()
        .skip(Math.max(0, ancestors.size() - 1))
        .filter(oldest -> oldest.parentId() != null && (appends(oldest) || compacts(oldest)))
        .findFirst();
  }

  static boolean appends(Snapshot snapshot) {
    return DataOperations.APPEND.equals(snapshot.operation());
  }

  static boolean compacts(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation());
  }

  private Commit commitOf(Snapshot snapshot) {
    return new Commit(
        versionOf(snapshot.snapshotId()),
        versionOf(parentOf(snapshot)),
        DataOperations.DELETE.equals(snapshot.operation()) ? Commit.Kind.DELETE : Commit.Kind.OTHER,
        "",
        !compacts(snapshot));
  }

  private static long parentOf(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.parentId(), EMPTY);
  }

  private Version versionOf(long snapshot) {
    return Optional.ofNullable(places.get(snapshot))
        .map(place -> new Version((place + 1L) * schemas.size() - 1))
        .orElse(Version.NONE);
  }

  private String hashOf(Schema schema) {
    return Hashes.of(uuid, schema.asStruct().toString());
  }

  /** It says which column is which in files that were imported without ids. */
  private String mapping() {
    return Hashes.of(table.properties().getOrDefault(TableProperties.DEFAULT_NAME_MAPPING, ""));
  }
}
