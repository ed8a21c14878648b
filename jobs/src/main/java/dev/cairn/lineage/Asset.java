package dev.cairn.lineage;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.Warehouse;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** A dataset, named by OpenLineage's conventions so that other tools' events meet Cairn's. */
public record Asset(String namespace, String name) {
  private static final Pattern SERVER =
      Pattern.compile("jdbc:(\\w+)://(?:[^/@]*@)?([^/;?]+)(?:/([^;?]+))?.*");

  /** Names a table by its folder, as Spark's own integration does, if it has or will have one. */
  public static Asset of(Warehouse warehouse, TableName name) {
    Catalog catalog = warehouse.catalogOf(name);
    Optional<Catalog.Entry> entry = catalog.find(name);
    if (entry.isEmpty() && catalog.isFolder()) {
      return at(new Path(catalog.schemaFolder(name).orElseThrow(), name.table()));
    }
    return entry
        .flatMap(Catalog.Entry::location)
        .filter(folder -> !Catalog.isManaged(folder))
        .map(Asset::at)
        .orElseGet(() -> new Asset("spark_catalog", name.toString()));
  }

  /** Names the files at a qualified path. */
  public static Asset at(Path path) {
    URI uri = path.toUri();
    String scheme = uri.getScheme().replaceFirst("^s3[an]$", "s3");
    if (uri.getAuthority() == null) {
      return new Asset(scheme, uri.getPath());
    }
    boolean keyed = !scheme.equals("hdfs");
    return new Asset(
        scheme + "://" + uri.getAuthority().replaceFirst(".*:.*@", ""),
        keyed ? uri.getPath().replaceFirst("^/", "") : uri.getPath());
  }

  /** Names a database's table, without the URL's credentials and options. */
  public static Asset jdbc(String url, String table) {
    Matcher server = SERVER.matcher(url);
    if (!server.matches()) {
      return new Asset(url.replaceFirst("(?s)jdbc:(\\w+).*", "$1"), table);
    }
    return new Asset(
        server.group(1).replace("postgresql", "postgres") + "://" + server.group(2),
        server.group(3) == null ? table : server.group(3) + "." + table);
  }

  /** Returns what a source reads. {@code tablesOf} gives the tables that a query names. */
  public static List<Asset> readBy(
      Warehouse warehouse, Source source, Function<String, List<TableName>> tablesOf) {
    Origin origin = source.origin();
    if (origin instanceof Origin.Table table) {
      return List.of(of(warehouse, table.name()));
    }
    if (origin instanceof Origin.File file) {
      Path base = new Path(file.base().isEmpty() ? "." : file.base());
      return List.of(at(warehouse.storage().qualify(new Path(base, new Path(file.path())))));
    }
    if (origin instanceof Origin.Jdbc jdbc) {
      return List.of(jdbc(jdbc.url(), jdbc.table()));
    }
    if (origin instanceof Origin.InBigQuery bigQuery) {
      return List.of(new Asset("bigquery", bigQuery.table().toString()));
    }
    return tablesOf.apply(((Origin.Query) origin).sql()).stream()
        .map(name -> of(warehouse, name))
        .toList();
  }
}
