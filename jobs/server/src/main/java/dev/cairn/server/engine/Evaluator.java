package dev.cairn.server.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.platform.Platform;
import dev.cairn.platform.Session;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SparkSql;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Works out Spark's SQL for single rows in this JVM, by Spark's own expressions. Spark analyses
 * each shape once, and no job runs. Safe for threads.
 */
final class Evaluator implements AutoCloseable {
  /** In characters of SQL, each of which stands for some dozen bytes of expressions. */
  private static final long CACHED_SQL = 2_000_000;

  /** The expressions are absent where one cannot be worked out from a row alone. */
  private record Shape(List<DataType> columns, List<DataType> constants, List<String> sql) {}

  private final Session session;
  private final Cache<Shape, Optional<List<Expression>>> analysed =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_SQL)
          .executor(Runnable::run)
          .<Shape, Optional<List<Expression>>>weigher(
              (shape, expressions) -> 100 + shape.sql().stream().mapToInt(String::length).sum())
          .build();

  Evaluator(Platform platform, ZoneId zone) {
    this.session = new Session(platform, zone);
  }

  /**
   * Returns expressions over rows of some types, in which {@code slots} gives each column's place.
   */
  Optional<List<Expression>> compile(
      List<Expr> values, List<DataType> columns, ToIntFunction<Expr> slots, Request request) {
    List<Object> constants = new ArrayList<>();
    SparkSql writer =
        SparkSql.over(column -> SparkSql.slot(slots.applyAsInt(column))).lifting(constants);
    return compile(values.stream().map(writer::of).toList(), columns, constants, request);
  }

  /** Returns the value of an expression that reads no column, as Spark would collect it. */
  @Nullable Object constant(Expr value, Request request) {
    List<Object> constants = new ArrayList<>();
    String sql = SparkSql.overSlots().lifting(constants).ofOperand(value);
    return compile(List.of(sql), List.of(), constants, request)
        .map(found -> found.get(0))
        .filter(Literal.class::isInstance)
        .map(literal -> Values.external(((Literal) literal).value(), literal.dataType()))
        .orElse(null);
  }

  private Optional<List<Expression>> compile(
      List<String> sql, List<DataType> columns, List<Object> constants, Request request) {
    List<Literal> literals = constants.stream().map(Values::literal).toList();
    Shape shape = new Shape(columns, literals.stream().map(Literal::dataType).toList(), sql);
    Optional<List<Expression>> found = analysed.getIfPresent(shape);
    if (found == null) {
      found = request.onSpark(() -> analyse(session, schema(shape), sql));
      analysed.put(shape, found);
    }
    return found.map(
        all ->
            all.stream().map(expression -> filled(expression, columns.size(), literals)).toList());
  }

  private static StructType schema(Shape shape) {
    StructType schema = new StructType();
    for (int i = 0; i < shape.columns().size(); i++) {
      schema = schema.add(SparkSql.slot(i), shape.columns().get(i));
    }
    for (int i = 0; i < shape.constants().size(); i++) {
      schema = schema.add(SparkSql.constant(i), shape.constants().get(i));
    }
    return schema;
  }

  /**
   * Returns SQL over a row as expressions, unless one needs more than the row or has a type that is
   * not simple.
   */
  static Optional<List<Expression>> analyse(Session session, StructType row, List<String> sql) {
    return session.whileActive(
        () -> {
          LogicalPlan plan =
              Plans.of(
                  session
                      .spark()
                      .createDataFrame(List.<Row>of(), row)
                      .selectExpr(sql.toArray(String[]::new)));
          List<ExprId> inputs =
              Plans.output(Plans.input(plan)).stream().map(Attribute::exprId).toList();
          List<Expression> expressions = Plans.expressions(plan);
          boolean simple =
              Plans.input(plan).nodeName().equals("LocalRelation")
                  && expressions.stream()
                      .allMatch(
                          one ->
                              Exprs.ofOneRow(one)
                                  && !Exprs.readsClock(one)
                                  && Values.isSimple(one.dataType()));
          return Optional.of(expressions)
              .filter(all -> simple)
              .map(
                  all ->
                      all.stream()
                          .map(
                              one ->
                                  Exprs.replace(
                                      Exprs.expanded(one),
                                      part ->
                                          part instanceof Attribute column
                                              ? Optional.of(
                                                  new BoundReference(
                                                      inputs.indexOf(column.exprId()),
                                                      column.dataType(),
                                                      true))
                                              : Optional.empty()))
                          .toList());
        });
  }

  /** Puts the constants in their places, and works out once what depends on those alone. */
  private static Expression filled(Expression expression, int columns, List<Literal> constants) {
    if (expression instanceof BoundReference column) {
      return column.ordinal() < columns ? column : constants.get(column.ordinal() - columns);
    }
    Expression own = expression.mapChildren(child -> filled(child, columns, constants));
    try {
      return own.foldable() && !(own instanceof Literal)
          ? new Literal(own.eval(null), own.dataType())
          : own;
    } catch (RuntimeException e) {
      // It may be in a branch that no row takes.
      return own;
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
