package dev.cairn.catalog;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.TableFormat;
import dev.cairn.text.SqlTokens.Kind;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** A folder as the catalog: {@code schema.name} is the table at {@code folder/schema/name}. */
final class FolderCatalog implements Catalog {
  private static final Pattern UNSAFE =
      Pattern.compile("\\.+|.*[/\\\\:\\p{Cntrl}].*", Pattern.DOTALL);

  private final Warehouse warehouse;
  private final Storage storage;
  private final Path root;
  private final List<TableFormat> formats;

  FolderCatalog(Warehouse warehouse, String root, List<TableFormat> formats) {
    this.formats = formats;
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.root = storage.qualify(new Path(root));
  }

  @Override
  public boolean isFolder() {
    return true;
  }

  @Override
  public Optional<Entry> find(TableName name) {
    Path folder = folder(name);
    Optional<TableFormat> format = formatAt(folder);
    if (format.isEmpty()) {
      return storage.list(folder).isEmpty()
          ? Optional.empty()
          : Optional.of(new Entry(Kind.OTHER, Optional.of(folder), Optional.empty()));
    }
    // A crash before the first commit leaves data files beside an empty history. That is no table
    // yet.
    return format
        .get()
        .openFolder(folder)
        .map(
            table ->
                warehouse.session().capabilities().tableFiles()
                    ? table
                    : format.get().openThroughSpark(folder))
        .map(table -> new Entry(Kind.VERSIONED, Optional.of(folder), Optional.of(table)));
  }

  @Override
  public String sql(TableName name) {
    Path folder = folder(name);
    return (formats.size() == 1 ? formats.get(0) : formatAt(folder).orElse(warehouse.format()))
        .sql(folder);
  }

  private Optional<TableFormat> formatAt(Path folder) {
    return formats.stream().filter(format -> format.isAt(folder)).findFirst();
  }

  @Override
  public List<TableName> siblings(TableName name) {
    return storage.list(parent(name)).stream()
        .filter(ListedFile::folder)
        .map(folder -> name.sibling(folder.name()))
        .toList();
  }

  @Override
  public List<TableName> inEverySchema(TableName name) {
    return storage.list(root).stream()
        .filter(folder -> folder.folder() && !UNSAFE.matcher(folder.name()).matches())
        .map(folder -> new TableName(List.of(folder.name(), name.table())))
        .toList();
  }

  @Override
  public Optional<Path> schemaFolder(TableName name) {
    return Optional.of(parent(name));
  }

  private Path parent(TableName name) {
    List<String> namespace = name.namespace();
    return child(root, namespace.isEmpty() ? "default" : namespace.get(namespace.size() - 1));
  }

  @Override
  public void createSchema(TableName name) {
    Path folder = parent(name);
    storage.on(folder, files -> files.mkdirs(folder));
  }

  @Override
  public String create(TableName name) {
    // Spark takes what a crash before the first commit left behind for a table.
    if (!storage.exists(folder(name)) || find(name).isPresent()) {
      return Catalog.super.create(name);
    }
    warehouse.format().prepareFolder(folder(name));
    return "CREATE OR REPLACE TABLE " + sql(name);
  }

  @Override
  public void drop(TableName name) {
    // The log goes last, so that a drop that is cut short can still prove whose table it is.
    Path folder = folder(name);
    storage.list(folder).stream()
        .map(ListedFile::path)
        .filter(path -> !path.getName().equals(warehouse.format().historyFolder(folder).getName()))
        .forEach(storage::delete);
    storage.delete(folder);
  }

  @Override
  public String describe(TableName name) {
    return "at " + folder(name).toUri().getPath();
  }

  private Path folder(TableName name) {
    warehouse.names().requireOwnFolder(name);
    return child(parent(name), name.table());
  }

  /** Names ignore letter case, as in any Spark catalog. */
  private Path child(Path parent, String name) {
    if (UNSAFE.matcher(name).matches()) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "'%s' cannot be the name of a folder in the warehouse. Choose another.".formatted(name));
    }
    Path exact = new Path(parent, name);
    if (storage.exists(exact)) {
      return exact;
    }
    return storage.list(parent).stream()
        .map(ListedFile::path)
        .filter(path -> path.getName().equalsIgnoreCase(name))
        .findFirst()
        .orElse(exact);
  }
}
