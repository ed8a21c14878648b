package dev.cairn.server.pgcatalog;

import static java.util.stream.Collectors.joining;

import dev.cairn.server.auth.User;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.Statement;
import dev.cairn.server.sql.Token;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Writes a statement again from its tokens, in the spelling that DuckDB reads as PostgreSQL would.
 */
final class CatalogText {
  private static final Set<String> USER_WORDS =
      Set.of("current_user", "session_user", "current_role", "user");
  private static final Set<String> TEXT_TYPES =
      Set.of("name", "char", "bpchar", "regprocedure", "pg_node_tree");

  private CatalogText() {}

  static String of(Statement statement, List<Expr> parameters, User user) {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < statement.tokens().size(); i++) {
      Token token = statement.token(i);
      Token next = statement.token(i + 1);
      boolean free =
          !statement.token(i - 1).is(".") && !statement.token(i - 1).is("as") && !next.is(".");
      if (token.isName() && token.text().equals("pg_catalog") && next.is(".")) {
        i++;
      } else if (token.is("operator") && next.is("(") && statement.token(i + 5).is(")")) {
        sql.append(text(statement.token(i + 4), parameters));
        i += 5;
      } else if (token.is("collate")) {
        i += statement.token(i + 2).is(".") ? 3 : 1;
      } else if (token.kind() == Token.Kind.WORD && free && USER_WORDS.contains(token.text())) {
        sql.append("cairn_named(")
            .append(literal(token.text()))
            .append(", ")
            .append(literal(user.name()))
            .append(')');
      } else if (free
          && (token.is("current_catalog") || token.is("current_schema"))
          && !next.is("(")) {
        sql.append(token.is("current_schema") ? "current_schema()" : "current_database()");
      } else if (token.isName() && token.text().equals("information_schema") && next.is(".")) {
        sql.append(CatalogTables.INFORMATION_SCHEMA);
      } else if (token.isName()
          && TEXT_TYPES.contains(token.text())
          && statement.token(statement.token(i - 1).is(".") ? i - 3 : i - 1).is("::")) {
        sql.append("text");
      } else {
        sql.append(text(token, parameters));
      }
      sql.append(' ');
    }
    return sql.toString();
  }

  /** Returns the type to which a statement casts a parameter, or else text. */
  static DataType castOf(Statement statement, int parameter) {
    for (int i = 0; i < statement.tokens().size(); i++) {
      if (statement.token(i).kind() == Token.Kind.PARAMETER
          && Integer.parseInt(statement.token(i).text()) == parameter
          && statement.token(i + 1).is("::")) {
        DataType type =
            switch (statement.token(i + 2).text()) {
              case "int", "integer", "int4", "int2", "smallint" -> DataTypes.IntegerType;
              case "bigint", "int8", "oid" -> DataTypes.LongType;
              case "bool", "boolean" -> DataTypes.BooleanType;
              case "float8", "double", "float" -> DataTypes.DoubleType;
              case "date" -> DataTypes.DateType;
              default -> DataTypes.StringType;
            };
        return statement.token(i + 3).is("[") ? DataTypes.createArrayType(type) : type;
      }
    }
    return DataTypes.StringType;
  }

  private static String text(Token token, List<Expr> parameters) {
    return switch (token.kind()) {
      case STRING -> literal(token.text());
      case QUOTED_NAME -> '"' + token.text().replace("\"", "\"\"") + '"';
      case PARAMETER -> {
        int number = Integer.parseInt(token.text());
        if (number < 1 || number > parameters.size()) {
          throw SqlState.UNKNOWN_PARAMETER.error("There is no parameter $%d.".formatted(number));
        }
        yield "(" + value(parameters.get(number - 1)) + ")";
      }
      case WORD, NUMBER, SYMBOL, END -> token.text();
    };
  }

  private static String value(Expr parameter) {
    if (parameter instanceof Expr.Cast cast) {
      return "CAST(" + value(cast.value()) + " AS " + cast.type().name() + ")";
    }
    if (!(parameter instanceof Expr.Literal literal)) {
      return parameter instanceof Expr.Interval interval
          ? interval.sql().replaceFirst("-?\\d+", "($0)")
          : parameter.children().stream().map(CatalogText::value).collect(joining(", ", "[", "]"));
    }
    Object value = literal.value();
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof BigDecimal) {
      return value instanceof String text
          ? literal(text)
          : value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
    }
    return literal(value.toString())
        + (value instanceof Long
            ? "::int8"
            : value instanceof Double
                ? "::float8"
                : value instanceof LocalDate
                    ? "::date"
                    : value instanceof Instant ? "::timestamptz" : "::timestamp");
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''").replace('\0', '\uFFFD') + "'";
  }
}
