package dev.cairn.source.file;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Source;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/** Refuses {@code key=value} folders from which Spark would lose rows or merge values. */
final class PartitionFolderCheck {
  private static final String NUMBER = "[-+]?\\d+(\\.\\d*)?([eE][-+]?\\d{1,3})?";

  private final Source source;
  private final Path base;

  /** {@code base} is where such folders start to be columns. */
  PartitionFolderCheck(Source source, Path base) {
    this.source = source;
    this.base = base;
  }

  /** Spark skips a file that lacks the others' folders, or fails on it. */
  void requireOneLayout(List<Path> files) {
    List<String> first = layout(files.get(0));
    for (Path file : files) {
      if (!layout(file).equals(first)) {
        throw refused(
            "%s and %s are not in the same key=value folders under one parent. Move one, narrow the path, or ignore the folders' names with options: {recursiveFileLookup: true}."
                .formatted(files.get(0).toUri().getPath(), file.toUri().getPath()));
      }
    }
  }

  /** Spark takes {@code k=007} and {@code k=7} for one value, if every value is a number. */
  void requireDistinctValues(List<Path> files) {
    Map<String, List<String>> values = new HashMap<>();
    files.stream()
        .map(Path::getParent)
        .distinct()
        .flatMap(folder -> named(folder).stream())
        .map(Path::getName)
        .distinct()
        .forEach(
            name ->
                values
                    .computeIfAbsent(key(name), unused -> new ArrayList<>())
                    .add(name.substring(name.indexOf('=') + 1)));
    values.forEach(this::requireDistinct);
  }

  private void requireDistinct(String key, List<String> values) {
    List<String> given =
        values.stream()
            .distinct()
            .filter(value -> !value.equals("__HIVE_DEFAULT_PARTITION__"))
            .toList();
    if (!given.stream().allMatch(value -> value.matches(NUMBER))) {
      return;
    }
    Map<BigDecimal, String> numbers = new HashMap<>();
    for (String value : given) {
      String other = numbers.put(new BigDecimal(value).stripTrailingZeros(), value);
      if (other != null) {
        throw refused(
            "The folders %1$s=%2$s and %1$s=%3$s would be read as one number. Rename one, or give %1$s its type in options: {schema}."
                .formatted(key, other, value));
      }
    }
  }

  /** Returns the keys of a file's folders, and the folder that holds those. */
  private List<String> layout(Path file) {
    List<Path> named = named(file.getParent());
    List<String> layout =
        new ArrayList<>(named.stream().map(folder -> key(folder.getName())).toList());
    if (!named.isEmpty()) {
      layout.add(named.get(named.size() - 1).getParent().toString());
    }
    return layout;
  }

  /** Returns the innermost run of such folders from this one upwards, which Spark goes by. */
  private List<Path> named(Path folder) {
    List<Path> named = new ArrayList<>();
    for (Path at = folder; at.depth() > base.depth(); at = at.getParent()) {
      if (at.getName().contains("=")) {
        named.add(at);
      } else if (!named.isEmpty()) {
        break;
      }
    }
    return named;
  }

  private static String key(String folder) {
    return folder.substring(0, folder.indexOf('=')).toLowerCase(Locale.ROOT);
  }

  private UserError refused(String cause) {
    return new UserError(
        ErrorCode.SOURCE_UNREADABLE,
        "%s: Source '%s' cannot be read: %s".formatted(source.position(), source.name(), cause));
  }
}
