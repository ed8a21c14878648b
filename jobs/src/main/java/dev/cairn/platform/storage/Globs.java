package dev.cairn.platform.storage;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * Spark's readers take every path for a glob. Their option to turn that off reads all the files
 * once more for each name that looks like one, so names are escaped instead.
 */
public final class Globs {
  private static final Pattern SPECIAL = Pattern.compile("[\\\\\\[\\]{}*?]");

  private Globs() {}

  /** Returns globs that match just these paths. */
  public static String[] exactly(Stream<Path> paths) {
    return paths
        .map(path -> SPECIAL.matcher(path.toString()).replaceAll("\\\\$0"))
        .toArray(String[]::new);
  }

  public static boolean looksLikeOne(Path path) {
    return SPECIAL.matcher(path.toString()).find();
  }
}
