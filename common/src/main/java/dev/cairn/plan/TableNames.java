package dev.cairn.plan;

import dev.cairn.model.TableName;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.text.Hashes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Names the tables that go with a wide table. They all start with its name and two underscores. */
public final class TableNames {
  /** Hive allows 128 characters, and a staging table's name is longer than its table's. */
  private static final int MAX_LENGTH = 118;

  private static final int HASH_LENGTH = 8;
  private static final String STAGING = "__staging";

  private TableNames() {}

  public static TableName states(TableName wide) {
    return wide.sibling(wide.table() + "__states");
  }

  public static TableName changes(TableName wide) {
    return wide.sibling(wide.table() + "__changes");
  }

  /** Returns the name that a table has once its wide table has another. */
  public static TableName moved(TableName table, TableName wide, TableName newWide) {
    return newWide.sibling(newWide.table() + table.table().substring(wide.table().length()));
  }

  public static TableName staging(TableName table) {
    return table.sibling(table.table() + STAGING);
  }

  /**
   * A view's is longer, since users give views such names as {@code orders__staging} themselves.
   */
  public static TableName viewStaging(TableName view) {
    return view.sibling(view.table() + "__cairn" + STAGING);
  }

  public static boolean isStaging(TableName table) {
    return table.table().endsWith(STAGING);
  }

  public static boolean mayBelongTo(TableName wide, TableName other) {
    String name = other.table().toLowerCase(Locale.ROOT);
    return name.startsWith(wide.table().toLowerCase(Locale.ROOT) + "__")
        || name.equalsIgnoreCase(wide.table());
  }

  /** Returns the name of the wide table, and then those of its rollups. */
  static List<TableName> all(TableName wide, ResolvedMaterialization definition) {
    return Stream.concat(
            Stream.of(wide),
            rollups(wide, definition.rollups().stream().map(ResolvedQuery::dimensions).toList())
                .stream())
        .toList();
  }

  /** Returns a name for each rollup, given its dimensions. */
  static List<TableName> rollups(TableName wide, List<List<String>> dimensions) {
    String prefix = wide.table() + "__by_";
    List<String> plain =
        dimensions.stream()
            .map(names -> prefix + (names.isEmpty() ? "nothing" : String.join("_", names)))
            .toList();
    List<TableName> tables = new ArrayList<>();
    for (int i = 0; i < plain.size(); i++) {
      String name = plain.get(i);
      if (name.length() > MAX_LENGTH
          || Collections.frequency(plain, name) > 1
          || name.endsWith(STAGING)) {
        int kept = Math.max(prefix.length(), Math.min(name.length(), MAX_LENGTH - HASH_LENGTH - 1));
        name =
            name.substring(0, kept)
                + "_"
                + Hashes.ofUnordered(dimensions.get(i).stream()).substring(0, HASH_LENGTH);
      }
      tables.add(wide.sibling(name));
    }
    return tables;
  }
}
