package dev.cairn.store;

import static dev.cairn.text.Sql.literal;

import dev.cairn.catalog.Catalog;
import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.text.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/**
 * A view that Cairn keeps in the catalog. A warehouse folder has no views, so there it is a file
 * with the SQL in the place of the table.
 */
public final class CatalogView {
  private static final String FILE = "_view.json";
  private static final String HASH_KEY = "cairn.config-hash";

  private final Warehouse warehouse;
  private final TableName name;
  private final Owner owner;

  /** What the file holds. */
  record Written(Map<String, String> properties, String sql) {}

  CatalogView(Warehouse warehouse, NodeStorage nodeStorage) {
    this.warehouse = warehouse;
    this.name = nodeStorage.wide();
    this.owner = nodeStorage.owner();
  }

  /** Returns the properties of a view, and none for anything else. */
  static Map<String, String> propertiesOf(Warehouse warehouse, TableName name) {
    return new Store(warehouse).nodeStorage(name.toString(), name).catalogView().properties();
  }

  /** Returns whether this is there as a view that Cairn made. */
  public boolean exists() {
    return Owner.of(name, properties()).isPresent();
  }

  public boolean isAt(String hash) {
    return exists() && hash.equals(properties().get(HASH_KEY));
  }

  /** Returns why it may not be written or dropped, if it is someone else's. */
  public Optional<String> refusal() {
    Optional<Owner> found = Owner.of(name, properties());
    if (found.isEmpty()) {
      return warehouse
          .catalog()
          .find(name)
          .map(
              entry ->
                  "%s exists and is no view that Cairn made, so it is left alone. If it is the table that this view had before, run drop-materialization first."
                      .formatted(name));
    }
    return found
        .map(Owner::environment)
        .filter(other -> !other.equals(owner.environment()))
        .map(other -> owner.refusal(name, other).getMessage());
  }

  public void write(String sql, String comment, String hash) {
    requireOwn();
    Map<String, String> properties = new TreeMap<>(owner.properties());
    properties.put(HASH_KEY, hash);
    warehouse.catalog().createSchema(name);
    if (inFolder()) {
      warehouse.storage().replace(file(), ChecksummedJson.write(new Written(properties, sql)));
    } else {
      warehouse
          .session()
          .sql(
              "CREATE OR REPLACE VIEW %s COMMENT %s TBLPROPERTIES %s AS %s"
                  .formatted(name.sql(), literal(comment), Sql.properties(properties), sql));
    }
  }

  /** Returns whether there was one. */
  public boolean drop() {
    if (!exists()) {
      return false;
    }
    requireOwn();
    if (inFolder()) {
      warehouse.storage().delete(file().getParent());
    } else {
      warehouse.session().sql("DROP VIEW IF EXISTS " + name.sql());
    }
    return true;
  }

  private void requireOwn() {
    Optional<String> refusal = refusal();
    if (refusal.isPresent()) {
      throw new UserError(ErrorCode.NOT_OWNER, refusal.get());
    }
  }

  private Map<String, String> properties() {
    if (warehouse
        .catalog()
        .find(name)
        .filter(entry -> entry.kind() == (inFolder() ? Catalog.Kind.OTHER : Catalog.Kind.VIEW))
        .isEmpty()) {
      return Map.of();
    }
    if (inFolder()) {
      return warehouse.storage().read(file()).map(this::propertiesIn).orElse(Map.of());
    }
    return warehouse.session().sql("SHOW TBLPROPERTIES " + name.sql()).collectAsList().stream()
        .collect(Collectors.toMap(row -> row.getString(0), row -> row.getString(1)));
  }

  /** Only Cairn writes such a file, so a damaged one is a view of its own that is out of date. */
  private Map<String, String> propertiesIn(String text) {
    try {
      return ChecksummedJson.read(file(), text, Written.class).properties();
    } catch (DamagedFile e) {
      warehouse.damage().add(e);
      return owner.properties();
    }
  }

  private boolean inFolder() {
    return warehouse.catalog().isFolder();
  }

  private Path file() {
    Path folder =
        warehouse
            .catalog()
            .find(name)
            .flatMap(Catalog.Entry::location)
            .orElseGet(
                () -> new Path(warehouse.catalog().schemaFolder(name).orElseThrow(), name.table()));
    return new Path(folder, FILE);
  }
}
