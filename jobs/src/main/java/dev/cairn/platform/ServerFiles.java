package dev.cairn.platform;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Reads small files through Spark, for a thin client, which has neither the drivers nor the
 * credentials.
 */
public final class ServerFiles {
  /** A glob has no sign for any depth, so each is spelled out. */
  private static final int SEARCHED_DEPTH = 12;

  private ServerFiles() {}

  /**
   * Returns the files at or under a path whose names match a pattern, by their full paths. Spark
   * shows none that is empty, or whose name starts with an underscore or a dot.
   */
  public static NavigableMap<String, byte[]> read(Session session, String path, String pattern) {
    List<Row> rows =
        Failures.during(
            path + " cannot be read",
            () ->
                session
                    .spark()
                    .read()
                    .format("binaryFile")
                    .option("recursiveFileLookup", true)
                    .load(path)
                    .where(functions.col("path").rlike(pattern))
                    .select("path", "content")
                    .collectAsList());
    NavigableMap<String, byte[]> files = new TreeMap<>();
    rows.forEach(row -> files.put(row.getString(0), row.getAs(1)));
    return files;
  }

  /** Like {@link #read}, for what is in the folders whose names start with an underscore. */
  public static NavigableMap<String, byte[]> readHiddenFolders(
      Session session, String folder, String pattern) {
    String glob = atAnyDepth(folder, "_*/[^._]*");
    return matches(session, glob) ? read(session, glob, pattern) : new TreeMap<>();
  }

  /**
   * Returns whether a folder has files with an underscore in front and such an ending. Spark never
   * reads those, but it does tell a glob that matches them from one that matches nothing.
   */
  public static boolean hidesFiles(Session session, String folder, String endings) {
    return matches(session, atAnyDepth(folder, "_*." + endings));
  }

  private static String atAnyDepth(String folder, String name) {
    return IntStream.range(0, SEARCHED_DEPTH)
        .mapToObj(depth -> "[^.]*/".repeat(depth) + name)
        .collect(joining(",", folder + "/{", "}"));
  }

  private static boolean matches(Session session, String glob) {
    try {
      return session
              .spark()
              .read()
              .format("binaryFile")
              .option("recursiveFileLookup", true)
              .load(glob)
              .columns()
              .length
          > 0;
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      if (Failures.hasErrorClass(e, "PATH_NOT_FOUND")) {
        return false;
      }
      throw e;
    }
  }
}
