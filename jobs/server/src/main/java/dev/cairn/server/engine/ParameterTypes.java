package dev.cairn.server.engine;

import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.QueryPlan;
import dev.cairn.server.sql.Statement;
import dev.cairn.server.sql.Token;
import dev.cairn.server.sql.Traits;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Works out a parameter's type from what it stands beside, as PostgreSQL does for a client that
 * gives none.
 */
final class ParameterTypes {
  private ParameterTypes() {}

  /** Returns a type for each parameter. Text stands for any that cannot be told. */
  static List<DataType> of(Statement statement, QueryPlan plan, Function<Expr, DataType> columns) {
    DataType[] types = new DataType[statement.parameters()];
    Arrays.fill(types, DataTypes.StringType);
    for (int i = 0; i < statement.tokens().size(); i++) {
      if (statement.token(i).kind() == Token.Kind.PARAMETER
          && Stream.of("limit", "offset", "first", "next").anyMatch(statement.token(i - 1)::is)) {
        types[Integer.parseInt(statement.token(i).text()) - 1] = DataTypes.LongType;
      }
    }
    List<Expr> parts = new ArrayList<>();
    plan.expressions().forEach(value -> value.collect(Expr.class, parts));
    for (Expr part : parts) {
      for (Expr child : part.children()) {
        boolean array =
            child instanceof Expr.Call call
                && call.name().equals("array")
                && !call.arguments().isEmpty();
        if ((array ? child.children().get(0) : child) instanceof Expr.Parameter parameter) {
          beside(part, columns)
              .ifPresent(
                  type ->
                      types[parameter.number() - 1] =
                          array ? DataTypes.createArrayType(type) : type);
        }
      }
    }
    return List.of(types);
  }

  private static Optional<DataType> beside(Expr parent, Function<Expr, DataType> columns) {
    if (parent instanceof Expr.Cast cast) {
      return Optional.of(DataType.fromDDL(cast.type().spark()));
    }
    if (!(parent instanceof Expr.Call call)
        || !call.name().matches("[<=>]+|in|[-+*/%]|coalesce|nullif|greatest|least|round")) {
      return Optional.empty();
    }
    Optional<DataType> other =
        call.arguments().stream()
            .filter(argument -> !argument.has(Expr.Parameter.class::isInstance))
            .findFirst()
            .map(columns);
    return call.name().equals("round")
            || (call.name().matches("[-+]") && other.equals(Optional.of(DataTypes.DateType)))
        ? Optional.of(DataTypes.IntegerType)
        : other;
  }

  /** Returns the type of an expression that is no plain column, as far as its form tells. */
  static DataType guess(Expr value) {
    if (value instanceof Expr.Cast cast) {
      return DataType.fromDDL(cast.type().spark());
    }
    if (Traits.of(value).isDate()) {
      return DataTypes.DateType;
    }
    if (value instanceof Expr.Literal literal && literal.value() != null) {
      return Values.literal(literal.value()).dataType();
    }
    return Traits.of(value).isNumber() ? DataTypes.createDecimalType(38, 10) : DataTypes.StringType;
  }

  /** Returns a value that stands for a parameter while a statement is described. */
  static Expr sample(DataType type) {
    return switch (type.typeName().replaceFirst("\\(.*", "")) {
      case "boolean" -> Expr.Literal.TRUE;
      case "byte", "short", "integer" -> new Expr.Literal(1);
      case "long" -> new Expr.Literal(1L);
      case "float", "double" -> new Expr.Literal(1.0);
      case "decimal" -> new Expr.Literal(BigDecimal.ONE);
      case "date" -> new Expr.Literal(LocalDate.EPOCH);
      case "timestamp" -> new Expr.Literal(Instant.EPOCH);
      case "timestamp_ntz" -> new Expr.Literal(LocalDate.EPOCH.atStartOfDay());
      default -> new Expr.Literal("YYYY");
    };
  }
}
