package dev.cairn;

import dev.cairn.table.delta.LocalLogStore;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The local LogStore, with a way to step in at each Delta commit. */
public final class FailingLogStore extends LocalLogStore {
  private static final String ANYWHERE = "";

  /** Hooks by the folder whose tables they are for. */
  private static final Map<String, Consumer<String>> BEFORE = new ConcurrentHashMap<>();

  private static final Map<String, Consumer<String>> AFTER = new ConcurrentHashMap<>();

  public FailingLogStore(Configuration hadoop) {
    super(hadoop);
  }

  /** Runs {@code action}, and calls {@code hook} with the table's name before each commit lands. */
  public static <T> T with(Consumer<String> hook, Supplier<T> action) {
    return with(ANYWHERE, hook, action);
  }

  /** Does so only for the tables below a folder. */
  public static <T> T with(String folder, Consumer<String> hook, Supplier<T> action) {
    return hooked(BEFORE, folder, hook, action);
  }

  /**
   * Runs {@code action}, and calls {@code hook} with the table's name once each commit has landed.
   * A hook that throws is a store that took the commit, and whose answer was lost.
   */
  public static <T> T after(Consumer<String> hook, Supplier<T> action) {
    return after(ANYWHERE, hook, action);
  }

  /** Does so only for the tables below a folder. */
  public static <T> T after(String folder, Consumer<String> hook, Supplier<T> action) {
    return hooked(AFTER, folder, hook, action);
  }

  private static <T> T hooked(
      Map<String, Consumer<String>> hooks,
      String folder,
      Consumer<String> hook,
      Supplier<T> action) {
    hooks.put(folder, hook);
    try {
      return action.get();
    } finally {
      hooks.remove(folder);
    }
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    call(BEFORE, path);
    super.write(path, lines, overwrite, hadoop);
    call(AFTER, path);
  }

  private static void call(Map<String, Consumer<String>> hooks, Path written) {
    hooks.forEach(
        (folder, hook) -> {
          if (written.getName().endsWith(".json") && written.toUri().getPath().startsWith(folder)) {
            hook.accept(written.getParent().getParent().getName());
          }
        });
  }
}
