package dev.cairn.source;

import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Session;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableChange;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Finds the changed days of facts that come from versioned tables, directly or through SQL. */
final class VersionedChanges {

  private final Session session;
  private final TrackedInput tracked;
  private final OpenSource source;
  private final DayScan scan;
  private final Optional<PartitionDays> partitions;
  private final List<PinnedTable> tables;

  VersionedChanges(Sources sources, TrackedInput tracked) {
    this.session = sources.session();
    this.tracked = tracked;
    this.source = sources.open(tracked.source());
    this.scan = new DayScan(sources, tracked.facts());
    this.partitions = sources.partitions(tracked.facts());
    this.tables = source.versionedParts();
  }

  InputInspector.Observation first(String version) {
    return observed(version, rowCounts(), Reason.SOURCE_CHANGED, DaySet.NONE);
  }

  InputInspector.Observation since(InputCheckpoint before, String version) {
    CheckpointedTables seen = new CheckpointedTables(source, before);
    if (!seen.complete()) {
      boolean redefined =
          !before.version().equals(InputCheckpoint.OPAQUE)
              && source.isRedefinedSince(before.version());
      return observed(
          version,
          rowCounts(),
          redefined ? Reason.SOURCE_CHANGED : Reason.UNVERIFIABLE,
          DaySet.ALL);
    }
    List<TableChange> changes =
        seen.versions().entrySet().stream()
            .map(table -> table.getKey().table().changeSince(table.getValue()))
            .toList();
    Optional<Boolean> reshaped = Fallback.attempt(() -> reshapes(changes));
    if (reshaped.orElse(false)) {
      return observed(version, rowCounts(), Reason.SOURCE_CHANGED, DaySet.ALL);
    }
    if (reshaped.isEmpty() || !comparable(changes)) {
      return observed(version, rowCounts(), Reason.UNVERIFIABLE, DaySet.ALL);
    }
    if (changes.stream().allMatch(TableChange::isEmpty)) {
      return new InputInspector.Observation(
          version, before.days(), before.count(), 0, StaleDays.NONE);
    }
    Optional<List<DataFile>> files = changes.get(0).files();
    if (partitions.isPresent() && files.isPresent()) {
      return observed(
          version, rowCounts(), Reason.SOURCE_CHANGED, partitions.get().daysOf(files.get()));
    }
    return difference(changes, before.days())
        .map(found -> applied(before, version, found))
        .orElseGet(() -> observed(version, rowCounts(), Reason.UNVERIFIABLE, DaySet.ALL));
  }

  private boolean reshapes(List<TableChange> changes) {
    if (changes.stream().anyMatch(change -> change.reshapes(this::reads))) {
      return true;
    }
    if (source.plain(PinnedTable.class).isPresent() && !SchemaChanges.readsEveryColumn(tracked)) {
      return false;
    }
    Map<PinnedInput, StructType> before = new HashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      PinnedTable table = tables.get(i);
      changes.get(i).otherSchema().ifPresent(schema -> before.put(table, schema));
    }
    String[] read = SchemaChanges.exprs(tracked).map(Sql::enclose).toArray(String[]::new);
    return !SchemaChanges.keepsMeaning(
        session, before, viewOf -> source.rowsFrom(viewOf).selectExpr(read));
  }

  private boolean comparable(List<TableChange> changes) {
    return Fallback.attempt(() -> changes.stream().allMatch(TableChange::comparable)).orElse(false);
  }

  private RowCountsByDay rowCounts() {
    return partitions.map(PartitionDays::rowCounts).orElseGet(() -> scan.rowCounts(DaySet.ALL));
  }

  private InputInspector.Observation observed(
      String version, RowCountsByDay rowCounts, Reason reason, DaySet changed) {
    return new InputInspector.Observation(
        version,
        rowCounts.days(),
        rowCounts.withoutTime(),
        0,
        StaleDays.of(reason, tracked.source().name(), changed));
  }

  /** Only a day that lost rows has to be counted again. */
  private InputInspector.Observation applied(
      InputCheckpoint before, String version, RowCountsByDay change) {
    DaySet shrunk =
        DaySet.of(
                change.counts().entrySet().stream()
                    .filter(day -> day.getValue() <= 0)
                    .map(Map.Entry::getKey)
                    .toList())
            .intersect(change.days());
    DaySet days = before.days().plus(change.days()).minus(shrunk).plus(scan.withRows(shrunk));
    StaleDays changed =
        StaleDays.of(
            Reason.SOURCE_CHANGED, tracked.source().name(), DaySet.of(change.counts().keySet()));
    return new InputInspector.Observation(
        version, days, before.count() + change.withoutTime(), 0, changed);
  }

  private boolean reads(TableMetadata.Column column) {
    return source.plain(PinnedTable.class).isEmpty() || SchemaChanges.reads(tracked, column.name());
  }

  /**
   * Moves one table at a time from its old version to its new, and adds up what each step changes.
   */
  private Optional<RowCountsByDay> difference(List<TableChange> changes, DaySet known) {
    Map<LocalDate, Long> total = new TreeMap<>();
    for (int moving = 0; moving < tables.size(); moving++) {
      if (!changes.get(moving).isEmpty()) {
        Optional<RowCountsByDay> step = step(changes, moving, known);
        if (step.isEmpty()) {
          return step;
        }
        step.get().counts().forEach((day, rows) -> total.merge(day, rows, Long::sum));
      }
    }
    return Optional.of(new RowCountsByDay(total));
  }

  /** Tries the cheapest way first. */
  private Optional<RowCountsByDay> step(List<TableChange> changes, int moving, DaySet known) {
    PinnedTable table = tables.get(moving);
    TableChange change = changes.get(moving);
    String marker = session.view(table.rows());
    boolean plain = source.plain(PinnedTable.class).isPresent();
    // Spark Connect shows no plan.
    Optional<Linearity> linear =
        plain || !session.capabilities().sparkInternals()
            ? Optional.empty()
            : Optional.of(new Linearity(marker))
                .filter(
                    linearity ->
                        linearity.holds(
                            source.rowsFrom(
                                part -> part.equals(table) ? marker : session.view(part.rows()))));
    List<Supplier<TableChange.Sides>> ways = new ArrayList<>();
    if (plain || linear.isPresent()) {
      ways.addAll(change.shortcuts(plain ? scan.dayToFilter() : Optional.empty(), known));
    }
    ways.add(() -> new TableChange.Sides(change.before(), table.rows()));
    boolean alone = linear.isPresent() && linear.get().standsAlone();
    Function<Dataset<Row>, Dataset<Row>> query =
        rows ->
            source.rowsFrom(
                part ->
                    session.view(
                        part.equals(table)
                            ? rows
                            : other(tables.indexOf(part), changes, moving, alone)));
    for (Supplier<TableChange.Sides> way : ways) {
      Optional<RowCountsByDay> found =
          Fallback.attempt(
              () -> {
                TableChange.Sides sides = way.get();
                return scan.difference(
                    query.apply(sides.before()), query.apply(sides.after()), tracked.terms());
              });
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Dataset<Row> other(int index, List<TableChange> changes, int moving, boolean irrelevant) {
    PinnedTable table = tables.get(index);
    if (irrelevant) {
      return table.rows().where("FALSE");
    }
    return index < moving || changes.get(index).isEmpty()
        ? table.rows()
        : changes.get(index).before();
  }
}
