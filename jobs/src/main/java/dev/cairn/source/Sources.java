package dev.cairn.source;

import dev.cairn.error.UserError;
import dev.cairn.lake.Catalog;
import dev.cairn.lake.DataFile;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.lake.Host;
import dev.cairn.lake.JdbcDrivers;
import dev.cairn.lake.Listed;
import dev.cairn.lake.Memo;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.Watch;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.Relations;
import dev.cairn.text.Spelling;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.net.URI;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/** The sources of one run. Each table is opened once, so all that reads it sees one version. */
public final class Sources implements Relations {
  private static final Set<String> FORMATS = Set.of("delta", "parquet", "orc", "json", "csv");

  private final Engine engine;
  private final Memo<Origin, OpenSource> open = new Memo<>();
  private final Memo<Object, Stored> stored = new Memo<>();
  private final Memo<List<Object>, DataType> types = new Memo<>();
  private final Memo<String, DaySet> days = new Memo<>();

  private final Memo<Facts, Optional<Partitions>> partitions = new Memo<>();

  private final Memo<String, Long> keyCounts = new Memo<>();

  private final Function<TableName, Optional<Dataset<Row>>> standIns;

  private volatile boolean readsCsv;

  public Sources(Engine engine) {
    this(engine, name -> Optional.empty());
  }

  /** {@code standIns} gives rows to read in the place of some tables. */
  public Sources(Engine engine, Function<TableName, Optional<Dataset<Row>>> standIns) {
    this.engine = engine;
    this.standIns = standIns;
  }

  /**
   * Returns text that changes whenever a source's rows may have; nothing if that cannot be known.
   */
  public Optional<String> version(Source source) {
    return open(source).version();
  }

  /** Returns text that changes whenever the columns of an inspectable table may have. */
  public Optional<String> outline(Source source) {
    return open(source)
        .plain(StoredDelta.class)
        .map(table -> table.metadata().schemaJson())
        .or(() -> version(source));
  }

  @Override
  public String of(Source source) {
    return open(source).view();
  }

  @Override
  public boolean decidesAlike(String filter) {
    return engine.remember(
        Boolean.class, List.of("filter", filter), () -> Repeatability.decidesAlike(engine, filter));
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
                        () -> engine.spark().sql(sql).collectAsList())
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
    throw UserError.invalid(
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
    if (readsCsv && !engine.remote()) {
      TextOrder.check(query.get());
    }
  }

  /**
   * Estimates the bytes of each day that has rows: exactly where partitions are days, otherwise as
   * an equal share.
   */
  public NavigableMap<LocalDate, Long> bytes(Facts facts, DaySet withRows) {
    return partitions(facts)
        .map(Partitions::bytes)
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

  /**
   * Estimates the rows in some bytes of a source, from Delta's statistics. Other sources give 0.
   */
  public long rows(Source source, long bytes) {
    List<DataFile> files =
        open(source).parts().stream()
            .filter(StoredDelta.class::isInstance)
            .flatMap(table -> ((StoredDelta) table).recentFiles())
            .filter(file -> file.rows() > 0)
            .toList();
    double size = (double) files.stream().mapToLong(DataFile::size).sum();
    return size == 0
        ? 0
        : Math.round(
            (double) bytes / size * (double) files.stream().mapToLong(DataFile::rows).sum());
  }

  /** Refuses a join whose target holds a key twice. */
  public void requireUnique(Join join) {
    keyCounts.get(
        Watch.targetOf(join),
        () -> open(join.target()).reading(() -> Snapshot.of(this, join, List.of()).countKeys()));
  }

  /** Has Delta load the state of a source's tables, which is worth doing ahead of time. */
  public void prepare(Source source) {
    open(source).parts().stream()
        .filter(StoredDelta.class::isInstance)
        .filter(table -> ((StoredDelta) table).log().files().isPresent())
        .forEach(table -> table.rows().inputFiles());
  }

  Optional<Partitions> partitions(Facts facts) {
    return partitions.get(facts, () -> Partitions.of(this, facts));
  }

  Engine engine() {
    return engine;
  }

  OpenSource open(Source source) {
    return open.get(source.origin(), () -> pin(source));
  }

  private OpenSource pin(Source source) {
    Origin origin = source.origin();
    if (origin instanceof Origin.Table table) {
      return new OpenSource(engine, source, table(source, table.name()));
    }
    if (origin instanceof Origin.File file) {
      Path path =
          new Path(new Path(file.base().isEmpty() ? "." : file.base()), new Path(file.path()));
      return new OpenSource(engine, source, files(source, path, file.format(), file.options()));
    }
    if (origin instanceof Origin.InBigQuery remote) {
      return new OpenSource(engine, source, StoredBigQuery.open(engine, source, remote.table()));
    }
    if (origin instanceof Origin.Jdbc jdbc) {
      return new OpenSource(engine, source, new Stored.Opaque(() -> read(source, jdbc)));
    }
    String context =
        "%s: The SQL of source '%s' is not a query".formatted(source.position(), source.name());
    ParsedSql sql = Failures.during(context, () -> new ParsedSql(((Origin.Query) origin).sql()));
    Map<ParsedSql.Mention, Stored> parts = new LinkedHashMap<>();
    sql.mentions().forEach(mention -> parts.put(mention, table(source, mention.name())));
    return new OpenSource(engine, source, new OpenSource.Query(sql, parts));
  }

  private Stored table(Source source, TableName name) {
    String format = name.parts().get(0).toLowerCase(Locale.ROOT);
    if (name.parts().size() == 2 && FORMATS.contains(format) && name.table().contains("/")) {
      return files(source, new Path(name.table()), format, Map.of());
    }
    return stored.get(
        name,
        () ->
            standIns
                .apply(name)
                .<Stored>map(rows -> new Stored.StandIn(rows))
                .orElseGet(() -> lookUp(source, name)));
  }

  private Stored lookUp(Source source, TableName name) {
    Catalog catalog = engine.catalog();
    boolean named = catalog.sql(name).equals(name.sql());
    Catalog.Entry entry =
        catalog
            .find(name)
            .filter(found -> named || found.kind() == Catalog.Kind.DELTA)
            .orElseThrow(() -> missing(source, name));
    Supplier<Dataset<Row>> byName =
        () -> {
          engine.spark().catalog().refreshTable(name.sql());
          return engine.spark().table(name.sql());
        };
    return switch (entry.kind()) {
      case DELTA ->
          stored.get(
              entry.location().<Object>map(folder -> folder).orElse(name.sql()),
              () ->
                  new StoredDelta(
                      engine,
                      entry.log().orElseThrow(),
                      Optional.of(name).filter(unused -> named)));
      case FILES -> catalogFiles(byName.get());
      case OTHER -> new Stored.Opaque(byName);
    };
  }

  private Stored catalogFiles(Dataset<Row> rows) {
    List<Listed> files =
        Arrays.stream(rows.inputFiles())
            .map(uri -> new Path(URI.create(uri)))
            .map(path -> engine.storage().on(path, system -> Listed.of(system.getFileStatus(path))))
            .toList();
    return new StoredFiles(files, some -> rows, rows.schema().catalogString());
  }

  private UserError missing(Source source, TableName name) {
    List<String> known = engine.catalog().siblings(name).stream().map(TableName::toString).toList();
    return UserError.refused(
        "%s: Source '%s' reads %s, but there is no such table %s.%s"
            .formatted(
                source.position(),
                source.name(),
                name,
                engine.catalog().describe(name),
                Spelling.hint(name.toString(), known)));
  }

  private Stored delta(Source source, Path location) {
    return stored.get(
        location,
        () ->
            new StoredDelta(
                engine,
                engine
                    .logAt(location)
                    .orElseThrow(() -> nothingAt(source, location, "Delta table")),
                Optional.empty()));
  }

  private Stored files(Source source, Path given, String format, Map<String, String> options) {
    Path path = Host.thin() ? given : engine.storage().qualify(given);
    if (format.equals("delta")) {
      if (!options.isEmpty()) {
        throw UserError.invalid(
            "%s: Source '%s' is a Delta table, which takes no options. For an older version, use a sql_query with VERSION AS OF."
                .formatted(source.position(), source.name()));
      }
      return delta(source, path);
    }
    if (Host.thin()) {
      throw UserError.refused(
          "%s: Source '%s' reads %s files, which the thin client of Spark Connect cannot list. Make them a table of the catalog, and name that."
              .formatted(source.position(), source.name(), format));
    }
    if (path.toString().contains("**")) {
      throw UserError.invalid(
          "%s: Source '%s' has ** in its path, which would match one level of folders only. Name the folder, which is read to any depth, with options: {pathGlobFilter: '*.%s'}."
              .formatted(source.position(), source.name(), format));
    }
    if (format.equals("csv")) {
      readsCsv = true;
    }
    return stored.get(
        List.of(path, format, options),
        () -> {
          if (engine.storage().exists(new Path(path, "_delta_log"))) {
            throw UserError.invalid(
                "%s: %s is a Delta table, and its files include deleted rows. Give source '%s' the format delta."
                    .formatted(source.position(), path, source.name()));
          }
          List<Listed> files = StoredFiles.list(engine.storage(), path, options);
          if (files.isEmpty()) {
            throw nothingAt(source, path, format + " data");
          }
          List<Path> paths = files.stream().map(Listed::path).toList();
          return new StoredFiles(
              files, new FileReader(engine, source, format, options, path, paths), "");
        });
  }

  private static UserError nothingAt(Source source, Path path, String what) {
    return UserError.refused(
        "%s: Source '%s' has no %s at %s. Check the path; if it is being reloaded, wait."
            .formatted(source.position(), source.name(), what, path));
  }

  private Dataset<Row> read(Source source, Origin.Jdbc jdbc) {
    return engine
        .spark()
        .read()
        .format("jdbc")
        .options(JdbcDrivers.options(engine.settings().secrets(), jdbc, source.position()))
        .load();
  }
}
