package dev.cairn.source;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Completeness;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.source.csv.TextOrder;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.table.DataFile;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * The sources of one run or one snapshot. Each table is pinned when it is first read, so all that
 * reads it sees one version. Safe for threads.
 */
public final class Sources implements SourceRelations {
  private final SourceOpener opener;
  private final Memo<TableName, Optional<PinnedInput>> replaced = new Memo<>();
  private final Memo<String, Boolean> repeatableFilters = new Memo<>();
  private final Memo<Origin, OpenSource> open = new Memo<>();
  private final Memo<List<Object>, DataType> types = new Memo<>();
  private final Memo<String, DaySet> days = new Memo<>();

  private final Memo<Facts, Optional<PartitionDays>> partitions = new Memo<>();

  private final Memo<String, Long> keyCounts = new Memo<>();
  private final Memo<Completeness, LocalDate> complete = new Memo<>();

  private final Function<TableName, Optional<Dataset<Row>>> standIns;
  private final Map<ZoneId, Sources> byZone;
  private final Scans scans = new Scans(this);

  /** Pins nothing yet. */
  public Sources(Warehouse warehouse) {
    this(new SourceOpener(warehouse), name -> Optional.empty());
  }

  private Sources(SourceOpener opener, Function<TableName, Optional<Dataset<Row>>> standIns) {
    this(opener, standIns, new ConcurrentHashMap<>());
    byZone.put(opener.warehouse().zone(), this);
  }

  private Sources(
      SourceOpener opener,
      Function<TableName, Optional<Dataset<Row>>> standIns,
      Map<ZoneId, Sources> byZone) {
    this.byZone = byZone;
    this.opener = opener;
    this.standIns = standIns;
  }

  /** Returns the same versions, but for the tables in whose place {@code standIns} gives rows. */
  public Sources with(Function<TableName, Optional<Dataset<Row>>> standIns) {
    return new Sources(opener, standIns);
  }

  /**
   * Returns the same sources with their days cut in another zone. Each zone pins a table when it
   * first reads it.
   */
  public Sources in(ZoneId zone) {
    return byZone.computeIfAbsent(zone, unused -> new Sources(opener.in(zone), standIns, byZone));
  }

  public Warehouse warehouse() {
    return opener.warehouse();
  }

  public Session session() {
    return warehouse().session();
  }

  public Scans scans() {
    return scans;
  }

  /** Returns whether a source is a table that has had a commit since it was pinned. */
  public boolean hasMoved(Source source) {
    return open(source)
        .plain(PinnedTable.class)
        .map(PinnedTable::table)
        .filter(table -> !table.reopen().versionId().equals(table.versionId()))
        .isPresent();
  }

  /**
   * Returns text that changes whenever a source's rows may have; nothing if that cannot be known.
   */
  public Optional<String> version(Source source) {
    return open(source).version();
  }

  /** Returns the {@link #version}, if the same one always means the same rows. */
  public Optional<String> repeatableVersion(Source source) {
    return version(source).filter(version -> open(source).inspectable());
  }

  /**
   * Returns a test that a source is still at its {@link #version}, if there is one that takes
   * microseconds.
   */
  public Optional<BooleanSupplier> quickCheck(Source source) {
    return open(source).quickCheck();
  }

  /** Returns whether any source that has been opened is a CSV file. */
  public boolean hasOpenedCsv() {
    return opener.hasOpenedCsv();
  }

  /** Returns text that changes whenever the columns of an inspectable table may have. */
  public Optional<String> outline(Source source) {
    return open(source)
        .plain(PinnedTable.class)
        .map(table -> table.metadata().schemaJson())
        .or(() -> version(source));
  }

  @Override
  public String of(Source source) {
    return open(source).view();
  }

  @Override
  public boolean decidesAlike(String filter) {
    return repeatableFilters.get(filter, () -> Repeatability.decidesAlike(session(), filter));
  }

  @Override
  public DaySet days(Source source, UnaryOperator<String> query) {
    String sql = query.apply(of(source));
    return days.get(
        sql,
        () ->
            DaySet.union(
                Failures.during(
                        "%s: The days of source '%s' cannot be read"
                            .formatted(source.position(), source.name()),
                        () -> session().sql(sql).collectAsList())
                    .stream()
                    .filter(row -> !row.anyNull())
                    .map(row -> DaySet.between(row.getLocalDate(0), row.getLocalDate(1)))));
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    DataType type = typeOf(source, expr);
    if (type.equals(DataTypes.DateType)) {
      return TimeType.DATE;
    }
    if (type.equals(DataTypes.TimestampType)) {
      return TimeType.TIMESTAMP;
    }
    if (type.equals(DataTypes.TimestampNTZType)) {
      return TimeType.TIMESTAMP_NTZ;
    }
    if (type instanceof StringType) {
      return TimeType.TEXT;
    }
    throw new UserError(
        ErrorCode.INVALID_DEFINITION,
        ("%s: The time '%s' of source '%s' is a %s, which could mean several things. Give the dimension an expr that"
                + " says which, such as to_date(string(x), 'yyyyMMdd') or timestamp_seconds(x).")
            .formatted(source.position(), expr, source.name(), type.sql()));
  }

  /** Returns the type of SQL over a source's columns, and refuses SQL that does not fit them. */
  public DataType typeOf(Source source, String expr) {
    return types.get(
        List.of(source.origin(), expr),
        () -> {
          Dataset<Row> rows = open(source).rows();
          return Failures.during(
              "%s: '%s' does not fit source '%s'"
                  .formatted(source.position(), expr.strip(), source.name()),
              () -> {
                Dataset<Row> value = rows.selectExpr(Sql.enclose(expr));
                checkTextOrder(() -> value);
                return value.schema().fields()[0].dataType();
              });
        });
  }

  /** Refuses a query of the open sources that would order a CSV file's numbers by the alphabet. */
  public void checkTextOrder(Supplier<Dataset<Row>> query) {
    if (opener.hasOpenedCsv() && session().capabilities().sparkInternals()) {
      TextOrder.check(query.get());
    }
  }

  /**
   * Estimates the bytes of each day that has rows: exactly where partitions are days, otherwise as
   * an equal share.
   */
  public NavigableMap<LocalDate, Long> bytes(Facts facts, DaySet withRows) {
    return partitions(facts)
        .map(PartitionDays::bytes)
        .orElseGet(
            () -> {
              long share = open(facts.source()).bytes() / Math.max(1, withRows.size());
              return withRows
                  .days()
                  .collect(Collectors.toMap(day -> day, day -> share, Long::sum, TreeMap::new));
            });
  }

  /** Returns a source's size in storage, or 0 if that is unknown. */
  public long bytes(Source source) {
    return open(source).bytes();
  }

  /** Estimates the size of one row of a versioned table. */
  public double bytesPerRow(Source source) {
    return DataFile.bytesPerRow(
        open(source).versionedParts().stream()
            .flatMap(part -> part.table().listing().stream())
            .flatMap(files -> files.list().stream())
            .toList());
  }

  /**
   * Estimates the rows in some bytes of a source, from a versioned table's statistics. Other
   * sources give 0.
   */
  public long rows(Source source, long bytes) {
    List<DataFile> files =
        open(source).versionedParts().stream()
            .flatMap(PinnedTable::recentFiles)
            .filter(file -> file.rows() > 0)
            .toList();
    double size = (double) files.stream().mapToLong(DataFile::size).sum();
    return size == 0
        ? 0
        : Math.round(
            (double) bytes / size * (double) files.stream().mapToLong(DataFile::rows).sum());
  }

  /** Returns the date of a source's {@code complete_through}. */
  public LocalDate completeThrough(Completeness rule) {
    return complete.get(rule, () -> CompleteDays.of(this, rule));
  }

  /** Refuses a join whose target holds a key twice. */
  public void requireUnique(Join join) {
    keyCounts.get(
        TrackedInput.targetOf(join),
        () ->
            open(join.target())
                .reading(() -> DimensionSnapshot.of(this, join, List.of()).countKeys()));
  }

  Optional<PartitionDays> partitions(Facts facts) {
    return partitions.get(facts, () -> PartitionDays.of(this, facts));
  }

  OpenSource open(Source source) {
    return open.get(
        source.origin(),
        () ->
            opener.open(
                source,
                name ->
                    replaced.get(
                        name,
                        () ->
                            standIns
                                .apply(name)
                                .map(session()::adopt)
                                .map(PinnedInput.StandIn::new))));
  }
}
