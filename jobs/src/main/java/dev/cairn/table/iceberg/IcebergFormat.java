package dev.cairn.table.iceberg;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.platform.HostEnvironment;
import dev.cairn.platform.Session;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.table.TableFormat;
import dev.cairn.table.TableScan;
import dev.cairn.table.VersionedTable;
import dev.cairn.text.Hashes;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.RuntimeConfig;

/** Opens Iceberg tables, with the runtime that the cluster supplies. */
public final class IcebergFormat implements TableFormat {
  private static final boolean PRESENT =
      HostEnvironment.has("org.apache.iceberg.spark.source.SparkTable");
  private static final Pattern METADATA = Pattern.compile(".+\\.metadata\\.json(\\.gz)?");

  /** Only a catalog names a file so, and only it knows which of them is the table. */
  private static final Pattern OF_A_CATALOG = Pattern.compile("\\d+-.*");

  private static final String HINT = "version-hint.text";

  private final Session session;

  public IcebergFormat(Session session) {
    this.session = session;
  }

  /** Returns the Iceberg table that a node of Spark's plan reads whole, if it is one. */
  public static Optional<TableScan> scanOf(Object node) {
    return PRESENT ? IcebergTables.scanOf(node) : Optional.empty();
  }

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public String title() {
    return "Iceberg";
  }

  @Override
  public boolean isAt(Path root) {
    return hasMetadata(listing(root));
  }

  @Override
  public Optional<VersionedTable> openFolder(Path root) {
    List<ListedFile> files = listing(root);
    if (!hasMetadata(files)) {
      return Optional.empty();
    }
    requireSelfContained(root, files);
    if (!PRESENT) {
      throw new UserError(
          ErrorCode.MISSING_LIBRARY,
          "%s is an Iceberg table, and this Spark lacks Iceberg. Add the iceberg-spark-runtime jar for its version, with --jars or --packages."
              .formatted(root));
    }
    if (!session.capabilities().localDriver()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "%s is an Iceberg table, which Cairn cannot read by its folder over Spark Connect. Name it in its catalog."
              .formatted(root));
    }
    return Optional.of(IcebergTables.inFolder(session, root, () -> sql(root)));
  }

  /** The folder does not say which version a catalog has. */
  @Override
  public Optional<VersionedTable> openFolder(Path root, TableName name) {
    return Optional.empty();
  }

  /** Spark would read the same files with the same library. */
  @Override
  public VersionedTable openThroughSpark(Path root) {
    return openFolder(root)
        .orElseThrow(
            () ->
                new UserError(
                    ErrorCode.SOURCE_NOT_FOUND,
                    "There is no Iceberg table at %s.".formatted(root)));
  }

  @Override
  public Optional<VersionedTable> openThroughSpark(TableName name) {
    return PRESENT && session.capabilities().sparkInternals()
        ? IcebergTables.named(session, name)
        : Optional.empty();
  }

  /** Spark's SQL cannot name such a table by its path, so the folder above becomes a catalog. */
  @Override
  public String sql(Path root) {
    String catalog = "cairn_iceberg_" + Hashes.of(root.getParent().toString());
    RuntimeConfig conf = session.spark().conf();
    String key = "spark.sql.catalog." + catalog;
    conf.set(key + ".type", "hadoop");
    conf.set(key + ".warehouse", root.getParent().toString());
    conf.set(key + ".cache-enabled", "false");
    conf.set(key, "org.apache.iceberg.spark.SparkCatalog");
    return catalog + "." + quote(root.getName());
  }

  private List<ListedFile> listing(Path root) {
    return session.storage().list(new Path(root, "metadata"));
  }

  private static boolean hasMetadata(List<ListedFile> files) {
    return files.stream().anyMatch(file -> METADATA.matcher(file.name()).matches());
  }

  /** A writer deletes the hint before it renames its draft of the next one. */
  private static void requireSelfContained(Path root, List<ListedFile> files) {
    boolean hinted =
        files.stream()
            .anyMatch(
                file -> file.name().equals(HINT) || file.name().endsWith("-version-hint.temp"));
    boolean takenOver =
        files.stream()
            .map(ListedFile::name)
            .anyMatch(
                name -> METADATA.matcher(name).matches() && OF_A_CATALOG.matcher(name).matches());
    if (!hinted || takenOver) {
      throw new UserError(
          ErrorCode.SOURCE_UNREADABLE,
          "The Iceberg table at %s %s, so only its catalog knows its latest version. Name the table in its catalog, as catalog.schema.table, and give Spark that catalog."
              .formatted(
                  root, hinted ? "has been written through a catalog" : "has no metadata/" + HINT));
    }
  }
}
