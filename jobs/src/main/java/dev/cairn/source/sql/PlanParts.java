package dev.cairn.source.sql;

import dev.cairn.catalyst.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkSqlParser;

/** Finds the parts of a query in Spark's parsed plan. */
final class PlanParts {
  private final String sql;
  private final TreeNode<?> plan;
  private final List<ParsedSql.Mention> tables = new ArrayList<>();

  private PlanParts(String sql) {
    this.sql = sql;
    this.plan = new SparkSqlParser().parseQuery(sql);
    findTables(plan, "", Set.of());
  }

  static SqlParts of(String sql) {
    PlanParts found = new PlanParts(sql);
    return new SqlParts(
        found.tables,
        found.columns(),
        found.calls("UnresolvedFunction|UnresolvedGenerator"),
        found.calls("UnresolvedTableValuedFunction"),
        found.aliased());
  }

  private Stream<TreeNode<?>> nodes(String kinds) {
    Set<String> wanted = Set.of(kinds.split("\\|", -1));
    return Trees.all(plan).filter(node -> wanted.contains(node.nodeName()));
  }

  private List<SqlParts.Named> columns() {
    return nodes("UnresolvedAttribute")
        .filter(column -> nameOf(column).size() > 2)
        .map(column -> new SqlParts.Named(nameOf(column), start(column), end(column)))
        .toList();
  }

  private Set<String> calls(String kinds) {
    return nodes(kinds)
        .map(call -> String.join(".", nameOf(call)).toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private List<SqlParts.Named> aliased() {
    boolean positional =
        nodes("Union|Except|Intersect|UnresolvedSubqueryColumnAliases").findAny().isPresent()
            || Trees.all(plan)
                .anyMatch(
                    node ->
                        node instanceof Expression
                            && Trees.children(node).stream()
                                .anyMatch(part -> part.nodeName().equals("UnresolvedStar"))
                            && !textOf(node).matches("(?is)count\\s*\\(\\s*\\*\\s*\\).*"));
    List<SqlParts.Named> aliased = new ArrayList<>();
    for (TreeNode<?> alias : positional ? List.<TreeNode<?>>of() : nodes("Alias").toList()) {
      TreeNode<?> value = (TreeNode<?>) Trees.argument(alias, 0);
      if (value.origin().startIndex().isDefined()) {
        aliased.add(
            new SqlParts.Named(
                List.of(Trees.argument(alias, 1).toString()), start(value), end(value)));
      }
    }
    return aliased;
  }

  private void findTables(TreeNode<?> node, String parent, Set<String> ctes) {
    List<TreeNode<?>> children = Trees.children(node);
    if (node.nodeName().equals("UnresolvedRelation")) {
      List<String> parts = nameOf(node);
      if (parts.size() > 1 || !ctes.contains(parts.get(0).toLowerCase(Locale.ROOT))) {
        tables.add(
            new ParsedSql.Mention(
                SqlParts.tableNamed(parts),
                start(node),
                end(node),
                Set.of("SubqueryAlias", "UnresolvedSubqueryColumnAliases", "Sample")
                    .contains(parent),
                parent.equals("RelationTimeTravel")));
      }
    } else if (node.nodeName().equals("UnresolvedWith")) {
      // The body comes first. Each definition sees only those before it.
      Set<String> visible = new HashSet<>(ctes);
      for (TreeNode<?> definition : children.subList(1, children.size())) {
        findTables(definition, "", Set.copyOf(visible));
        visible.add(((SubqueryAlias) definition).alias().toLowerCase(Locale.ROOT));
      }
      findTables(children.get(0), "", visible);
    } else {
      children.forEach(child -> findTables(child, node.nodeName(), ctes));
    }
  }

  private String textOf(TreeNode<?> node) {
    return node.origin().startIndex().isEmpty()
        ? ""
        : sql.substring(
            sql.offsetByCodePoints(0, start(node)), sql.offsetByCodePoints(0, end(node)));
  }

  private static List<String> nameOf(TreeNode<?> node) {
    Object name = Trees.argument(node, 0);
    return name instanceof FunctionIdentifier function
        ? List.of(function.unquotedString())
        : Trees.strings(name);
  }

  private static int start(TreeNode<?> node) {
    return (Integer) node.origin().startIndex().get();
  }

  private static int end(TreeNode<?> node) {
    return (Integer) node.origin().stopIndex().get() + 1;
  }
}
