package dev.cairn.source;

import dev.cairn.model.Source;
import dev.cairn.plan.CustomPeriods;
import dev.cairn.plan.PeriodColumn;
import dev.cairn.plan.PeriodValues;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.CustomGrain;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;

/**
 * Reads the periods of custom grains from their spines. They are recorded for each version of a
 * spine, so that a run with nothing to do needs no Spark.
 */
public final class SpinePeriods implements CustomPeriods {
  record Listed(List<DaySet> periods) {}

  private final Sources sources;
  private final SnapshotStore snapshotStore;
  private final Memo<String, List<DaySet>> known = new Memo<>();
  private final Memo<PeriodColumn, PeriodValues> values = new Memo<>();

  public SpinePeriods(Sources sources, SnapshotStore snapshotStore) {
    this.sources = sources;
    this.snapshotStore = snapshotStore;
  }

  @Override
  public List<DaySet> of(CustomGrain grain) {
    return known.get(
        grain.hash(),
        () ->
            name(grain)
                .map(name -> snapshotStore.findOrKeep(name, Listed.class, () -> read(grain)))
                .orElseGet(() -> read(grain))
                .periods());
  }

  @Override
  public PeriodValues values(PeriodColumn column) {
    return values.get(
        column,
        () ->
            name(column)
                .map(name -> snapshotStore.findOrKeep(name, PeriodValues.class, () -> read(column)))
                .orElseGet(() -> read(column)));
  }

  /** Returns whether a column's values can be had without reading its spine. */
  public boolean isRecorded(PeriodColumn column) {
    return name(column).flatMap(name -> snapshotStore.find(name, PeriodValues.class)).isPresent();
  }

  /** Returns whether a grain's periods can be had without reading its spine. */
  public boolean isRecorded(CustomGrain grain) {
    return name(grain).flatMap(name -> snapshotStore.find(name, Listed.class)).isPresent();
  }

  private Optional<String> name(CustomGrain grain) {
    return name(grain.spine(), grain.hash());
  }

  private Optional<String> name(PeriodColumn column) {
    return name(
        column.spine(),
        Hashes.of(
            column.name(),
            column.spine().origin().hash(),
            column.time().hash(),
            column.value().hash()));
  }

  private Optional<String> name(Source spine, String hash) {
    String zone = sources.session().zone().getId();
    return sources.version(spine).map(version -> Hashes.of("periods", hash, zone, version));
  }

  private PeriodValues read(PeriodColumn column) {
    Source spine = column.spine();
    String sql =
        "SELECT value, collect_set(day) FROM (SELECT string(%s) AS value, date(%s) AS day FROM %s) WHERE value IS NOT NULL GROUP BY value"
            .formatted(
                TimeSql.term(spine, column.value(), sources),
                TimeSql.term(spine, column.time(), sources),
                sources.of(spine));
    Grain grain = column.time().grain().orElseThrow();
    return new PeriodValues(
        column.name(),
        collect(spine, sql).stream()
            .collect(
                Collectors.toMap(
                    row -> row.getString(0),
                    row -> DaySet.of(row.<LocalDate>getList(1)).widen(grain))));
  }

  private List<Row> collect(Source spine, String sql) {
    return Failures.during(
        "%s: The periods of source '%s' cannot be read".formatted(spine.position(), spine.name()),
        () -> sources.session().sql(sql).collectAsList());
  }

  private Listed read(CustomGrain grain) {
    Source spine = grain.spine();
    String sql = grain.periodsSql(sources.of(spine), sources);
    return new Listed(
        collect(spine, sql).stream()
            .map(row -> grain.period(row.getLocalDate(0), row.getLocalDate(1)))
            .toList());
  }
}
