package dev.cairn.source;

import dev.cairn.model.Origin;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Lazy;
import dev.cairn.table.TableMetadata;
import dev.cairn.text.CasedNames;
import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;

/**
 * Appends to a source's version a hash of the case-sensitive names ({@link CasedNames}) that read
 * it, so that an edit of their case counts as a change. Only the source's types tell a map's key
 * from a field, so the hash of a definition cannot have them.
 */
final class LetterCase {
  private static final String START = OpenSource.REMARK + "case";
  private static final String MAP_TYPE = "\"keyType\"";

  private LetterCase() {}

  /**
   * Returns that ending, which for nearly all SQL is empty.
   *
   * @param view the SQL of the view whose input this is, or empty for a materialization
   */
  static String of(Sources sources, TrackedInput tracked, String view) {
    Lazy<Set<String>> maps = new Lazy<>(() -> mapsIn(sources.open(tracked.source())));
    String query = tracked.source().origin() instanceof Origin.Query own ? own.sql() : "";
    List<String> cased =
        Stream.concat(SchemaChanges.exprs(tracked), Stream.of(query, view))
            .map(sql -> spelling(sql, CasedNames.in(sql, maps)))
            .filter(spelling -> !spelling.isEmpty())
            .distinct()
            .toList();
    return cased.isEmpty() ? "" : START + Hashes.ofUnordered(cased.stream());
  }

  /** Names go with their SQL, or other SQL that has the same ones would hide an edit. */
  private static String spelling(String sql, List<String> names) {
    return names.isEmpty() ? "" : Hashes.of(SqlTokens.canonical(sql), Hashes.of(names));
  }

  private static Set<String> mapsIn(OpenSource source) {
    return source.parts().stream()
        .flatMap(LetterCase::mapsIn)
        .map(name -> name.toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  /** Only a versioned table's types are known without Spark. */
  private static Stream<String> mapsIn(PinnedInput part) {
    return part instanceof PinnedTable table
        ? table.metadata().columns().stream()
            .filter(column -> column.type().contains(MAP_TYPE))
            .map(TableMetadata.Column::name)
        : Arrays.stream(part.rows().schema().fields())
            .filter(field -> field.dataType().json().contains(MAP_TYPE))
            .map(StructField::name);
  }

  /** Returns the ending that a version has. */
  static String in(String version) {
    return version.contains(START) ? version.substring(version.indexOf(START)) : "";
  }
}
