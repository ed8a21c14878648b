package dev.cairn.table;

import org.apache.hadoop.fs.Path;

/** The files of a table whose folder Cairn itself may list, read and write. */
public interface TableFiles extends FileListing {
  Path root();

  /** Returns the folder that holds the history. */
  Path historyFolder();

  /** Returns a hash that changes whenever a file of the history does. It reads none of them. */
  String historyHash();

  /** Refuses a history that is cut short or garbled, with a {@link DamagedLog} as the cause. */
  void requireWhole();
}
