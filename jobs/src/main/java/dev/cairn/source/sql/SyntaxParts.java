package dev.cairn.source.sql;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Lazy;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.parser.DataTypeParser$;

/**
 * Finds the parts of a query in the syntax tree of Spark's grammar, which is all of the parser that
 * the thin client of Spark Connect has. A vendor's client may hold ANTLR under another name, so the
 * tree is read by reflection.
 */
final class SyntaxParts {
  private static final Set<String> READERS =
      Set.of("TableName", "Table", "FunctionTableSubqueryArgument");

  /** A grammar with other names for its rules would hide tables, and so their changes. */
  private static final Lazy<Boolean> KNOWN =
      new Lazy<>(
          () -> {
            SqlParts parts =
                find("WITH c AS (TABLE a.b) SELECT f(1) FROM c, g(1), d VERSION AS OF 1");
            return parts.tables().stream()
                    .map(table -> table.name() + " " + table.timeTravel())
                    .toList()
                    .equals(List.of("a.b false", "d true"))
                && parts.calls().equals(Set.of("f"))
                && parts.tableCalls().equals(Set.of("g"));
          });

  private final SqlParts found =
      new SqlParts(
          new ArrayList<>(), new ArrayList<>(), new HashSet<>(), new HashSet<>(), List.of());

  /** One rule of the grammar, as it matched. */
  private record Rule(Object context) {
    String kind() {
      return context.getClass().getSimpleName().replace("Context", "");
    }

    /** Names come without their quotes. */
    String text() {
      return (String) call(context, "getText");
    }

    List<Rule> children() {
      return field("children").stream()
          .flatMap(all -> ((List<?>) all).stream())
          .filter(child -> child.getClass().getName().endsWith("Context"))
          .map(Rule::new)
          .toList();
    }

    Optional<Rule> child(String kind) {
      return children().stream().filter(child -> child.kind().equals(kind)).findFirst();
    }

    int start() {
      return (Integer) call(field("start").orElseThrow(), "getStartIndex");
    }

    int end() {
      return (Integer) call(field("stop").orElseThrow(), "getStopIndex") + 1;
    }

    private Optional<Object> field(String name) {
      try {
        return Optional.ofNullable(context.getClass().getField(name).get(context));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private SyntaxParts() {}

  static SqlParts of(String sql) {
    if (!KNOWN.get()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "Cairn does not know the SQL grammar of this Spark Connect client, so it cannot tell which tables a query reads. Run it on a full Spark.");
    }
    return find(sql);
  }

  private static SqlParts find(String sql) {
    SyntaxParts parts = new SyntaxParts();
    parts.visit(
        new Rule(DataTypeParser$.MODULE$.parse(sql, parser -> call(parser, "query"))), Set.of());
    return parts.found;
  }

  private void visit(Rule rule, Set<String> ctes) {
    String kind = rule.kind();
    if (READERS.contains(kind)) {
      addTable(rule, ctes);
    } else if (kind.equals("FunctionCall")) {
      found.calls().add(lower(rule.child("FunctionName").orElseThrow()));
    } else if (kind.equals("LateralView")) {
      found.calls().add(lower(rule.child("QualifiedName").orElseThrow()));
    } else if (kind.equals("FunctionTable")) {
      found.tableCalls().add(lower(rule.child("FunctionName").orElseThrow()));
    } else if (kind.equals("Dereference") && !column(rule).isEmpty()) {
      if (column(rule).size() > 2) {
        found.columns().add(new SqlParts.Named(column(rule), rule.start(), rule.end()));
      }
      return;
    }
    Set<String> visible = ctes;
    for (Rule child : rule.children()) {
      if (child.kind().equals("Ctes")) {
        visible = visitDefinitions(child, ctes);
      } else {
        visit(child, visible);
      }
    }
  }

  /** Each definition sees only those before it. Returns the names that the body sees. */
  private Set<String> visitDefinitions(Rule with, Set<String> outer) {
    Set<String> visible = new HashSet<>(outer);
    for (Rule definition : with.children()) {
      visit(definition, Set.copyOf(visible));
      visible.add(lower(definition.children().get(0)));
    }
    return visible;
  }

  private void addTable(Rule reader, Set<String> ctes) {
    reader
        .child("IdentifierReference")
        .flatMap(reference -> reference.child("MultipartIdentifier"))
        .ifPresent(
            name -> {
              List<String> parts = name.children().stream().map(Rule::text).toList();
              if (parts.size() > 1 || !ctes.contains(parts.get(0).toLowerCase(Locale.ROOT))) {
                boolean aliased =
                    reader.child("Sample").isPresent()
                        || reader
                            .child("TableAlias")
                            .filter(alias -> !alias.text().isEmpty())
                            .isPresent();
                boolean travels = reader.child("TemporalClause").isPresent();
                found
                    .tables()
                    .add(
                        new ParsedSql.Mention(
                            SqlParts.tableNamed(parts),
                            name.start(),
                            name.end(),
                            aliased && !travels,
                            travels));
              }
            });
  }

  /** Returns the parts of a name such as {@code a.b.c}, and none for any other value. */
  private static List<String> column(Rule rule) {
    if (!rule.kind().equals("Dereference")) {
      return rule.kind().equals("ColumnReference") ? List.of(rule.text()) : List.of();
    }
    List<String> owner = column(rule.children().get(0));
    return owner.isEmpty()
        ? owner
        : Stream.concat(owner.stream(), Stream.of(rule.children().get(1).text())).toList();
  }

  private static String lower(Rule name) {
    return name.text().toLowerCase(Locale.ROOT);
  }

  private static Object call(Object target, String method) {
    try {
      return target.getClass().getMethod(method).invoke(target);
    } catch (InvocationTargetException e) {
      // The parser acts on its own exceptions.
      return ExceptionUtils.<Object>rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
