package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a commit's file holds. */
final class Actions {
  /** Any writer can claim {@code dataChange = false}, so only these are believed. */
  private static final Set<String> REARRANGING =
      Set.of("OPTIMIZE", "REORG", "COMPUTE STATS", "ROW TRACKING BACKFILL");

  private final JsonNode info;
  private final LogEntry commit;
  private final List<FileAction> files = new ArrayList<>();
  private final Optional<TableMetadata> metadata;
  private final Optional<Protocol> protocol;
  private final long feedBytes;

  /** An {@code add} or a {@code remove}. */
  record FileAction(boolean adds, DataFile file, boolean dataChange) {}

  /** Throws {@link IllegalArgumentException} if an action is not whole. */
  Actions(long version, List<JsonNode> actions) {
    for (JsonNode action : actions) {
      for (String kind : List.of("add", "remove")) {
        if (action.hasNonNull(kind)) {
          JsonNode file = action.get(kind);
          files.add(
              new FileAction(
                  kind.equals("add"),
                  FileActions.read(file),
                  file.path("dataChange").asBoolean(true)));
        }
      }
    }
    this.feedBytes =
        actions.stream().mapToLong(action -> action.path("cdc").path("size").asLong()).sum();
    this.info = first("commitInfo", actions).orElseGet(Json::object);
    this.metadata = first("metaData", actions).map(MetadataActions::read);
    this.protocol = first("protocol", actions).map(Protocol::of);
    String operation = info.path("operation").asText("");
    this.commit =
        new LogEntry(
            version,
            operation,
            info.path("userMetadata").asText(""),
            files.stream().anyMatch(file -> file.dataChange() || !REARRANGING.contains(operation)));
  }

  public LogEntry commit() {
    return commit;
  }

  public Optional<TableMetadata> metadata() {
    return metadata;
  }

  public List<DataFile> added() {
    return files.stream().filter(FileAction::adds).map(FileAction::file).toList();
  }

  /** Returns the time that it states, in a table with in-commit timestamps. */
  long inCommitTimestamp() {
    return info.path("inCommitTimestamp").asLong();
  }

  Optional<Protocol> protocol() {
    return protocol;
  }

  /** Returns the size of the files that it wrote for the change data feed. */
  long feedBytes() {
    return feedBytes;
  }

  /** Returns the actions on files, in the order in which they take effect. */
  List<FileAction> files() {
    return files;
  }

  /**
   * Returns whether the commit lists less than its own first line counts. Only Spark's counts have
   * a known meaning.
   */
  boolean fallsShortOfItsMetrics() {
    if (!info.path("engineInfo").asText("").startsWith("Apache-Spark/")) {
      return false;
    }
    boolean onlyWrites =
        commit.operation().matches("WRITE|.* TABLE AS SELECT")
            && !info.path("operationParameters").has("predicate")
            && added().stream().allMatch(file -> file.rows() > 0);
    return added().size() < metric("numAddedFiles", "numTargetFilesAdded")
        || files.size() - added().size() < metric("numRemovedFiles", "numTargetFilesRemoved")
        || (onlyWrites
            && added().stream().mapToLong(DataFile::rows).sum() < metric("numOutputRows"));
  }

  private long metric(String... names) {
    return Stream.of(names)
        .mapToLong(name -> info.path("operationMetrics").path(name).asLong())
        .max()
        .orElse(0);
  }

  private static Optional<JsonNode> first(String kind, List<JsonNode> actions) {
    return actions.stream()
        .filter(action -> action.hasNonNull(kind))
        .map(action -> action.get(kind))
        .findFirst();
  }
}
