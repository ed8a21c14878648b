package dev.cairn.table.delta;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import dev.cairn.table.DamagedLog;
import dev.cairn.table.Version;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * The files of a Delta log, up to the commit that was the latest when it was opened. A remote log
 * is listed from its last checkpoint, and further back only when that is asked for. What is not
 * whole is a {@link DamagedLog}.
 */
final class LogFolder {
  private static final String HINT = "_last_checkpoint";
  private static final int LEAST_STEP_BACK = 100;
  private static final Pattern COMMIT = Pattern.compile("(00\\d{18})\\.json");
  private static final Pattern CHECKSUM = Pattern.compile("(00\\d{18})\\.crc");
  private static final Pattern CHECKPOINT =
      Pattern.compile(
          "(00\\d{18})\\.checkpoint(?:\\.\\d{10}\\.(\\d{10})|\\.[-0-9a-f]{36})?\\.(?:parquet|json)");

  private final Storage storage;
  private final Path folder;
  private final NavigableMap<Long, ListedFile> commits = new ConcurrentSkipListMap<>();
  private final NavigableMap<Long, List<Path>> checkpoints = new ConcurrentSkipListMap<>();
  private final NavigableMap<Long, Path> checksums = new ConcurrentSkipListMap<>();
  private final Lazy<JsonNode> hint = new Lazy<>(this::readHint);
  private final Memo<Long, String> firstLines = new Memo<>();
  private final List<String> listed = new ArrayList<>();
  private boolean hinted;

  /** Every file of this version and of the later ones is known. */
  private volatile long listedFrom;

  LogFolder(Storage storage, Path folder) {
    this.storage = storage;
    this.folder = folder;
    if (storage.isLocal(folder)) {
      add(storage.list(folder), listed);
      return;
    }
    hinted = true;
    listedFrom = Math.max(0, hint.get().path("version").asLong());
    List<ListedFile> end = storage.listFrom(file(listedFrom, ""));
    if (listedFrom > 0
        && end.stream().noneMatch(file -> file.name().equals(commit(listedFrom).getName()))) {
      listedFrom = 0;
      end = storage.listFrom(file(0, ""));
    }
    add(end, listed);
  }

  /** Makes the files from a version on known. Each step back at least doubles what is. */
  private void reach(long version) {
    if (Math.max(0, version) >= listedFrom) {
      return;
    }
    synchronized (commits) {
      long known = listedFrom;
      if (version < known) {
        long first =
            Math.max(0, Math.min(version, known - Math.max(LEAST_STEP_BACK, latest() - known)));
        String end = file(known, "").getName();
        add(
            storage.listFrom(file(first, "")).stream()
                .filter(file -> file.name().compareTo(end) < 0)
                .toList(),
            new ArrayList<>());
        listedFrom = first;
      }
    }
  }

  /**
   * Takes note of some files, and describes the commits and checkpoints among them in {@code
   * described}.
   */
  private void add(List<ListedFile> files, List<String> described) {
    Map<String, List<Path>> parts = new HashMap<>();
    for (ListedFile file : files) {
      String name = file.name();
      Matcher commit = COMMIT.matcher(name);
      Matcher checkpoint = CHECKPOINT.matcher(name);
      Matcher checksum = CHECKSUM.matcher(name);
      hinted |= name.equals(HINT);
      if (commit.matches() || checkpoint.matches()) {
        described.add(name + " " + file.size() + " " + file.modified());
      }
      if (commit.matches()) {
        commits.put(Long.valueOf(commit.group(1)), file);
      } else if (checksum.matches()) {
        checksums.put(Long.valueOf(checksum.group(1)), file.path());
      } else if (checkpoint.matches() && file.size() > 0) {
        String count = checkpoint.group(2);
        List<Path> found =
            parts.computeIfAbsent(
                count == null ? name : checkpoint.group(1) + count, key -> new ArrayList<>());
        found.add(file.path());
        if (found.size() == (count == null ? 1 : Long.parseLong(count))) {
          checkpoints.put(Long.valueOf(checkpoint.group(1)), found);
        }
      }
    }
  }

  String hash() {
    return Hashes.ofUnordered(listed.stream());
  }

  boolean isEmpty() {
    return commits.isEmpty() && checkpoints.isEmpty();
  }

  long latest() {
    return commits.isEmpty() ? checkpoints.lastKey() : commits.lastKey();
  }

  /**
   * Removes the checksums that lost commits have left behind. Delta would keep each beside the next
   * commit of that number, and its readers would take the table's columns and size from it.
   */
  void dropStrayChecksums() {
    checksums.tailMap(isEmpty() ? -1 : latest(), false).values().forEach(storage::delete);
  }

  boolean hasCommit(long version) {
    reach(version);
    return commits.containsKey(version);
  }

  /** Refuses a log whose checkpoints show that its last commits are gone. */
  void requireLatest() {
    long known =
        Math.max(
            checkpoints.isEmpty() ? -1 : checkpoints.lastKey(),
            hint.get().path("version").asLong(-1));
    // A writer may have committed since the listing.
    if (known >= latest() && !hasCommit(known) && !storage.exists(commit(known))) {
      throw damaged(
          commit(known),
          known,
          "is missing, though a checkpoint or %s has its version".formatted(HINT));
    }
  }

  Path commit(long version) {
    return file(version, "json");
  }

  ListedFile listed(long version) {
    reach(version);
    return Optional.ofNullable(commits.get(version)).orElseThrow(() -> missing(version));
  }

  String text(long version) {
    return storage.read(commit(version)).orElseThrow(() -> missing(version));
  }

  String firstLine(long version) {
    return firstLines.get(
        version,
        () -> storage.lines(commit(version), lines -> lines.findFirst().orElse("")).orElse(""));
  }

  /** Returns a commit's actions as they are written. */
  List<JsonNode> lines(long version) {
    return jsonLines(commit(version), version);
  }

  /** Returns a version's checksum, unless it is left from another commit of that number. */
  Optional<Checksum> checksum(long version) {
    return storage
        .read(file(version, "crc"))
        .flatMap(Checksum::parse)
        .filter(
            found ->
                firstLine(version).contains(found.txnId())
                    || Json.objectIn(firstLine(version)).isEmpty());
  }

  /** Returns the last version up to this one that has a checkpoint, or -1. */
  long checkpointUpTo(long version) {
    reach(version);
    while (version >= 0 && checkpoints.floorKey(version) == null && listedFrom > 0) {
      reach(listedFrom - 1);
    }
    return Objects.requireNonNullElse(checkpoints.floorKey(version), -1L);
  }

  /** Hands over a checkpoint's actions of one kind, of which there are as many as there must be. */
  void readCheckpoint(long version, String kind, Consumer<JsonNode> use) {
    List<Path> parts = checkpoints.getOrDefault(version, List.of());
    Checkpoints reader = new Checkpoints(this, storage, version, /* withStatistics= */ false);
    long found = parts.stream().mapToLong(part -> reader.read(part, kind, use)).sum();
    long expected =
        !kind.equals("add")
            ? 1
            : hint.get().path("version").asLong(-1) == version
                ? hint.get().path("numOfAddFiles").asLong()
                : 0;
    if (found < expected) {
      throw damagedCheckpoint(version, "is cut short: it lacks an action '%s'".formatted(kind));
    }
  }

  /** Hands over a checkpoint's {@code add} actions with their statistics. */
  void readStatistics(long version, Consumer<JsonNode> use) {
    Checkpoints reader = new Checkpoints(this, storage, version, /* withStatistics= */ true);
    checkpoints.getOrDefault(version, List.of()).forEach(part -> reader.read(part, "add", use));
  }

  UserError damagedCheckpoint(long version, String problem) {
    return damaged(requireNonNull(checkpoints.get(version)).get(0), version, problem);
  }

  /**
   * Returns the refusal to read a log. {@code problem} ends a sentence that starts with the file.
   */
  static UserError damaged(Path file, long version, String problem) {
    return DamagedLog.refusal("The Delta log's file " + file, new Version(version), problem);
  }

  Path sidecars() {
    return new Path(folder, "_sidecars");
  }

  List<JsonNode> jsonLines(Path file, long version) {
    List<JsonNode> actions =
        storage
            .lines(
                file,
                lines ->
                    lines
                        .filter(line -> !line.isBlank())
                        .map(
                            line ->
                                Json.objectIn(line)
                                    .orElseThrow(
                                        () ->
                                            damaged(
                                                file,
                                                version,
                                                "has a line that is cut short or garbled")))
                        .toList())
            .orElseThrow(() -> damaged(file, version, "is missing"));
    if (actions.isEmpty()) {
      throw damaged(file, version, "is empty");
    }
    return actions;
  }

  /** Writers replace this file in place, so one that is not whole says nothing. */
  private JsonNode readHint() {
    Optional<String> text = hinted ? storage.read(new Path(folder, HINT)) : Optional.empty();
    return text.flatMap(Json::objectIn).orElseGet(Json::object);
  }

  private UserError missing(long version) {
    return damaged(commit(version), version, "is missing");
  }

  private Path file(long version, String ending) {
    return new Path(folder, String.format(Locale.ROOT, "%020d.%s", version, ending));
  }
}
