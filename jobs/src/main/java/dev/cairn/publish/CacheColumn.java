package dev.cairn.publish;

import dev.cairn.table.TableMetadata;
import dev.cairn.text.Hashes;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A column of a table in the fast cache.
 *
 * @param name its name in the mirrored table
 * @param type its type as Spark writes it in JSON, or {@code "char"} for padded text
 */
record CacheColumn(String name, String type, boolean indexed) {
  /** PostgreSQL cuts longer names off without an error. */
  private static final int MAX_BYTES = 63;

  private static final int HASH_LENGTH = 8;

  /** The columns that the databases give every table. */
  private static final Set<String> RESERVED =
      Set.of("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "_ROWID_");

  static List<CacheColumn> of(Publication.Table table) {
    Set<String> padded =
        table.stored().metadata().columns().stream()
            .filter(column -> column.textRules().startsWith("char("))
            .map(TableMetadata.Column::name)
            .collect(Collectors.toSet());
    return table.columns().stream()
        .map(
            column ->
                new CacheColumn(
                    column.name(),
                    padded.contains(column.name()) ? "\"char\"" : column.type(),
                    CacheType.of(column.type()).indexable()
                        && Stream.concat(table.time().stream(), table.dimensions().stream())
                            .anyMatch(column.name()::equalsIgnoreCase)))
        .toList();
  }

  /** Quotes a name. One that the database would not take as it is ends in a hash. */
  static String identifier(String name) {
    String fitted = name;
    if (bytes(name) > MAX_BYTES || RESERVED.contains(name)) {
      while (bytes(fitted) > MAX_BYTES - HASH_LENGTH - 1) {
        fitted = fitted.substring(0, fitted.offsetByCodePoints(fitted.length(), -1));
      }
      fitted += "_" + Hashes.of(name).substring(0, HASH_LENGTH);
    }
    return '"' + fitted.replace("\"", "\"\"") + '"';
  }

  private static int bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length;
  }

  /** Returns the column for a database without CHAR, where the padding is part of the text. */
  CacheColumn withoutChar() {
    return kind() == CacheType.CHAR ? new CacheColumn(name, "\"string\"", indexed) : this;
  }

  CacheType kind() {
    return CacheType.of(type);
  }

  String sql() {
    return identifier(name);
  }

  String definition() {
    return sql() + " " + kind().sql(type);
  }
}
