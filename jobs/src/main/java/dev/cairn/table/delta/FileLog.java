package dev.cairn.table.delta;

import static dev.cairn.text.Sql.quote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Memo;
import dev.cairn.platform.Parallel;
import dev.cairn.platform.storage.LocalFiles;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DamagedLog;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Reads a Delta table's log as the protocol describes it, without Spark, so that a run with nothing
 * to do needs none. It refuses a table whose protocol it does not know, and a {@link DamagedLog}.
 */
final class FileLog implements TableLog {
  public static final String FOLDER = "_delta_log";
  private static final Pattern RANDOM_ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Storage storage;
  private final Path table;
  private final LogFolder listing;
  private final Memo<Long, Actions> parsed = new Memo<>();
  private final Memo<Long, Optional<Checksum>> checksums = new Memo<>();
  private final Memo<Long, TableMetadata> metadata = new Memo<>();
  private final Memo<Long, Protocol> protocols = new Memo<>();
  private final Memo<Long, List<DataFile>> files = new Memo<>();
  private final Memo<Long, String> marks = new Memo<>();

  /** No commit is missing from this version on, as far as anyone has asked. */
  private final AtomicLong unbrokenFrom = new AtomicLong(Long.MAX_VALUE);

  private FileLog(Storage storage, Path table) {
    this.storage = storage;
    this.table = table;
    this.listing = new LogFolder(storage, new Path(table, FOLDER));
  }

  /** Returns the log of the table in a folder, if it has a commit or a checkpoint. */
  public static Optional<FileLog> open(Storage storage, Path table) {
    return Optional.of(new FileLog(storage, table)).filter(log -> !log.listing.isEmpty());
  }

  /** Makes the log fit for new commits, in case its last ones were lost. */
  public void dropStrayChecksums() {
    listing.dropStrayChecksums();
  }

  public Path table() {
    return table;
  }

  Storage storage() {
    return storage;
  }

  /** Returns when a commit's file was written, in milliseconds since 1970. */
  long modified(long version) {
    return listing.listed(version).modified();
  }

  /**
   * A table that was made again, or whose log was cleaned up since, has another file for the pinned
   * commit.
   */
  Optional<BooleanSupplier> quickCheck() {
    if (!storage.isLocal(table) || !listing.hasCommit(latest())) {
      return Optional.empty();
    }
    BooleanSupplier noLater = LocalFiles.staysAbsent(listing.commit(latest() + 1));
    BooleanSupplier same = LocalFiles.staysAs(listing.listed(latest()));
    return Optional.of(() -> noLater.getAsBoolean() && same.getAsBoolean());
  }

  /** Returns the folder of the log itself. */
  public Path folder() {
    return new Path(table, FOLDER);
  }

  @Override
  public long latest() {
    return listing.latest();
  }

  @Override
  public long oldestFrom(long version) {
    long oldest = Math.min(unbrokenFrom.get(), latest());
    while (oldest > version && listing.hasCommit(oldest - 1)) {
      oldest--;
    }
    unbrokenFrom.accumulateAndGet(oldest, Math::min);
    return Math.max(version, oldest);
  }

  /** Returns whether the protocol keeps this reader from the table, so that Spark has to tell. */
  boolean needsCatalog() {
    try {
      Protocol protocol = protocol(latest());
      return protocol.unknown().isPresent()
          || Protocol.heldElsewhere(protocol.readerFeatures(), metadata().properties()).isPresent();
    } catch (UserError e) {
      // It comes again with the first question to this log.
      return false;
    }
  }

  private void requireUnderstood() {
    listing.requireLatest();
    Protocol protocol = protocol(latest());
    Protocol.requireHere(table.toString(), protocol.readerFeatures(), metadata().properties());
    if (protocol.unknown().isPresent()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "The Delta table at %s needs %s, which Cairn does not know. If your Spark reads the table, set cairn.by-name=true."
              .formatted(table, protocol.unknown().get()));
    }
  }

  /**
   * Reads every commit that the latest version is made from, and refuses one that is not whole.
   * Spark takes a commit that is cut between two lines for what is left of it.
   */
  public void requireWhole() {
    requireUnderstood();
    long start = listing.checkpointUpTo(latest());
    actions(start, latest());
  }

  /** Most commits differ from all others in their first line, which spares reading the rest. */
  @Override
  public String versionId(long version) {
    return marks.get(
        version,
        () -> {
          requireUnderstood();
          String first = listing.firstLine(version);
          return version
              + "-"
              + (Json.objectIn(first).filter(FileLog::isUnique).isPresent()
                  ? Hashes.of(first, String.valueOf(listing.listed(version).size()))
                  : Hashes.of(metadata().id(), listing.text(version)));
        });
  }

  private static boolean isUnique(JsonNode action) {
    return action.at("/commitInfo/timestamp").asLong() > 0
        || Stream.of("/commitInfo/txnId", "/metaData/id", "/add/path", "/remove/path")
            .anyMatch(id -> RANDOM_ID.matcher(action.at(id).asText()).find());
  }

  @Override
  public LogEntry commit(long version) {
    return actions(version).commit();
  }

  /** Returns what the commits after one version did, up to and including another. */
  public List<Actions> actions(long after, long last) {
    List<Long> versions = LongStream.rangeClosed(after + 1, last).boxed().toList();
    if (!storage.isLocal(table)) {
      // Each takes a few requests.
      Parallel.ahead(
          versions.stream()
              .filter(version -> parsed.ifComputed(version).isEmpty())
              .<Runnable>map(version -> () -> actions(version))
              .toList());
    }
    return versions.stream().map(this::actions).toList();
  }

  @Override
  public List<LogEntry> commits(long after, long last) {
    return actions(after, last).stream().map(Actions::commit).toList();
  }

  /** Returns a commit as it is written, an action a line. */
  public List<JsonNode> lines(long version) {
    actions(version);
    return listing.lines(version);
  }

  @Override
  public boolean changesColumns(long version) {
    return actions(version)
        .metadata()
        .filter(
            now -> !holds(version - 1) || !metadata(version - 1).columns().equals(now.columns()))
        .isPresent();
  }

  @Override
  public long bytes() {
    return files(latest()).stream().mapToLong(DataFile::size).sum();
  }

  @Override
  public int fileCount() {
    return files(latest()).size();
  }

  @Override
  public TableLog reopen() {
    return open(storage, table).orElseThrow(() -> damaged(latest(), "is missing"));
  }

  @Override
  public String sql() {
    return "delta." + quote(table.toString());
  }

  @Override
  public Dataset<Row> read(DataFrameReader reader) {
    requireWhole();
    return reader.format("delta").load(table.toString());
  }

  @Override
  public void write(DataFrameWriter<Row> writer) {
    writer.format("delta").save(table.toString());
  }

  @Override
  public TableMetadata metadata() {
    return metadata(latest());
  }

  public TableMetadata metadata(long version) {
    return metadata.get(
        version,
        () ->
            checksum(version)
                .map(Checksum::metadata)
                .orElseGet(
                    () -> last(version, Actions::metadata, "metaData", MetadataActions::read)));
  }

  private Protocol protocol(long version) {
    return protocols.get(
        version,
        () ->
            checksum(version)
                .map(Checksum::protocol)
                .orElseGet(() -> last(version, Actions::protocol, "protocol", Protocol::of)));
  }

  /** Returns a hash of the names, sizes and times of its commits and checkpoints. */
  public String listingHash() {
    return listing.hash();
  }

  /** Returns the actions that added some of the latest version's files, with their statistics. */
  public List<JsonNode> adds(Set<String> paths) {
    return fromCheckpoint(
        latest(),
        start -> {
          Map<String, JsonNode> adds = new HashMap<>();
          Consumer<JsonNode> keep =
              add -> {
                if (paths.contains(add.path("path").asText())) {
                  adds.put(add.path("path").asText(), add);
                }
              };
          listing.readStatistics(start, keep);
          LongStream.rangeClosed(start + 1, latest())
              .forEach(at -> lines(at).forEach(action -> keep.accept(action.path("add"))));
          return List.copyOf(adds.values());
        });
  }

  /** Returns the files that make up a version. */
  public List<DataFile> files(long version) {
    requireUnderstood();
    return replayed(version);
  }

  private List<DataFile> replayed(long version) {
    return files.get(version, () -> fromCheckpoint(version, start -> replay(start, version)));
  }

  private List<DataFile> replay(long start, long version) {
    List<DataFile> found = new ArrayList<>();
    if (start >= 0) {
      listing.readCheckpoint(start, "add", action -> found.add(FileActions.read(action)));
      if (checksum(start).filter(sum -> sum.files() != found.size()).isPresent()) {
        throw listing.damagedCheckpoint(start, "does not list the files that its checksum counts");
      }
    }
    LiveFiles live = new LiveFiles(found);
    LongStream.rangeClosed(start + 1, version).forEach(at -> live.apply(actions(at)));
    return live.list();
  }

  /** Returns the last action of a kind that a table has just one of. */
  private <T> T last(
      long version,
      Function<Actions, Optional<T>> inCommit,
      String kind,
      Function<JsonNode, T> read) {
    return fromCheckpoint(
        version,
        start -> {
          List<T> found = new ArrayList<>();
          for (long at = version; at > start && found.isEmpty(); at--) {
            inCommit.apply(actions(at)).ifPresent(found::add);
          }
          if (found.isEmpty()) {
            listing.readCheckpoint(start, kind, action -> found.add(read.apply(action)));
          }
          return found.get(0);
        });
  }

  /**
   * Reads a version from the last checkpoint before it, or from -1 where there is none. A
   * checkpoint only sums up commits, so an earlier start can stand in for one that is damaged.
   */
  private <T> T fromCheckpoint(long version, LongFunction<T> read) {
    List<UserError> failures = new ArrayList<>();
    for (long start = listing.checkpointUpTo(version);
        ;
        start = listing.checkpointUpTo(start - 1)) {
      long tried = start;
      try {
        return read.apply(start);
      } catch (UserError e) {
        failures.add(e);
        if (start < 0
            || DamagedLog.behind(e)
                .filter(damage -> damage.version().number() == tried)
                .isEmpty()) {
          throw failures.get(0);
        }
      }
    }
  }

  private Optional<Checksum> checksum(long version) {
    return checksums.get(version, () -> listing.checksum(version));
  }

  Actions actions(long version) {
    return parsed.get(version, () -> readCommit(version));
  }

  private Actions readCommit(long version) {
    Actions commit;
    try {
      commit = new Actions(version, listing.lines(version));
    } catch (IllegalArgumentException e) {
      throw damaged(version, "is garbled: " + e.getMessage());
    }
    if (version == 0 && (commit.metadata().isEmpty() || commit.protocol().isEmpty())) {
      throw damaged(version, "is cut short: it lacks the table's schema or protocol");
    }
    Optional<Checksum> sum = checksum(version);
    if (sum.isPresent() && !addsUp(commit, sum.get())) {
      throw damaged(version, "is cut short or garbled: it does not add up to its .crc file");
    }
    // Totals do not show a lost file that had the size of the one it replaced.
    if ((sum.isEmpty() || commit.files().isEmpty()) && commit.fallsShortOfItsMetrics()) {
      throw damaged(version, "is cut short: it lists less than its first line counts");
    }
    return commit;
  }

  /** Two checksums nearly always settle it, without the list of all files. */
  private boolean addsUp(Actions commit, Checksum sum) {
    long before = commit.commit().version() - 1;
    if (before >= 0
        && checksum(before).filter(old -> sum.confirms(old.after(commit))).isPresent()) {
      return true;
    }
    long start = listing.checkpointUpTo(before);
    if (!LongStream.rangeClosed(start + 1, before).allMatch(listing::hasCommit)) {
      // The version before it has expired.
      return !commit.fallsShortOfItsMetrics();
    }
    LiveFiles live = new LiveFiles(before < 0 ? List.of() : replayed(before));
    live.apply(commit);
    return sum.confirms(
        Checksum.of(
            commit.metadata().orElseGet(() -> metadata(before)),
            commit.protocol().orElseGet(() -> protocol(before)),
            live.list()));
  }

  private UserError damaged(long version, String problem) {
    return LogFolder.damaged(listing.commit(version), version, problem);
  }
}
