package dev.cairn.lake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One entry of a Delta log. {@code added} and {@code removed} are empty if it changed no row. */
public record Commit(
    long version,
    String operation,
    String userMetadata,
    List<DataFile> added,
    List<DataFile> removed,
    Optional<TableMetadata> metadata) {

  /** Any writer can claim {@code dataChange = false}, so only these are believed. */
  private static final Set<String> REARRANGING =
      Set.of("OPTIMIZE", "REORG", "COMPUTE STATS", "ROW TRACKING BACKFILL");

  static Commit of(long version, List<JsonNode> actions) {
    JsonNode info = of("commitInfo", actions).findFirst().orElseGet(Json::object);
    String operation = info.path("operation").asText("");
    Predicate<JsonNode> changes =
        file -> !REARRANGING.contains(operation) || file.path("dataChange").asBoolean(true);
    return new Commit(
        version,
        operation,
        info.path("userMetadata").asText(""),
        of("add", actions).filter(changes).map(DataFile::of).toList(),
        of("remove", actions).filter(changes).map(DataFile::of).toList(),
        of("metaData", actions).findFirst().map(TableMetadata::of));
  }

  private static Stream<JsonNode> of(String kind, List<JsonNode> actions) {
    return actions.stream().map(action -> action.path(kind)).filter(JsonNode::isObject);
  }

  public boolean changesRows() {
    return !added.isEmpty() || !removed.isEmpty();
  }
}
