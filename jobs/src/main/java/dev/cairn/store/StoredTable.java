package dev.cairn.store;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;

import dev.cairn.catalog.CommitMetadata;
import dev.cairn.catalog.SystemTable;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableLayout;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.StatePath;
import dev.cairn.table.Commit;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.Version;
import dev.cairn.table.VersionedTable;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One of Cairn's tables as it was when it was opened. Reading it needs no Spark. */
public final class StoredTable {

  private final TableName name;
  private final VersionedTable table;
  private final StatePath copyFile;
  private final TableIntegrity integrity;
  private final Lazy<Optional<Copy>> copy;
  private final Lazy<Optional<Known>> known = new Lazy<>(this::findLedger);

  /** The ledger beside the table, which outlives the log and can advance without a commit. */
  record Copy(int cairn, String tableId, String mark, Ledger ledger, FileInventory inventory) {
    Copy {
      inventory = Objects.requireNonNullElse(inventory, FileInventory.NONE);
    }
  }

  /** A ledger, which accounts for every commit up to {@code base} and for Cairn's own after it. */
  private record Known(Ledger ledger, Version base) {}

  StoredTable(
      Store store, TableName name, VersionedTable table, StatePath copyFile, StatePath suspicion) {

    this.name = name;
    this.table = table;
    this.copyFile = copyFile;
    this.copy = new Lazy<>(() -> copyFile.read(Copy.class));
    this.integrity =
        new TableIntegrity(
            store,
            this,
            suspicion,
            () -> copy.get().map(Copy::inventory).orElse(FileInventory.NONE));
  }

  public TableName name() {
    return name;
  }

  public VersionedTable table() {
    return table;
  }

  public TableMetadata metadata() {
    return table.metadata();
  }

  public Optional<Owner> owner() {
    return Owner.of(name, metadata().properties());
  }

  public Dataset<Row> rows() {
    return table.rows();
  }

  /** Returns the same rows for one query, less those of damaged files. */
  public Dataset<Row> files() {
    return integrity.soundRows();
  }

  public TableIntegrity integrity() {
    return integrity;
  }

  /** Returns rows that include all those whose {@code time} is on some days. */
  public Dataset<Row> rowsOn(String time, DaySet days) {
    return table.scan(filesOn(time, days));
  }

  /** Returns a test for the files that may have such rows. */
  Predicate<DataFile> filesOn(String time, DaySet days) {
    Lazy<Map<String, DaySet>> daysByFile =
        new Lazy<>(
            () ->
                table
                    .listing()
                    .flatMap(files -> metadata().timeColumn(time).map(files::daysByFile))
                    .orElse(Map.of()));
    return file -> daysByFile.get().getOrDefault(file.path(), DaySet.ALL).overlaps(days);
  }

  /** Returns the copy's ledger if the log has lost its last commits, and reports that. */
  public Optional<Ledger> ledgerOfLostCommits() {
    Optional<Copy> ahead =
        copy.get()
            .filter(found -> table.files().isPresent() && found.tableId().equals(metadata().id()))
            // A rival may have written the copy since this log was listed.
            .filter(found -> table.isBefore(found.mark()) && table.reopen().isBefore(found.mark()));
    ahead.ifPresent(
        found ->
            copyFile.report(
                new DamagedFile(
                    table.files().orElseThrow().historyFolder(),
                    "has lost the commits after version " + table.version())));
    return ahead.map(Copy::ledger);
  }

  /**
   * Returns whether the ledger has its copy beside the table, and reports one that is lost. The
   * copy of a table that is suspected of damage has to be written again, which ends the suspicion.
   */
  public boolean hasCopy() {
    if (copy.get().isEmpty() && copyFile.read().isEmpty()) {
      copyFile.report(new DamagedFile(copyFile, "is missing"));
    }
    return copy.get().isPresent() && !integrity.suspected();
  }

  public long bytes() {
    return table.bytes();
  }

  public boolean isEmpty() {
    return table.fileCount() == 0;
  }

  /** Returns the values of its one partition column, as text. */
  public Set<String> partitions() {
    Stream<String> values =
        table
            .listing()
            .map(
                listed ->
                    listed.list().stream().flatMap(file -> file.partition().values().stream()))
            .orElseGet(
                () ->
                    metadata().partitionColumns().stream()
                        .flatMap(
                            column ->
                                rows()
                                    .selectExpr("string(" + quote(column) + ")")
                                    .distinct()
                                    .collectAsList()
                                    .stream())
                        .map(row -> row.getString(0)));
    return values.collect(Collectors.toSet());
  }

  /**
   * Returns the newest ledger, from the log or from the copy. There is none if the log has moved on
   * past both.
   */
  public Optional<Ledger> ledger() {
    return known.get().map(Known::ledger);
  }

  /** Returns the newest ledger, or else as much of one as is left. */
  public Ledger anyLedger() {
    return ledger().or(this::formerLedger).orElseGet(this::labelledLedger);
  }

  /**
   * Returns a ledger that is true of the rows as they are, for a table whose history is left
   * behind. It refuses one that only a run can make whole.
   */
  public Ledger standaloneLedger() {
    if (ledger().isEmpty() || !integrity.damagedFiles().isEmpty()) {
      throw new UserError(
          ErrorCode.MATERIALIZE_FIRST,
          "%s has lost files or its ledger. Run materialize first, in the environment that made it."
              .formatted(name));
    }
    return ledger()
        .get()
        .marking(
            StaleDays.of(
                Reason.UNVERIFIABLE,
                name.toString(),
                beforeOutsideWrite().isPresent() ? DaySet.ALL : DaySet.NONE));
  }

  /** Returns what it says about itself, with another owner and ledger. */
  public TableProperties labelFor(Owner owner, Ledger ledger) {
    return new TableProperties(
        owner,
        metadata().comment(),
        metadata().properties().getOrDefault(TableProperties.CONFIG_KEY, ""),
        ledger);
  }

  /** Returns a ledger that once described this table, for when {@link #ledger} has none. */
  public Optional<Ledger> formerLedger() {
    return copy.get().filter(found -> found.tableId().equals(metadata().id())).map(Copy::ledger);
  }

  /** Returns what the properties tell of the ledger: its hashes, and no days. */
  public Ledger labelledLedger() {
    Map<String, Ledger.Column> columns = new TreeMap<>();
    metadata()
        .properties()
        .forEach(
            (key, hash) -> {
              if (key.startsWith(TableProperties.COLUMN_PREFIX)) {
                columns.put(
                    key.substring(TableProperties.COLUMN_PREFIX.length()),
                    new Ledger.Column(hash, DaySet.NONE));
              }
            });
    TableLayout layout = new TableLayout(metadata().partitionColumns(), List.of());
    return Ledger.empty(metadata().properties().getOrDefault(TableProperties.SHAPE_KEY, ""), layout)
        .withColumns(columns);
  }

  /**
   * Returns the last version before someone else changed rows or columns, if the ledger does not
   * account for that.
   */
  public Optional<Version> beforeOutsideWrite() {
    return known.get().stream()
        .flatMap(found -> table.commitsAfter(found.base()).stream())
        .filter(
            commit ->
                !CommitMetadata.isIn(commit)
                    && (commit.changesRows() || table.changesColumns(commit)))
        .map(Commit::parent)
        .findFirst();
  }

  /** Returns whether the copy is at the table's latest version and says this. */
  public boolean hasCopyOf(Ledger ledger) {
    return copy.get()
            .filter(
                found -> found.mark().equals(table.versionId()) && found.ledger().equals(ledger))
            .isPresent()
        && !integrity.suspected();
  }

  public boolean hasLabel(TableProperties label) {
    return label.updates("", metadata()).isEmpty();
  }

  void writeCopy(Ledger ledger) {
    copyFile.replace(
        new Copy(
            SystemTable.FORMAT,
            metadata().id(),
            table.versionId(),
            ledger,
            integrity.stampedInventory()));
    integrity.clearSuspicion();
  }

  private Optional<Known> findLedger() {
    Optional<Known> copied =
        copy.get()
            .flatMap(
                found ->
                    table.find(found.mark()).map(version -> new Known(found.ledger(), version)));
    Version copiedAt = copied.map(Known::base).orElse(Version.NONE);
    if (!table.version().isAfter(copiedAt)) {
      return copied;
    }
    return table
        .history()
        .takeWhile(commit -> commit.version().isAfter(copiedAt))
        .flatMap(commit -> CommitMetadata.of(commit).stream())
        .filter(note -> note.ledger() != null)
        .findFirst()
        .map(note -> new Known(requireNonNull(note.ledger()), note.base()))
        .or(() -> copied);
  }
}
