package dev.cairn;

import dev.cairn.lake.LocalLogStore;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The local LogStore, with a way to step in at each Delta commit. */
public final class FailingLogStore extends LocalLogStore {
  private static volatile Consumer<String> beforeCommit = table -> {};
  private static volatile Consumer<String> afterCommit = table -> {};

  public FailingLogStore(Configuration hadoop) {
    super(hadoop);
  }

  /** Runs {@code action}, and calls {@code hook} with the table's name before each commit lands. */
  public static <T> T with(Consumer<String> hook, Supplier<T> action) {
    beforeCommit = hook;
    try {
      return action.get();
    } finally {
      beforeCommit = table -> {};
    }
  }

  /**
   * Runs {@code action}, and calls {@code hook} with the table's name once each commit has landed.
   * A hook that throws is a store that took the commit, and whose answer was lost.
   */
  public static <T> T after(Consumer<String> hook, Supplier<T> action) {
    afterCommit = hook;
    try {
      return action.get();
    } finally {
      afterCommit = table -> {};
    }
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    boolean commit = path.getName().endsWith(".json");
    String table = path.getParent().getParent().getName();
    if (commit) {
      beforeCommit.accept(table);
    }
    super.write(path, lines, overwrite, hadoop);
    if (commit) {
      afterCommit.accept(table);
    }
  }
}
