package dev.cairn.publish;

import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.store.Owner;
import dev.cairn.text.Hashes;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a table in the fast cache mirrors, and its columns. It commits with the rows. */
record CacheMetadata(MirrorVersion stamp, List<CacheColumn> columns) {
  static CacheMetadata of(Owner owner, Publication.Table table) {
    List<CacheColumn> columns = CacheColumn.of(table);
    return new CacheMetadata(
        MirrorVersion.of(owner, table.stored(), Hashes.of(Json.write(columns))), columns);
  }

  /** Returns nothing for a text that Cairn did not write. */
  static Optional<CacheMetadata> parse(@Nullable String text) {
    try {
      return Optional.ofNullable(text)
          .filter(json -> json.startsWith("{\"stamp\":{\"cairn\":"))
          .map(json -> ChecksummedJson.read("The label", json, CacheMetadata.class));
    } catch (DamagedFile e) {
      return Optional.empty();
    }
  }

  /** Returns the label of the same table once someone else has changed its rows. */
  CacheMetadata ofNoVersion() {
    return new CacheMetadata(
        new MirrorVersion(
            stamp.cairn(),
            stamp.owner(),
            stamp.environment(),
            stamp.table(),
            "",
            "",
            stamp.shape()),
        columns);
  }

  Optional<CacheColumn> column(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }
}
