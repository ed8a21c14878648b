package dev.cairn.publish;

import dev.cairn.catalog.Warehouse;
import dev.cairn.platform.storage.ChecksummedJson;
import dev.cairn.platform.storage.DamagedFile;
import dev.cairn.platform.storage.FileStamp;
import dev.cairn.platform.storage.ListedFile;
import dev.cairn.platform.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;

/**
 * The size and checksum of an embedded database, in a file beside it. H2 itself takes a cut file
 * for an earlier version, and does not check its values. The next version's checksum is written
 * before that takes the place of the last, so for a moment there are two.
 */
final class DatabaseChecksum {
  private static final String PREFIX = "seal-";

  private final Warehouse warehouse;
  private final Storage storage;
  private final Path file;

  DatabaseChecksum(Warehouse warehouse, java.nio.file.Path file) {
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.file = new Path(file.toUri());
  }

  static boolean isOne(String name) {
    return name.startsWith(PREFIX);
  }

  /** Writes the checksum of the file's next version, and returns where that is. */
  java.nio.file.Path admit(java.nio.file.Path draft) {
    Path checksum = new Path(file.getParent(), PREFIX + UUID.randomUUID() + ".json");
    ListedFile written = storage.list(new Path(draft.toUri())).get(0);
    storage.replace(checksum, ChecksummedJson.write(FileStamp.of(storage, written)));
    return draft.resolveSibling(checksum.getName());
  }

  /** Returns whether the file is there and whole. One that has never had a checksum passes. */
  boolean holds(UnaryOperator<FileStamp> rigour) {
    // The first look may fall into a refresh.
    Optional<DamagedFile> damage = damage(rigour).flatMap(first -> damage(rigour));
    damage.ifPresent(warehouse.damage()::add);
    return damage.isEmpty() && storage.exists(file);
  }

  private Optional<DamagedFile> damage(UnaryOperator<FileStamp> rigour) {
    List<ListedFile> files = storage.list(file.getParent());
    Optional<ListedFile> database =
        files.stream().filter(found -> found.name().equals(file.getName())).findFirst();
    Optional<DamagedFile> damage = Optional.empty();
    for (ListedFile checksum : files.stream().filter(found -> isOne(found.name())).toList()) {
      try {
        FileStamp stamp =
            ChecksummedJson.read(
                checksum.path(), storage.read(checksum.path()).orElse(""), FileStamp.class);
        damage =
            rigour
                .apply(stamp)
                .problem(storage, database)
                .map(problem -> new DamagedFile(file, problem));
      } catch (DamagedFile e) {
        damage = Optional.of(e);
      }
      if (damage.isEmpty()) {
        break;
      }
    }
    return damage;
  }
}
