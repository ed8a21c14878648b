package dev.cairn.loader;

import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.PathMatcher;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.fs.Path;

/**
 * The files of {@code spark-submit --files}. Only some cluster managers copy them to the driver's
 * working folder, and only in cluster mode.
 */
public final class ShippedFiles {
  private static final List<String> PROPERTIES = List.of("spark.files", "spark.yarn.dist.files");

  private ShippedFiles() {}

  /** Returns the URIs of the files whose name, or alias after {@code #}, matches a glob. */
  public static List<String> matching(String glob) {
    List<URI> shipped =
        PROPERTIES.stream()
            .flatMap(key -> Arrays.stream(System.getProperty(key, "").split(",", -1)))
            .filter(file -> !file.isBlank())
            .map(URI::create)
            .toList();
    if (shipped.isEmpty()) {
      return List.of();
    }
    PathMatcher matcher;
    try {
      matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
    } catch (PatternSyntaxException e) {
      return List.of();
    }
    return shipped.stream()
        .filter(uri -> matcher.matches(name(uri)))
        .map(ShippedFiles::location)
        .distinct()
        .toList();
  }

  private static java.nio.file.Path name(URI uri) {
    return Paths.get(Objects.requireNonNullElse(uri.getFragment(), new Path(uri).getName()));
  }

  private static String location(URI uri) {
    if (Files.exists(name(uri))) {
      return name(uri).toAbsolutePath().toString();
    }
    // A local: file is on every machine already.
    return "local".equals(uri.getScheme())
        ? uri.getPath()
        : new Path(uri.getScheme(), uri.getAuthority(), uri.getPath()).toString();
  }
}
