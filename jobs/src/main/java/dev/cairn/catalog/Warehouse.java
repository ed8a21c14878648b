package dev.cairn.catalog;

import dev.cairn.config.Settings;
import dev.cairn.model.TableName;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Platform;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.DamageReport;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.TableFormat;
import dev.cairn.table.WritableFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * The tables as one snapshot or one run reaches them: a private Spark session, the catalog, and the
 * day that counts as today. Safe for threads.
 */
public final class Warehouse implements AutoCloseable {
  private final Session session;
  private final DamageReport damage;
  private final LocalDate today;
  private final List<TableFormat> formats;
  private final WritableFormat own;
  private final Optional<String> folder;
  private final Lazy<Catalog> catalog = new Lazy<>(() -> open(List.of(format())));
  private final Lazy<Catalog> sources = new Lazy<>(() -> open(formats()));
  private final TemporaryRows scratch = new TemporaryRows(this);
  private final Shared shared;

  /** What is the same in every zone. */
  private static final class Shared {
    final Platform platform;
    final Instant opened = RequestContext.now();
    final CatalogNames names = new CatalogNames();
    final Map<ZoneId, Warehouse> byZone = new ConcurrentHashMap<>();
    volatile UnaryOperator<TableName> locations = UnaryOperator.identity();

    Shared(Platform platform) {
      this.platform = platform;
    }
  }

  /** Takes today from the clock of the calling thread's request, and keeps it past midnight. */
  public Warehouse(Platform platform, DamageReport damage) {
    this(new Shared(platform), damage, platform.settings().zone());
    shared.byZone.put(zone(), this);
  }

  private Warehouse(Shared shared, DamageReport damage, ZoneId zone) {
    this.shared = shared;
    this.session = new Session(shared.platform, zone);
    this.damage = damage;
    this.today = LocalDate.ofInstant(shared.opened, zone);
    this.own = TableFormats.own(session);
    this.formats = Stream.concat(Stream.of(own), TableFormats.others(session).stream()).toList();
    this.folder = shared.platform.warehouseFolder();
  }

  /**
   * Returns the same tables, reached by a session whose days begin in another zone. Closing either
   * closes both.
   */
  public Warehouse in(ZoneId zone) {
    return shared.byZone.computeIfAbsent(zone, unused -> new Warehouse(shared, damage, zone));
  }

  public ZoneId zone() {
    return session.zone();
  }

  private Catalog open(List<TableFormat> known) {
    return folder
        .<Catalog>map(root -> new FolderCatalog(this, root, known))
        .orElseGet(() -> new SparkCatalog(this, known));
  }

  public Session session() {
    return session;
  }

  public Settings settings() {
    return session.settings();
  }

  public Storage storage() {
    return session.storage();
  }

  /** Returns the catalog of Cairn's own tables. To it, a table of another format has no history. */
  public Catalog catalog() {
    return catalog.get();
  }

  /**
   * Returns the catalog in which to look for a table that is only read. Beside a warehouse folder,
   * that is Spark's if the name starts with a catalog that Spark is given, and is found there.
   */
  public Catalog catalogOf(TableName name) {
    if (folder.isPresent() && name.parts().size() == 3 && session.hasCatalog(name.parts().get(0))) {
      SparkCatalog given = new SparkCatalog(this, formats);
      if (given.exists(name) || sources.get().find(name).isEmpty()) {
        return given;
      }
    }
    return sources.get();
  }

  /** Finds a table that is only read. */
  public Optional<Catalog.Entry> findSource(TableName name) {
    return catalogOf(name).find(name);
  }

  /** Returns SQL that names such a table. */
  public String sqlOfSource(TableName name) {
    return catalogOf(name).sql(name);
  }

  private List<TableFormat> formats() {
    return formats;
  }

  public CatalogNames names() {
    return shared.names;
  }

  /** Returns the table that a definition's or a query's name stands for: a sandbox has its own. */
  public TableName locate(TableName name) {
    return shared.locations.apply(name);
  }

  public void locateBy(UnaryOperator<TableName> project) {
    shared.locations = project;
  }

  public LocalDate today() {
    return today;
  }

  /** Returns where to report a damaged file of Cairn's own. */
  public DamageReport damage() {
    return damage;
  }

  /** Returns the place for rows that last until this is closed. */
  public TemporaryRows scratch() {
    return scratch;
  }

  /** Returns the format of Cairn's own tables. */
  public WritableFormat format() {
    return own;
  }

  /** Returns the format of versioned tables that has this name. */
  public Optional<TableFormat> format(String name) {
    return formats.stream().filter(format -> format.name().equals(name)).findFirst();
  }

  /** Returns the format whose history a folder holds, even if that has no commit yet. */
  public Optional<TableFormat> formatAt(Path root) {
    return formats.stream().filter(format -> format.isAt(root)).findFirst();
  }

  @Override
  public void close() {
    shared.byZone.values().forEach(one -> one.scratch.close());
    shared.byZone.values().forEach(one -> one.session.close());
  }
}
