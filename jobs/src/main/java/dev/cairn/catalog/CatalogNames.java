package dev.cairn.catalog;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The names of tables that a command knows of. A warehouse folder has no catalogs, so a three-part
 * name can stand for {@code schema/table} only while no other catalog has a table of that name too.
 */
public final class CatalogNames {
  private final Map<List<String>, Set<String>> catalogs = new HashMap<>();
  private List<TableName> fromDbt = List.of();
  private Supplier<List<TableName>> pending = List::of;

  /** Takes those of the definitions, which are asked for only when one is used. */
  public synchronized void expect(Supplier<List<TableName>> names) {
    catalogs.clear();
    pending = names;
  }

  /** Takes the tables that dbt builds. */
  public synchronized void expectFromDbt(List<TableName> names) {
    fromDbt = List.copyOf(names);
  }

  public synchronized boolean isFromDbt(TableName name) {
    return fromDbt.contains(name);
  }

  /** Refuses a name whose folder another catalog's name leads to as well. */
  synchronized void requireOwnFolder(TableName name) {
    if (name.parts().size() < 3) {
      return;
    }
    pending.get().forEach(this::add);
    pending = List::of;
    Set<String> rivals = add(name);
    if (rivals.size() > 1) {
      String table = String.join(".", name.parts().subList(1, 3));
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          ("%s are different tables, but a warehouse folder has no catalogs and would take each for %s. Give them"
                  + " different schemas, name each by its format and path, as in FORMAT.`/path`, or use Spark's catalog.")
              .formatted(
                  String.join(
                      " and ", rivals.stream().map(catalog -> catalog + "." + table).toList()),
                  table));
    }
  }

  private Set<String> add(TableName name) {
    List<String> parts = name.parts().stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
    Set<String> known = catalogs.computeIfAbsent(parts.subList(1, 3), unused -> new TreeSet<>());
    known.add(parts.get(0));
    return known;
  }
}
