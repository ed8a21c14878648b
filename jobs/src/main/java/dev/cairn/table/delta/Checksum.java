package dev.cairn.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.Json;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * What a version's {@code .crc} file says of the whole table. Writers need not make one.
 *
 * @param txnId the id of the commit that it was written for, or empty
 * @param deletedRows the rows in all deletion vectors, if it gives them
 * @param keys those of all files, which it gives for a small table
 */
record Checksum(
    String txnId,
    TableMetadata metadata,
    Protocol protocol,
    long files,
    long bytes,
    OptionalLong deletedRows,
    Optional<Set<String>> keys) {
  /** Returns nothing for a file that is not whole, since the commits tell the same. */
  static Optional<Checksum> parse(String text) {
    try {
      JsonNode json = Json.read(text, JsonNode.class);
      JsonNode deleted = json.path("numDeletedRecordsOpt");
      return Optional.of(
          new Checksum(
              json.path("txnId").asText(""),
              MetadataActions.read(json.path("metadata")),
              Protocol.of(json.path("protocol")),
              json.required("numFiles").asLong(),
              json.required("tableSizeBytes").asLong(),
              deleted.isNumber() ? OptionalLong.of(deleted.asLong()) : OptionalLong.empty(),
              Optional.of(json.path("allFiles"))
                  .filter(JsonNode::isArray)
                  .map(
                      all ->
                          keysOf(
                              StreamSupport.stream(all.spliterator(), false)
                                  .map(FileActions::read)))));
    } catch (UncheckedIOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  static Checksum of(TableMetadata metadata, Protocol protocol, Collection<DataFile> files) {
    return new Checksum(
        "",
        metadata,
        protocol,
        files.size(),
        files.stream().mapToLong(DataFile::size).sum(),
        OptionalLong.of(files.stream().mapToLong(FileActions::deletedRows).sum()),
        Optional.of(keysOf(files.stream())));
  }

  private static Set<String> keysOf(Stream<DataFile> files) {
    return files.map(FileActions::key).collect(Collectors.toSet());
  }

  /** Returns the checksum after a commit that adds only new files, and removes only live ones. */
  Checksum after(Actions commit) {
    long count = files;
    long size = bytes;
    long deleted = deletedRows.orElse(0);
    Set<String> live = new HashSet<>(keys.orElse(Set.of()));
    for (Actions.FileAction action : commit.files()) {
      int sign = action.adds() ? 1 : -1;
      count += sign;
      size += sign * action.file().size();
      deleted += sign * FileActions.deletedRows(action.file());
      if (action.adds()) {
        live.add(FileActions.key(action.file()));
      } else {
        live.remove(FileActions.key(action.file()));
      }
    }
    return new Checksum(
        "",
        commit.metadata().orElse(metadata),
        commit.protocol().orElse(protocol),
        count,
        size,
        OptionalLong.of(deleted),
        keys.isPresent() ? Optional.of(live) : Optional.empty());
  }

  /** Returns whether all that this file says holds for a checksum that was worked out. */
  boolean confirms(Checksum found) {
    return metadata.equals(found.metadata)
        && protocol.equals(found.protocol)
        && files == found.files
        && bytes == found.bytes
        && (deletedRows.isEmpty() || deletedRows.equals(found.deletedRows))
        && (keys.isEmpty() || keys.equals(found.keys));
  }
}
