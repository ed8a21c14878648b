package dev.cairn.server.engine;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Trees;
import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Position;
import dev.cairn.platform.Failures;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.SqlTemplate;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.Functions;
import dev.cairn.server.sql.SqlState;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ILike;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A filter in Spark's SQL that comes from a client, as Spark's own parser reads it. */
public final class ClientFilter {
  private static final String HOLE = "cairn_name_";
  private static final Set<String> LOGIC = Set.of("And", "Or", "Not");

  /** Spark's nodes, with their names in an {@link Expr}. */
  private static final Map<String, String> COMPARISONS =
      Map.of(
          "EqualTo",
          "=",
          "EqualNullSafe",
          "<=>",
          "LessThan",
          "<",
          "LessThanOrEqual",
          "<=",
          "GreaterThan",
          ">",
          "GreaterThanOrEqual",
          ">=",
          "In",
          "in",
          "IsNull",
          "is null",
          "IsNotNull",
          "is null");

  private static final Set<DataType> PLAIN_VALUES =
      Set.of(
          DataTypes.StringType,
          DataTypes.BooleanType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.DateType);

  private static final Set<String> OF_CONSTANTS =
      Set.of("Literal", "Cast", "Add", "Subtract", "UnaryMinus", "UnaryPositive", "Concat");
  private static final Set<String> OTHERS =
      Set.of(
          "CaseWhen",
          "Multiply",
          "Divide",
          "IntegralDivide",
          "Remainder",
          "Substring",
          "StringLocate",
          "StringTrim",
          "StringTrimLeft",
          "StringTrimRight",
          "CurrentDate",
          "CurrentTimestamp");

  private final SqlTemplate<Resolver.FilterName> template;
  private final Expression parsed;

  /** Throws if it is not one expression. */
  public ClientFilter(String sql) {
    AtomicInteger holes = new AtomicInteger();
    try {
      this.template = Resolver.names(new LocatedText(sql, Position.NOWHERE));
      this.parsed =
          CatalystSqlParser$.MODULE$.parseExpression(
              template.render(name -> quote(HOLE + holes.getAndIncrement())));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw SqlState.SYNTAX.error("Cannot read the filter. " + Failures.message(e));
    }
  }

  /** Returns SQL for a name that can be nothing else than a dimension or an entity. */
  static String call(String name) {
    if (!name.matches("[\\p{L}\\p{N}_]+")) {
      throw SqlState.UNKNOWN_COLUMN.error("There is no dimension '%s'.".formatted(name));
    }
    return "{{ Dimension('" + name + "') }}";
  }

  /**
   * Returns it as the resolver is given it, or throws if it reaches anything but dimensions,
   * metrics and pure functions.
   */
  public String checked() {
    check(parsed);
    return template.render(name -> name.metricCall().orElseGet(() -> call(name.name().text())));
  }

  public boolean readsMetrics() {
    return template.holes().stream().anyMatch(name -> name.metricCall().isPresent());
  }

  private void check(Expression node) {
    String kind = node.nodeName();
    List<Expression> children = Exprs.children(node);
    if (kind.equals("UnresolvedFunction")) {
      checkCall(
          String.join(".", Trees.strings(Trees.argument(node, 0))).toLowerCase(Locale.ROOT),
          children);
    } else if (node instanceof Like || node instanceof ILike) {
      Functions.requireQuickPattern(
          text(children.get(1)).orElseThrow(() -> refused("a pattern that is not text in quotes")),
          isColumnInAnyCase(children.get(0)));
    } else if (node instanceof UnresolvedAttribute name) {
      if (nameOf(node).isEmpty() && !name.name().matches("(?i)current_(date|timestamp)")) {
        throw refused("'" + name.name() + "'");
      }
    } else if (Stream.of(LOGIC, COMPARISONS.keySet(), OF_CONSTANTS, OTHERS)
        .noneMatch(kinds -> kinds.contains(kind))) {
      throw refused(node instanceof PlanExpression ? "a subquery" : kind);
    }
    children.forEach(this::check);
  }

  private static void checkCall(String function, List<Expression> arguments) {
    if (!Functions.allowedInSpark(function)) {
      throw Functions.unknown(function);
    }
    if (function.equals("round") && arguments.size() > 1) {
      Functions.requireFewPlaces(
          arguments.get(1) instanceof Literal places ? places.value() : null);
    }
  }

  private static UserError refused(String what) {
    return SqlState.NOT_ALLOWED.error(
        "A client's filter cannot use %s. It has dimensions, values, operators and plain functions."
            .formatted(what));
  }

  private static boolean isColumnInAnyCase(Expression value) {
    return Exprs.all(value).noneMatch(Literal.class::isInstance)
        && Exprs.all(value).filter(UnresolvedAttribute.class::isInstance).count() == 1;
  }

  /**
   * Returns whether it can fail on no row, and so tells nothing of rows that another filter drops.
   *
   * @param isText says whether a dimension may be text, which Spark would cast to the type that it
   *     is compared with
   */
  boolean neverFails(Predicate<String> isText) {
    return neverFails(parsed, isText);
  }

  private boolean neverFails(Expression node, Predicate<String> isText) {
    List<Expression> children = Exprs.children(node);
    if (LOGIC.contains(node.nodeName())) {
      return children.stream().allMatch(child -> neverFails(child, isText));
    }
    if (node instanceof Like || node instanceof ILike) {
      return nameOf(children.get(0)).isPresent()
          && text(children.get(1))
              .filter(pattern -> pattern.indexOf((Character) Trees.argument(node, 2)) < 0)
              .isPresent();
    }
    if (!COMPARISONS.containsKey(node.nodeName())) {
      return node instanceof Literal;
    }
    // Spark works constants out before it reads a row.
    List<Expression> others =
        children.stream()
            .filter(
                child -> !Exprs.all(child).allMatch(part -> OF_CONSTANTS.contains(part.nodeName())))
            .toList();
    return others.isEmpty()
        || (others.size() == 1
            && nameOf(others.get(0))
                .filter(
                    name ->
                        name.metricCall().isPresent()
                            || children.stream().filter(child -> text(child).isEmpty()).count() == 1
                            || !isText.test(name.name().text()))
                .isPresent());
  }

  /**
   * Returns it as a statement would have it, if all that it does is compare dimensions with values.
   */
  Optional<Expr> asCondition(Function<String, Optional<Expr>> dimensions) {
    return translate(parsed, dimensions);
  }

  private Optional<Expr> translate(Expression node, Function<String, Optional<Expr>> dimensions) {
    String kind = node.nodeName();
    if (node instanceof Literal literal) {
      // The parser has read DATE 'today' in this JVM's zone, which need not be the project's.
      return Optional.ofNullable(Values.external(literal.value(), literal.dataType()))
          .filter(value -> PLAIN_VALUES.contains(literal.dataType()))
          .filter(
              value ->
                  !(value instanceof LocalDate)
                      || template.render(name -> "").contains(value.toString()))
          .map(Expr.Literal::new);
    }
    if (!LOGIC.contains(kind) && !COMPARISONS.containsKey(kind)) {
      return nameOf(node)
          .filter(name -> name.metricCall().isEmpty())
          .flatMap(name -> dimensions.apply(name.name().text()));
    }
    List<Expression> children = Exprs.children(node);
    List<Expr> parts =
        children.stream().flatMap(child -> translate(child, dimensions).stream()).toList();
    Expr call = new Expr.Call(COMPARISONS.getOrDefault(kind, kind.toLowerCase(Locale.ROOT)), parts);
    return Optional.of(kind.equals("IsNotNull") ? Expr.call("not", call) : call)
        .filter(whole -> parts.size() == children.size());
  }

  private Optional<Resolver.FilterName> nameOf(Expression node) {
    return node instanceof UnresolvedAttribute column && column.name().matches(HOLE + "\\d{1,9}")
        ? Optional.of(Integer.parseInt(column.name().substring(HOLE.length())))
            .filter(hole -> hole < template.holes().size())
            .map(template.holes()::get)
        : Optional.empty();
  }

  private static Optional<String> text(Expression node) {
    return node instanceof Literal literal && literal.dataType().equals(DataTypes.StringType)
        ? Optional.of(String.valueOf(literal.value()))
        : Optional.empty();
  }
}
