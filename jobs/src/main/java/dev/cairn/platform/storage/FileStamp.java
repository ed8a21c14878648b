package dev.cairn.platform.storage;

import java.util.Optional;

/**
 * A file as it was written.
 *
 * @param modified milliseconds since 1970
 * @param crc of its bytes. It is empty unless the file is on the local disk, since HDFS and object
 *     stores check the bytes themselves
 */
public record FileStamp(long size, long modified, String crc) {
  public static FileStamp of(Storage storage, ListedFile file) {
    return new FileStamp(file.size(), file.modified(), storage.crc(file.path()));
  }

  /** Returns the stamp of a file of which only the size is known. */
  public static FileStamp ofSize(long size) {
    return new FileStamp(size, 0, "");
  }

  /** Returns the same stamp, for a check that does not go by the time of the file. */
  public FileStamp withoutTime() {
    return new FileStamp(size, 0, crc);
  }

  /** Returns what is wrong with the file now. It reads the file only if its time has changed. */
  public Optional<String> problem(Storage storage, Optional<ListedFile> now) {
    if (now.isEmpty()) {
      return Optional.of("is missing");
    }
    ListedFile file = now.get();
    if (file.size() != size) {
      return Optional.of("has %d bytes, and was written with %d".formatted(file.size(), size));
    }
    if (file.modified() == modified || crc.isEmpty()) {
      return Optional.empty();
    }
    String found = storage.crc(file.path());
    return found.isEmpty() || found.equals(crc)
        ? Optional.empty()
        : Optional.of("does not match its checksum");
  }
}
