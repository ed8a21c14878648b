package dev.cairn.table.delta;

import dev.cairn.platform.Session;
import dev.cairn.table.TableFiles;
import org.apache.hadoop.fs.Path;

/** The files of a Delta table whose folder is in reach. */
final class DeltaFiles extends DeltaListing implements TableFiles {
  private final FileLog log;

  DeltaFiles(Session session, FileLog log) {
    super(new FolderAccess(session, log));
    this.log = log;
  }

  @Override
  public Path root() {
    return log.table();
  }

  @Override
  public Path historyFolder() {
    return log.folder();
  }

  @Override
  public String historyHash() {
    return log.listingHash();
  }

  @Override
  public void requireWhole() {
    log.requireWhole();
  }
}
