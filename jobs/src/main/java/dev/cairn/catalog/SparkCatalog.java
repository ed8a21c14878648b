package dev.cairn.catalog;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.TableName;
import dev.cairn.platform.Failures;
import dev.cairn.table.TableFormat;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.SqlTokens.Kind;
import java.nio.file.AccessDeniedException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.sql.Row;

/** The cluster's own catalog, such as Hive or Glue. */
final class SparkCatalog implements Catalog {
  private static final Set<String> FILE_FORMATS = Set.of("parquet", "orc", "json", "csv");

  /** What Unity Catalog says of its own storage, and Azure's client when it has no key. */
  private static final Pattern REFUSAL =
      Pattern.compile(
          "LOCATION_OVERLAP|overlaps with managed storage|detected for fs\\.azure\\.account\\.key");

  private final Warehouse warehouse;
  private final List<TableFormat> formats;

  SparkCatalog(Warehouse warehouse, List<TableFormat> formats) {
    this.formats = formats;
    this.warehouse = warehouse;
  }

  @Override
  public boolean isFolder() {
    return false;
  }

  @Override
  public Optional<Entry> find(TableName name) {
    if (!exists(name)) {
      return Optional.empty();
    }
    Map<String, String> details = details("DESCRIBE TABLE EXTENDED " + name.sql());
    if (details.getOrDefault("Type", "").equals("VIEW")) {
      return Optional.of(new Entry(Kind.VIEW, Optional.empty(), Optional.empty()));
    }
    String provider = details.getOrDefault("Provider", "").toLowerCase(Locale.ROOT);
    Optional<Path> location = locationIn(details);
    // Unity Catalog gives no history of a materialized view, and no earlier version of a guarded
    // table.
    boolean versioned =
        details.getOrDefault("Type", "MANAGED").matches("MANAGED|EXTERNAL") && !isGuarded(details);
    Optional<Path> reachable =
        location.filter(folder -> isReachable(name, folder, details.getOrDefault("Type", "")));
    Optional<TableFormat> format =
        formats.stream().filter(known -> known.name().equals(provider)).findFirst();
    if (format.isEmpty() || !versioned) {
      boolean listable =
          FILE_FORMATS.contains(provider)
              && warehouse.session().capabilities().tableFiles()
              && reachable.equals(location);
      return Optional.of(new Entry(listable ? Kind.FILES : Kind.OTHER, location, Optional.empty()));
    }
    Optional<VersionedTable> table =
        reachable
            .flatMap(folder -> byPath(() -> format.get().openFolder(folder, name)))
            .or(() -> format.get().openThroughSpark(name));
    return Optional.of(new Entry(table.isPresent() ? Kind.VERSIONED : Kind.OTHER, location, table));
  }

  boolean exists(TableName name) {
    return schemaExists(name) && warehouse.session().spark().catalog().tableExists(name.sql());
  }

  private static Optional<Path> locationIn(Map<String, String> details) {
    return Optional.ofNullable(details.get("Location"))
        .filter(text -> !text.isBlank())
        .map(Path::new);
  }

  /** Any failure but a refusal may pass, and is no reason to treat a folder differently. */
  private <T> Optional<T> byPath(Supplier<Optional<T>> access) {
    try {
      return warehouse.session().capabilities().tableFiles() ? access.get() : Optional.empty();
    } catch (Exception e) {
      if (Failures.causes(e).anyMatch(SparkCatalog::isRefusal)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static boolean isRefusal(Throwable cause) {
    return cause instanceof AccessControlException
        || cause instanceof AccessDeniedException
        || cause instanceof UnsupportedFileSystemException
        || REFUSAL.matcher(String.valueOf(cause.getMessage())).find();
  }

  /** Databricks shuts every path to a managed table, outside the Hive metastore. */
  private boolean isReachable(TableName name, Path folder, String type) {
    return !Catalog.isManaged(folder)
        && !(type.equals("MANAGED")
            && warehouse.session().capabilities().managedCommits()
            && !isInMetastore(name));
  }

  private boolean isInMetastore(TableName name) {
    return catalogOf(name).matches("(?i)spark_catalog|hive_metastore");
  }

  private String catalogOf(TableName name) {
    return name.parts().size() > 2
        ? name.parts().get(0)
        : warehouse.session().spark().catalog().currentCatalog();
  }

  @Override
  public boolean hasPolicies() {
    return true;
  }

  @Override
  public boolean isGuarded(TableName name) {
    return !name.table().contains("/")
        && exists(name)
        && isGuarded(details("DESCRIBE TABLE EXTENDED " + name.sql()));
  }

  /** Unity Catalog lists both in the description of a table. */
  private static boolean isGuarded(Map<String, String> details) {
    return details.keySet().stream()
        .anyMatch(key -> key.matches("(?i)(# *)?(row filters?|column masks?)"));
  }

  @Override
  public String sql(TableName name) {
    return name.sql();
  }

  @Override
  public List<TableName> siblings(TableName name) {
    if (!schemaExists(name)) {
      return List.of();
    }
    return warehouse
        .session()
        .sql("SHOW TABLES IN " + schema(name))
        .where("NOT isTemporary")
        .collectAsList()
        .stream()
        .map(row -> name.sibling(row.getString(1)))
        .toList();
  }

  @Override
  public List<TableName> inEverySchema(TableName name) {
    List<String> catalog = name.parts().subList(0, Math.max(0, name.parts().size() - 2));
    return warehouse
        .session()
        .sql("SHOW SCHEMAS" + (catalog.isEmpty() ? "" : " IN " + quote(catalog.get(0))))
        .collectAsList()
        .stream()
        .flatMap(row -> TableName.parse(row.getString(0) + "." + quote(name.table())).stream())
        .map(
            found ->
                new TableName(Stream.concat(catalog.stream(), found.parts().stream()).toList()))
        .toList();
  }

  @Override
  public Optional<Path> schemaFolder(TableName name) {
    if (schemaExists(name)) {
      return locationIn(details("DESCRIBE SCHEMA " + schema(name)))
          .filter(folder -> isReachable(name, folder, "MANAGED"));
    }
    List<String> namespace = name.namespace();
    // Only a Hive metastore is known to put a new schema in Spark's warehouse.
    if (!isInMetastore(name)) {
      return Optional.empty();
    }
    String folder = namespace.get(namespace.size() - 1).toLowerCase(Locale.ROOT) + ".db";
    return Optional.of(
        warehouse
            .storage()
            .qualify(
                new Path(
                    warehouse.session().spark().conf().get("spark.sql.warehouse.dir"), folder)));
  }

  @Override
  public void createSchema(TableName name) {
    if (!schemaExists(name)) {
      warehouse.session().sql("CREATE SCHEMA IF NOT EXISTS " + schema(name));
    }
  }

  @Override
  public void drop(TableName name) {
    warehouse.session().runUncancellable("DROP TABLE IF EXISTS " + name.sql());
  }

  @Override
  public String describe(TableName name) {
    return "in Spark's catalog";
  }

  /** This is the first question to a catalog about any name. */
  private boolean schemaExists(TableName name) {
    try {
      return warehouse.session().spark().catalog().databaseExists(schema(name));
    } catch (Exception e) {
      if (Failures.isUnreachable(e)) {
        throw Failures.unreachable(
            "The catalog %s, which is to have %s,".formatted(catalogOf(name), name), e);
      }
      throw e;
    }
  }

  private String schema(TableName name) {
    return name.namespace().isEmpty()
        ? quote(warehouse.session().spark().catalog().currentDatabase())
        : new TableName(name.namespace()).sql();
  }

  /** Later rows win, so a column named Location does not hide the table's location. */
  private Map<String, String> details(String describe) {
    Map<String, String> details = new HashMap<>();
    for (Row row : warehouse.session().sql(describe).collectAsList()) {
      details.put(row.getString(0), row.isNullAt(1) ? "" : row.getString(1));
    }
    return details;
  }
}
