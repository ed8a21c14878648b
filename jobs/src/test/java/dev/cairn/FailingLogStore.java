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

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    if (path.getName().endsWith(".json")) {
      beforeCommit.accept(path.getParent().getParent().getName());
    }
    super.write(path, lines, overwrite, hadoop);
  }
}
