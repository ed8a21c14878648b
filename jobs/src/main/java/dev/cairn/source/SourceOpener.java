package dev.cairn.source;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.SystemTable;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Fallback;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.source.file.FileReader;
import dev.cairn.source.file.PinnedFiles;
import dev.cairn.source.jdbc.JdbcDrivers;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.table.TableFormat;
import dev.cairn.text.Spelling;
import java.net.URI;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Opens each kind of origin, and each table or set of files only once. */
final class SourceOpener {

  private static final String DBT_HINT =
      " If dbt has built it elsewhere, run 'dbt parse' so that the manifest names its schema, or set cairn.dbt-schema to the schema of dbt's target.";

  private final Warehouse warehouse;
  private final Session session;
  private final Memo<Object, PinnedInput> pinned = new Memo<>();
  private volatile boolean openedCsv;

  private final Map<ZoneId, SourceOpener> byZone;

  SourceOpener(Warehouse warehouse) {
    this(warehouse, new ConcurrentHashMap<>());
    byZone.put(warehouse.zone(), this);
  }

  private SourceOpener(Warehouse warehouse, Map<ZoneId, SourceOpener> byZone) {
    this.warehouse = warehouse;
    this.session = warehouse.session();
    this.byZone = byZone;
  }

  SourceOpener in(ZoneId zone) {
    return byZone.computeIfAbsent(zone, unused -> new SourceOpener(warehouse.in(zone), byZone));
  }

  Warehouse warehouse() {
    return warehouse;
  }

  boolean hasOpenedCsv() {
    return openedCsv;
  }

  /** {@code standIns} gives what to read in the place of some tables. */
  OpenSource open(Source source, Function<TableName, Optional<PinnedInput>> standIns) {
    Function<TableName, PinnedInput> tables =
        name ->
            isPath(name)
                ? files(source, new Path(name.table()), formatOf(name), Map.of())
                : standIns.apply(name).orElseGet(() -> lookUp(source, name));
    if (source.origin() instanceof Origin.Query query) {
      ParsedSql sql =
          Failures.during(
              "%s: The SQL of source '%s' is not a query"
                  .formatted(source.position(), source.name()),
              () -> new ParsedSql(query.sql()));
      return new OpenSource(warehouse, source, PinnedQuery.of(sql, tables));
    }
    if (!(source.origin() instanceof Origin.Table table)) {
      return new OpenSource(warehouse, source, outsideCatalog(source));
    }
    PinnedInput input = tables.apply(table.name());
    return input instanceof PinnedView
        ? new OpenSource(
            warehouse,
            source,
            PinnedQuery.of(new ParsedSql("SELECT * FROM " + table.name().sql()), unused -> input))
        : new OpenSource(warehouse, source, input);
  }

  private PinnedInput outsideCatalog(Source source) {
    Origin origin = source.origin();
    if (origin instanceof Origin.File file) {
      return files(
          source,
          new Path(new Path(file.base().isEmpty() ? "." : file.base()), new Path(file.path())),
          file.format(),
          file.options());
    }
    if (origin instanceof Origin.InBigQuery remote) {
      return pinned.get(origin, () -> PinnedBigQuery.open(session, source, remote.table()));
    }
    return new PinnedInput.Opaque(
        () ->
            session
                .spark()
                .read()
                .format("jdbc")
                .options(
                    JdbcDrivers.options(
                        session.settings().secrets(), (Origin.Jdbc) origin, source.position()))
                .load());
  }

  /** Returns whether a name is a format and a path, as in {@code parquet.`/data`}. */
  private boolean isPath(TableName name) {
    return name.parts().size() == 2
        && name.table().contains("/")
        && Origin.File.FORMATS.contains(formatOf(name));
  }

  private static String formatOf(TableName name) {
    return name.parts().get(0).toLowerCase(Locale.ROOT);
  }

  private PinnedInput lookUp(Source source, TableName written) {
    TableName name = warehouse.locate(written);
    return pinned.get(name, () -> pin(source, name, entryOf(source, name)));
  }

  private Catalog.Entry entryOf(Source source, TableName name) {
    Catalog catalog = warehouse.catalogOf(name);
    return catalog
        .find(name)
        .filter(found -> !catalog.isFolder() || found.table().isPresent())
        .orElseThrow(() -> missing(source, name));
  }

  /**
   * A view reads the real table, and not a sandbox's. A run may have yet to write it if it is
   * Cairn's, and its other readers must not be left with the version from before.
   */
  private PinnedInput belowView(Source source, TableName name) {
    if (isPath(name)) {
      return files(source, new Path(name.table()), formatOf(name), Map.of());
    }
    Catalog.Entry entry = entryOf(source, name);
    return entry
        .table()
        .filter(table -> table.metadata().properties().containsKey(SystemTable.FORMAT_KEY))
        .<PinnedInput>map(PinnedTable::new)
        .orElseGet(() -> pin(source, name, entry));
  }

  private PinnedInput pin(Source source, TableName name, Catalog.Entry entry) {
    Supplier<Dataset<Row>> byName =
        () -> {
          session.spark().catalog().refreshTable(name.sql());
          return session.spark().table(name.sql());
        };
    return switch (entry.kind()) {
      case VERSIONED ->
          pinned.get(
              entry.address().<Object>map(address -> address).orElse(name.sql()),
              () -> new PinnedTable(entry.table().orElseThrow()));
      case FILES -> catalogFiles(byName.get());
      case VIEW ->
          followed(source, byName)
              .orElseGet(
                  () ->
                      new PinnedInput.Opaque(
                          () ->
                              Failures.during(
                                  "%s: Source '%s' reads the view %s, which fails"
                                      .formatted(source.position(), source.name(), name),
                                  byName)));
      case OTHER -> new PinnedInput.Opaque(byName);
    };
  }

  /** A job may be allowed to read a view and not its tables. */
  private Optional<PinnedInput> followed(Source source, Supplier<Dataset<Row>> view) {
    return !session.capabilities().sparkInternals()
        ? Optional.empty()
        : Fallback.attemptOptional(
            () ->
                PinnedView.of(session, view.get(), table -> belowView(source, table))
                    .map(found -> found));
  }

  private PinnedInput catalogFiles(Dataset<Row> rows) {
    List<ListedFile> files =
        Arrays.stream(rows.inputFiles())
            .map(uri -> new Path(URI.create(uri)))
            .map(
                path ->
                    session.storage().on(path, system -> ListedFile.of(system.getFileStatus(path))))
            .toList();
    return new PinnedFiles(files, some -> rows, rows.schema().catalogString());
  }

  private PinnedInput files(Source source, Path given, String format, Map<String, String> options) {
    Path path = session.capabilities().fileListing() ? session.storage().qualify(given) : given;
    Optional<TableFormat> versioned = warehouse.format(format);
    if (versioned.isEmpty()) {
      return plainFiles(source, path, format, options);
    }
    TableFormat table = versioned.get();
    if (!options.isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: Source '%s' has the format %s, which takes no options. For an older version, use a sql_query with VERSION AS OF."
              .formatted(source.position(), source.name(), table.name()));
    }
    return pinned.get(
        path,
        () ->
            new PinnedTable(
                session.capabilities().tableFiles()
                    ? table
                        .openFolder(path)
                        .orElseThrow(() -> nothingAt(source, path, table.title() + " table"))
                    : table.openThroughSpark(path)));
  }

  private PinnedInput plainFiles(
      Source source, Path path, String format, Map<String, String> options) {
    if (!session.capabilities().fileListing()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "%s: Source '%s' reads %s files, which the thin client of Spark Connect cannot list. Make them a table of the catalog, and name that."
              .formatted(source.position(), source.name(), format));
    }
    if (path.toString().contains("**")) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: Source '%s' has ** in its path, which would match one level of folders only. Name the folder, which is read to any depth, with options: {pathGlobFilter: '*.%s'}."
              .formatted(source.position(), source.name(), format));
    }
    if (format.equals("csv")) {
      openedCsv = true;
    }
    return pinned.get(
        List.of(path, format, options),
        () -> {
          Optional<TableFormat> table = warehouse.formatAt(path);
          if (table.isPresent()) {
            throw new UserError(
                ErrorCode.INVALID_DEFINITION,
                "%s: %s is a table of %s, and its files include deleted rows. Give source '%s' the format %s."
                    .formatted(
                        source.position(),
                        path,
                        table.get().title(),
                        source.name(),
                        table.get().name()));
          }
          List<ListedFile> files = PinnedFiles.list(session.storage(), path, options);
          if (files.isEmpty()) {
            throw nothingAt(source, path, format + " data");
          }
          return new PinnedFiles(
              files,
              new FileReader(
                  session,
                  source,
                  format,
                  options,
                  path,
                  files.stream().map(ListedFile::path).toList()),
              "");
        });
  }

  private UserError missing(Source source, TableName name) {
    List<String> known =
        warehouse.catalogOf(name).siblings(name).stream().map(TableName::toString).toList();
    return new UserError(
        ErrorCode.SOURCE_NOT_FOUND,
        "%s: Source '%s' reads %s, but there is no such table %s.%s"
            .formatted(
                source.position(),
                source.name(),
                name,
                warehouse.catalogOf(name).describe(name),
                Spelling.hint(name.toString(), known)
                    + catalogHint(name)
                    + (warehouse.names().isFromDbt(name) ? DBT_HINT : "")));
  }

  private String catalogHint(TableName name) {
    String catalog = name.parts().get(0);
    return name.parts().size() < 3
            || session.hasCatalog(catalog)
            || catalog.equalsIgnoreCase("spark_catalog")
            || session.capabilities().managedCommits()
        ? ""
        : " If '%1$s' is a catalog, Spark is not given it: spark.sql.catalog.%1$s is not set."
            .formatted(catalog);
  }

  private static UserError nothingAt(Source source, Path path, String what) {
    return new UserError(
        ErrorCode.SOURCE_NOT_FOUND,
        "%s: Source '%s' has no %s at %s. Check the path; if it is being reloaded, wait."
            .formatted(source.position(), source.name(), what, path));
  }
}
