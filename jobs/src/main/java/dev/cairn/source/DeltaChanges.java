package dev.cairn.source;

import dev.cairn.lake.Engine;
import dev.cairn.lake.TableMetadata;
import dev.cairn.plan.Inspector;
import dev.cairn.plan.Marks;
import dev.cairn.plan.Reason;
import dev.cairn.plan.Seen;
import dev.cairn.plan.Watch;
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
import org.slf4j.LoggerFactory;

/** Finds the changed days of facts that come from Delta tables, directly or through SQL. */
final class DeltaChanges {

  private final Engine engine;
  private final Watch watch;
  private final OpenSource source;
  private final DayScan scan;
  private final Optional<Partitions> partitions;
  private final List<StoredDelta> tables;

  DeltaChanges(Sources sources, Watch watch) {

    this.engine = sources.engine();
    this.watch = watch;
    this.source = sources.open(watch.source());
    this.scan = new DayScan(sources, watch.facts());
    this.partitions = sources.partitions(watch.facts());
    this.tables = source.parts().stream().map(StoredDelta.class::cast).toList();
  }

  Inspector.Observation first(String version) {
    return observed(version, census(), Reason.SOURCE_CHANGED, DaySet.NONE);
  }

  Inspector.Observation since(Seen before, String version) {
    SeenTables seen = new SeenTables(source, before);
    if (!seen.complete()) {
      return observed(version, census(), Reason.UNVERIFIABLE, DaySet.ALL);
    }
    List<TableChange> changes =
        seen.versions().entrySet().stream()
            .map(table -> TableChange.of(engine, table.getKey(), table.getValue()))
            .toList();
    Optional<Boolean> reshaped =
        attempt(() -> reshapes(changes)).filter(found -> found || comparable(changes));
    if (reshaped.orElse(true)) {
      return observed(
          version,
          census(),
          reshaped.isPresent() ? Reason.SOURCE_CHANGED : Reason.UNVERIFIABLE,
          DaySet.ALL);
    }
    if (changes.stream().allMatch(TableChange::isEmpty)) {
      return new Inspector.Observation(version, before.days(), before.count(), 0, Marks.NONE);
    }
    if (partitions.isPresent() && changes.get(0) instanceof LoggedChange logged) {
      return observed(
          version, census(), Reason.SOURCE_CHANGED, partitions.get().daysOf(logged.files()));
    }
    return difference(changes, before.days())
        .map(found -> applied(before, version, found))
        .orElseGet(() -> observed(version, census(), Reason.UNVERIFIABLE, DaySet.ALL));
  }

  private boolean reshapes(List<TableChange> changes) {
    if (changes.stream().anyMatch(change -> change.reshapes(this::reads))) {
      return true;
    }
    if (source.plain(StoredDelta.class).isPresent() && !Reshaping.readsEveryColumn(watch)) {
      return false;
    }
    Map<Stored, StructType> before = new HashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      StoredDelta table = tables.get(i);
      changes.get(i).otherSchema().ifPresent(schema -> before.put(table, schema));
    }
    String[] read = Reshaping.exprs(watch).map(Sql::enclose).toArray(String[]::new);
    return !Reshaping.keepsMeaning(
        engine, before, viewOf -> source.rowsFrom(viewOf).selectExpr(read));
  }

  private boolean comparable(List<TableChange> changes) {
    return attempt(() -> changes.stream().allMatch(TableChange::comparable)).orElse(false);
  }

  private Census census() {
    return partitions.map(Partitions::census).orElseGet(() -> scan.census(DaySet.ALL));
  }

  private Inspector.Observation observed(
      String version, Census census, Reason reason, DaySet changed) {
    return new Inspector.Observation(
        version,
        census.days(),
        census.withoutTime(),
        0,
        Marks.of(reason, watch.source().name(), changed));
  }

  /** Only a day that lost rows has to be counted again. */
  private Inspector.Observation applied(Seen before, String version, Census change) {
    DaySet shrunk =
        DaySet.of(
                change.counts().entrySet().stream()
                    .filter(day -> day.getValue() <= 0)
                    .map(Map.Entry::getKey)
                    .toList())
            .intersect(change.days());
    DaySet days = before.days().plus(change.days()).minus(shrunk).plus(scan.census(shrunk).days());
    Marks changed =
        Marks.of(Reason.SOURCE_CHANGED, watch.source().name(), DaySet.of(change.counts().keySet()));
    return new Inspector.Observation(
        version, days, before.count() + change.withoutTime(), 0, changed);
  }

  private boolean reads(TableMetadata.Column column) {
    return source.plain(StoredDelta.class).isEmpty() || Reshaping.reads(watch, column.name());
  }

  /**
   * Moves one table at a time from its old version to its new, and adds up what each step changes.
   */
  private Optional<Census> difference(List<TableChange> changes, DaySet known) {
    Map<LocalDate, Long> total = new TreeMap<>();
    for (int moving = 0; moving < tables.size(); moving++) {
      if (!changes.get(moving).isEmpty()) {
        Optional<Census> step = step(changes, moving, known);
        if (step.isEmpty()) {
          return step;
        }
        step.get().counts().forEach((day, rows) -> total.merge(day, rows, Long::sum));
      }
    }
    return Optional.of(new Census(total));
  }

  /** Tries the cheapest way first. */
  private Optional<Census> step(List<TableChange> changes, int moving, DaySet known) {
    StoredDelta table = tables.get(moving);
    TableChange change = changes.get(moving);
    String marker = engine.view(table.rows());
    boolean plain = source.plain(StoredDelta.class).isPresent();
    // Spark Connect shows no plan.
    Optional<Linearity> linear =
        plain || engine.remote()
            ? Optional.empty()
            : Optional.of(new Linearity(marker))
                .filter(
                    linearity ->
                        linearity.holds(
                            source.rowsFrom(
                                part -> part.equals(table) ? marker : engine.view(part.rows()))));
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
                    engine.view(
                        part.equals(table)
                            ? rows
                            : other(tables.indexOf(part), changes, moving, alone)));
    for (Supplier<TableChange.Sides> way : ways) {
      Optional<Census> found =
          attempt(
              () -> {
                TableChange.Sides sides = way.get();
                return scan.difference(
                    query.apply(sides.before()), query.apply(sides.after()), watch.terms());
              });
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Dataset<Row> other(int index, List<TableChange> changes, int moving, boolean irrelevant) {
    StoredDelta table = tables.get(index);
    if (irrelevant) {
      return table.rows().where("FALSE");
    }
    return index < moving || changes.get(index).isEmpty()
        ? table.rows()
        : changes.get(index).before();
  }

  private <T> Optional<T> attempt(Supplier<T> way) {
    return attempt(engine, way);
  }

  /** A failure here only costs time: the caller falls back to something that assumes less. */
  static <T> Optional<T> attempt(Engine engine, Supplier<T> way) {
    try {
      return Optional.of(way.get());
    } catch (Exception | LinkageError e) {
      engine.checkNotCancelled();
      LoggerFactory.getLogger(DeltaChanges.class).info("Cannot compare two versions this way", e);
      return Optional.empty();
    }
  }
}
