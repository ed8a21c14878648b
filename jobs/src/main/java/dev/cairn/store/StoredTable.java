package dev.cairn.store;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.UserError;
import dev.cairn.lake.Commit;
import dev.cairn.lake.DamageReport;
import dev.cairn.lake.DamagedFile;
import dev.cairn.lake.DamagedLog;
import dev.cairn.lake.DataFile;
import dev.cairn.lake.Engine;
import dev.cairn.lake.FileLog;
import dev.cairn.lake.Globs;
import dev.cairn.lake.Lazy;
import dev.cairn.lake.OwnTable;
import dev.cairn.lake.StatePath;
import dev.cairn.lake.TableLog;
import dev.cairn.lake.TableMetadata;
import dev.cairn.model.TableName;
import dev.cairn.plan.Layout;
import dev.cairn.plan.Ledger;
import dev.cairn.source.DataFileRows;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One of Cairn's tables as it was when it was opened. Reading it needs no Spark. */
public final class StoredTable {
  /** Above this Spark lists files in a job, and Delta's skipping of files starts to pay. */
  private static final int FEW_FILES = 32;

  private final Engine engine;
  private final TableName name;
  private final TableLog log;
  private final StatePath copyFile;
  private final StatePath suspicion;
  private final Lazy<Optional<Copy>> copy;
  private final Lazy<Optional<Known>> known = new Lazy<>(this::findLedger);

  private final Lazy<Inventory> inventory = new Lazy<>(this::takeInventory);
  private final Lazy<Set<String>> damaged = new Lazy<>(this::findDamage);
  private final Lazy<Boolean> suspected = new Lazy<>(this::isSuspected);
  private final Lazy<Optional<Unreadable>> unreadable = new Lazy<>(this::findUnreadable);

  /** The ledger beside the table, which outlives the log and can advance without a commit. */
  record Copy(int cairn, String tableId, String mark, Ledger ledger, Inventory inventory) {
    Copy {
      inventory = Objects.requireNonNullElse(inventory, Inventory.NONE);
    }
  }

  /** A ledger, which accounts for every commit up to {@code base} and for Cairn's own after it. */
  private record Known(Ledger ledger, long base) {}

  private record Reading(Optional<Unreadable> damage) {}

  /** {@code suspicion} holds the name of a file that a command has failed to read. */
  StoredTable(
      Engine engine, TableName name, TableLog log, StatePath copyFile, StatePath suspicion) {
    this.suspicion = suspicion;
    this.engine = engine;
    this.name = name;
    this.log = log;
    this.copyFile = copyFile;
    this.copy = new Lazy<>(() -> copyFile.read(Copy.class));
  }

  public TableName name() {
    return name;
  }

  public TableLog log() {
    return log;
  }

  public TableMetadata metadata() {
    return log.metadata();
  }

  public Optional<Owner> owner() {
    return Owner.of(name, metadata().properties());
  }

  public Dataset<Row> rows() {
    return log.read(engine.spark().read().option("versionAsOf", log.latest()));
  }

  /**
   * Returns the same rows for one query, less those of {@link #damagedFiles}. Where the files are
   * plain Parquet they are read as such, which spares Spark the jobs that load Delta's state.
   */
  public Dataset<Row> files() {
    return log.files()
        .map(this::files)
        .orElseGet(
            () -> unreadable.get().map(lost -> rows().where(lost.sound())).orElseGet(this::rows));
  }

  private Dataset<Row> files(FileLog listed) {
    List<DataFile> files = listed.files(log.latest());
    if (!damagedFiles().isEmpty()) {
      return DataFileRows.read(
          engine,
          listed,
          files.stream().filter(file -> !damagedFiles().contains(file.path())).toList());
    }
    boolean plain =
        !files.isEmpty()
            && files.size() <= FEW_FILES
            && metadata().partitionColumns().isEmpty()
            && metadata().properties().keySet().stream()
                .noneMatch(key -> key.matches("(?i)delta\\.(columnMapping|enableTypeWidening).*"))
            && files.stream().allMatch(file -> file.deletions().isEmpty());
    return plain
        ? engine
            .spark()
            .read()
            .schema(metadata().schema())
            .parquet(Globs.exactly(files.stream().map(file -> file.in(listed.table()))))
        : rows();
  }

  /**
   * Returns the data files that are lost or not as they were written, by their paths in the log,
   * and reports them. Where the files are out of reach it names one, once a command has failed on
   * it.
   */
  public Set<String> damagedFiles() {
    return damaged.get();
  }

  /** Returns the days that the damaged files of a table that is reached by name may span. */
  public DaySet unreadableDays(Optional<String> time) {
    return unreadable.get().map(lost -> lost.days(time)).orElse(DaySet.NONE);
  }

  /**
   * Has later commands look for damage, if a file that could not be read is one of this table's.
   */
  void suspect(String file) {
    if (mayHave(file) && Unreadable.isIn(engine, rows())) {
      suspicion.report(unreadableFile(file));
      suspicion.replace(file);
    }
  }

  private boolean mayHave(String file) {
    String last = file.substring(file.lastIndexOf('/'));
    try {
      return !last.endsWith(".parquet")
          || Stream.of(rows().inputFiles()).anyMatch(own -> own.endsWith(last));
    } catch (Exception e) {
      // Some platforms do not show a table's files.
      return true;
    }
  }

  private boolean isSuspected() {
    return log.files().isEmpty() && suspicion.read().isPresent();
  }

  private Optional<Unreadable> findUnreadable() {
    if (!suspected.get()) {
      return Optional.empty();
    }
    DaySet held = ledger().map(Ledger::held).orElse(DaySet.ALL);
    // A run opens a table several times.
    return engine
        .remember(
            Reading.class,
            List.of(name, log.mark(log.latest())),
            () -> new Reading(Unreadable.of(engine, rows(), held)))
        .damage();
  }

  private DamagedFile unreadableFile(String file) {
    return new DamagedFile(file, "of " + name + " is missing or cannot be read");
  }

  /** Returns why the log cannot give the latest version, if one of its files is to blame. */
  Optional<DamagedLog> damagedLog() {
    try {
      inventory.get();
      return Optional.empty();
    } catch (UserError e) {
      return Optional.of(DamagedLog.behind(e).orElseThrow(() -> e));
    }
  }

  /** Returns the copy's ledger if the log has lost its last commits, and reports that. */
  public Optional<Ledger> ledgerOfLostCommits() {
    Optional<Copy> ahead =
        copy.get()
            .filter(found -> log.files().isPresent() && found.tableId().equals(metadata().id()))
            // A rival may have written the copy since this log was listed.
            .filter(found -> isAhead(found, log) && isAhead(found, log.reopen()));
    ahead.ifPresent(
        found ->
            copyFile.report(
                new DamagedFile(
                    log.files().orElseThrow().folder(),
                    "has lost the commits after version " + log.latest())));
    return ahead.map(Copy::ledger);
  }

  private static boolean isAhead(Copy copy, TableLog log) {
    String version = copy.mark().split("-", -1)[0];
    return version.matches("\\d{1,18}") && Long.parseLong(version) > log.latest();
  }

  /**
   * Returns whether the ledger has its copy beside the table, and reports one that is lost. The
   * copy of a table that is suspected of damage has to be written again, which ends the suspicion.
   */
  public boolean hasCopy() {
    if (copy.get().isEmpty() && copyFile.read().isEmpty()) {
      copyFile.report(new DamagedFile(copyFile, "is missing"));
    }
    return copy.get().isPresent() && !suspected.get();
  }

  public long bytes() {
    return log.bytes();
  }

  public boolean isEmpty() {
    return log.fileCount() == 0;
  }

  /** Returns the values of its one partition column, as text. */
  public Set<String> partitions() {
    Stream<String> values =
        log.files()
            .map(
                listed ->
                    listed.files(log.latest()).stream()
                        .flatMap(file -> file.partition().values().stream()))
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

  /** Returns the condition for the rows that one of Cairn's commits replaced. */
  public static Optional<String> replacedBy(Commit commit) {
    return Note.of(commit).map(Note::replaced);
  }

  /**
   * Returns the newest ledger, from the log or from the copy. There is none if the log has moved on
   * past both.
   */
  public Optional<Ledger> ledger() {
    return known.get().map(Known::ledger);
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
              if (key.startsWith(Label.COLUMN_PREFIX)) {
                columns.put(
                    key.substring(Label.COLUMN_PREFIX.length()),
                    new Ledger.Column(hash, DaySet.NONE));
              }
            });
    Layout layout = new Layout(metadata().partitionColumns(), List.of());
    return Ledger.empty(metadata().properties().getOrDefault(Label.SHAPE_KEY, ""), layout)
        .withColumns(columns);
  }

  /**
   * Returns the last version before someone else changed rows or columns, if the ledger does not
   * account for that.
   */
  public Optional<Long> beforeOutsideWrite() {
    return known.get().stream()
        .flatMap(found -> log.commits(log.oldestFrom(found.base() + 1) - 1, log.latest()).stream())
        .filter(
            commit ->
                !Note.isIn(commit)
                    && (commit.changesRows() || log.changesColumns(commit.version())))
        .map(commit -> commit.version() - 1)
        .findFirst();
  }

  /** Returns whether the copy is at the table's latest version and says this. */
  public boolean hasCopyOf(Ledger ledger) {
    return copy.get()
            .filter(
                found ->
                    found.mark().equals(log.mark(log.latest())) && found.ledger().equals(ledger))
            .isPresent()
        && !suspected.get();
  }

  public boolean hasLabel(Label label) {
    return label.updates("", metadata()).isEmpty();
  }

  void writeCopy(Ledger ledger) {
    Inventory files =
        log.files()
            .map(listed -> inventory.get().stamped(engine.storage(), listed.table()))
            .orElse(Inventory.NONE);
    copyFile.replace(
        new Copy(OwnTable.FORMAT, metadata().id(), log.mark(log.latest()), ledger, files));
    if (suspected.get() && !Unreadable.isIn(engine, rows())) {
      suspicion.delete();
    }
  }

  private Inventory takeInventory() {
    return log.files()
        .map(listed -> copy.get().map(Copy::inventory).orElse(Inventory.NONE).at(listed))
        .orElse(Inventory.NONE);
  }

  private Set<String> findDamage() {
    Map<String, DamagedFile> damage =
        log.files()
            .map(listed -> inventory.get().damage(engine.storage(), listed.table()))
            .or(
                () ->
                    unreadable.get().map(lost -> Map.of(lost.file(), unreadableFile(lost.file()))))
            .orElse(Map.of());
    damage.values().forEach(DamageReport.of(engine)::add);
    return damage.keySet();
  }

  private Optional<Known> findLedger() {
    Optional<Known> copied =
        copy.get()
            .flatMap(
                found -> log.find(found.mark()).map(version -> new Known(found.ledger(), version)));
    for (long version = log.latest();
        version > copied.map(Known::base).orElse(-1L) && log.holds(version);
        version--) {
      Optional<Known> noted =
          Note.of(log.commit(version))
              .flatMap(
                  note ->
                      Optional.ofNullable(note.ledger())
                          .map(ledger -> new Known(ledger, note.base())));
      if (noted.isPresent()) {
        return noted;
      }
    }
    return copied;
  }
}
