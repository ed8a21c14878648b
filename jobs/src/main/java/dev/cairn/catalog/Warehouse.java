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
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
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
  private final Lazy<Catalog> catalog;
  private final TemporaryRows scratch = new TemporaryRows(this);
  private final CatalogNames names = new CatalogNames();
  private volatile UnaryOperator<TableName> locations = UnaryOperator.identity();

  /** Takes today from the clock of the calling thread's request, and keeps it past midnight. */
  public Warehouse(Platform platform, DamageReport damage) {
    this.session = new Session(platform);
    this.damage = damage;
    this.today = RequestContext.today(session.zone());
    this.formats = TableFormats.all(session);
    this.catalog =
        new Lazy<>(
            () ->
                platform
                    .warehouseFolder()
                    .<Catalog>map(folder -> new FolderCatalog(this, folder))
                    .orElseGet(() -> new SparkCatalog(this)));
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

  public Catalog catalog() {
    return catalog.get();
  }

  public CatalogNames names() {
    return names;
  }

  /** Returns the table that a definition's or a query's name stands for: a sandbox has its own. */
  public TableName locate(TableName name) {
    return locations.apply(name);
  }

  public void locateBy(UnaryOperator<TableName> project) {
    locations = project;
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
  public TableFormat format() {
    return formats.get(0);
  }

  /** Returns the format of versioned tables that has this name. */
  public Optional<TableFormat> format(String name) {
    return formats.stream().filter(format -> format.name().equals(name)).findFirst();
  }

  /** Returns the format whose history a folder holds, even if that has no commit yet. */
  public Optional<TableFormat> formatAt(Path folder) {
    return formats.stream()
        .filter(format -> storage().exists(format.historyFolder(folder)))
        .findFirst();
  }

  @Override
  public void close() {
    scratch.close();
    session.close();
  }
}
