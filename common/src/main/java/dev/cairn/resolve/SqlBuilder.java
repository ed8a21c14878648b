package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.SqlTokens;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Builds one SQL statement: its common table expressions, called steps, and the names of their
 * columns.
 */
final class SqlBuilder {
  private final SourceRelations relations;
  private final Optional<SharedRows> shared;
  private final Map<String, String> steps = new LinkedHashMap<>();
  private final Map<RowValue, String> columns = new HashMap<>();
  private final Set<String> taken = new HashSet<>();
  private final Map<String, Integer> uses = new HashMap<>();

  /** Starts a statement whose steps use {@code groups} as column names. */
  SqlBuilder(SourceRelations relations, Collection<String> groups) {
    this(relations, groups, Optional.empty());
  }

  SqlBuilder(SourceRelations relations, Collection<String> groups, Optional<SharedRows> shared) {
    this.relations = relations;
    this.shared = shared;
    taken.addAll(groups);
  }

  SourceRelations relations() {
    return relations;
  }

  /** Returns whether the SQL is for a run, and may leave the plain path for a quicker one. */
  boolean tuned() {
    return shared.isPresent();
  }

  /** Adds a step, unless the same one is there, and returns its name. */
  String step(String label, String sql) {
    return steps.computeIfAbsent(sql, unused -> quote(label + "_" + (steps.size() + 1)));
  }

  /** Adds the steps for the rows that a measure aggregates, and returns the last. */
  String rowsOfMeasure(InputRows rows, List<RowValue> wanted, TimeScope scope) {
    return shared
        .flatMap(known -> known.select(rows, wanted, scope, this))
        .orElseGet(() -> rows.select(wanted, scope, this));
  }

  /** Returns the name that a value has in every step. */
  String column(RowValue value) {
    return columns.computeIfAbsent(value, unused -> newColumn(value.label()));
  }

  List<String> columns(Collection<? extends RowValue> values) {
    return values.stream().map(this::column).distinct().toList();
  }

  /** Returns a quoted name that no other column has. */
  String newColumn(String label) {
    String name = label;
    while (!taken.add(name)) {
      name = label + "_" + (uses.merge(label, 1, Integer::sum) + 1);
    }
    return quote(name);
  }

  List<String> conditions(Collection<SqlTemplate<RowValue>> filters) {
    return filters.stream().map(filter -> filter.render(this::column)).distinct().toList();
  }

  /** Returns the statement, which ends in {@code query}. */
  String finish(String query) {
    return steps.entrySet().stream()
            .map(step -> step.getValue() + " AS (\n" + indent(step.getKey()) + "\n)")
            .collect(joining(",\n", "WITH ", "\n"))
        + query;
  }

  static String select(Collection<String> columns, String from) {
    return select("SELECT", columns, from);
  }

  static String selectDistinct(Collection<String> columns, String from) {
    return select("SELECT DISTINCT", columns, from);
  }

  static String where(Collection<String> conditions) {
    String all = String.join("\n  AND ", conditions);
    // Spark reads "FROM t WHERE (flag)" as a table with the alias WHERE and one column.
    boolean loneName =
        all.startsWith("(")
            && SqlTokens.of(all).stream()
                    .filter(token -> token.kind() != SqlTokens.Kind.BLANK)
                    .count()
                == 3;
    return conditions.isEmpty() ? "" : "\nWHERE " + all + (loneName ? " IS TRUE" : "");
  }

  static String groupBy(Collection<String> columns) {
    return columns.isEmpty() ? "" : "\nGROUP BY " + String.join(", ", columns);
  }

  static String as(String sql, String column) {
    return sql.equals(column) ? sql : sql + " AS " + column;
  }

  private static String select(String keyword, Collection<String> columns, String from) {
    return keyword
        + "\n  "
        + (columns.isEmpty() ? "1" : String.join(",\n  ", columns))
        + "\nFROM "
        + from;
  }

  /** Indents every line, but not inside a user's string. */
  private static String indent(String sql) {
    return SqlTokens.of(sql).stream()
        .map(
            token ->
                token.kind() == SqlTokens.Kind.BLANK
                    ? token.text().replace("\n", "\n  ")
                    : token.text())
        .collect(joining("", "  ", ""));
  }
}
