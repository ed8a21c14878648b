package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the names in a user's SQL, and turns the SQL into a template around them. */
final class ExpressionTemplates {
  private static final Set<String> RESERVED =
      Set.of(
          ("and or not is null true false in between like ilike rlike regexp case when then else end"
                  + " as distinct from interval current_date current_timestamp")
              .split(" ", -1));

  /** Words that are SQL's own, unless the project gives them a meaning. */
  private static final Set<String> KEYWORDS =
      Set.of(
          String.join(
                  " ",
                  "unknown escape any all some for both leading trailing placing div exists collate",
                  "to current_user over partition order by asc desc",
                  "nulls first last ignore respect rows range unbounded preceding following current row",
                  "year years quarter month months week weeks day days hour hours minute minutes second seconds",
                  "millisecond milliseconds microsecond microseconds dow doy dayofweek dayofyear dayofweek_iso",
                  "dow_iso yearofweek")
              .split(" ", -1));

  private final LocatedText sql;
  private final List<SqlTokens.Token> tokens;

  ExpressionTemplates(LocatedText sql) {
    this.sql = sql;
    this.tokens = SqlTokens.of(sql.text());
    int depth = 0;
    for (int i = 0; i < tokens.size() && depth >= 0; i++) {
      depth += is(i, "(") ? 1 : is(i, ")") ? -1 : 0;
      if (is(i, ";") || is(i, "'") || is(i, "\"") || is(i, "`")) {
        throw mistake(is(i, ";") ? "It cannot hold a semicolon." : "A quote is not closed.");
      }
    }
    if (depth != 0) {
      throw mistake("Its parentheses do not match.");
    }
    ExpressionDepth.check(ExpressionDepth.of(sql.text()), "The SQL", sql.position());
  }

  /**
   * Returns the SQL with a hole for each name and each <code>{{ call }}</code>.
   *
   * @param name gives what a word means, and throws if it means nothing. That is let pass for a
   *     word that may be SQL's own
   */
  <T> SqlTemplate<T> template(Function<LocatedText, T> name, Function<LocatedText, T> call) {
    boolean ownScope =
        IntStream.range(0, tokens.size())
            .anyMatch(i -> is(i, "select") || (is(i, "-") && is(i + 1, ">")));
    List<String> pieces = new ArrayList<>();
    List<T> holes = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    int subqueryEnd = -1;
    for (int i = 0; i < tokens.size(); i++) {
      if (is(i, "(") && is(next(i), "select")) {
        subqueryEnd = Math.max(subqueryEnd, closing(i, "(", ")"));
      }
      Optional<T> hole = Optional.empty();
      if (is(i, "{")) {
        int end = closing(i, "{", "}");
        hole = Optional.of(call.apply(new LocatedText(text(i, end + 1), sql.position())));
        i = end;
      } else if (i > subqueryEnd && mayBeColumn(i)) {
        hole = meaning(tokens.get(i).name(), name, ownScope);
      }
      if (hole.isPresent()) {
        holes.add(hole.get());
        pieces.add(piece.toString());
        piece.setLength(0);
      } else {
        piece.append(tokens.get(i).text());
      }
    }
    pieces.add(piece.toString());
    return new SqlTemplate<>(pieces, holes);
  }

  /**
   * Returns the SQL with every division by zero giving NULL: {@code a / b} becomes {@code a /
   * nullif(CAST(b AS DOUBLE), 0)}. Dividing as DOUBLE keeps the digits that Spark drops from a
   * quotient of wide decimals.
   */
  LocatedText withSafeDivision() {
    String[] before = new String[tokens.size() + 1];
    String[] after = new String[tokens.size() + 1];
    Arrays.fill(before, "");
    Arrays.fill(after, "");
    for (int i = 0; i < tokens.size(); i++) {
      if (is(i, "/") || is(i, "%") || is(i, "div")) {
        int start = next(i);
        int end = operandEnd(start);
        boolean constant =
            start == end
                && tokens.get(start).kind() == SqlTokens.Kind.NUMBER
                && text(start, end + 1).matches("[0.]*[1-9].*");
        if (end >= 0 && !constant) {
          before[start] += is(i, "/") ? "nullif(CAST(" : "nullif(";
          after[end] = (is(i, "/") ? " AS DOUBLE), 0)" : ", 0)") + after[end];
        }
      }
    }
    return new LocatedText(
        IntStream.range(0, tokens.size())
            .mapToObj(i -> before[i] + tokens.get(i).text() + after[i])
            .collect(joining()),
        sql.position());
  }

  private <T> Optional<T> meaning(String word, Function<LocatedText, T> name, boolean ownScope) {
    try {
      return Optional.of(name.apply(new LocatedText(word, sql.position())));
    } catch (UserError e) {
      if (ownScope || KEYWORDS.contains(word)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Rules out functions, types, struct fields, typed literals and the units of intervals. */
  private boolean mayBeColumn(int i) {
    int previous = previous(i);
    return kind(i) == SqlTokens.Kind.NAME
        && !RESERVED.contains(tokens.get(i).text().toLowerCase(Locale.ROOT))
        && !is(next(i), "(")
        && kind(next(i)) != SqlTokens.Kind.TEXT
        && !is(previous, "as")
        && !is(previous, ".")
        && !is(previous, ":")
        && !is(previous, "collate")
        && kind(previous) != SqlTokens.Kind.NUMBER
        && kind(previous) != SqlTokens.Kind.TEXT
        && !(is(previous, "(") && is(previous(previous), "extract"));
  }

  /**
   * Returns the last token of the operand that starts at {@code start}, or -1 if it is not plain.
   */
  private int operandEnd(int start) {
    int end = start;
    while (is(end, "-") || is(end, "+")) {
      end = next(end);
    }
    if (is(end, "(")) {
      end = closing(end, "(", ")");
    } else if (is(end, "case")) {
      end = closing(end, "case", "end");
    } else if (kind(end) == SqlTokens.Kind.NAME && !is(end, "interval")) {
      end = is(next(end), "(") ? closing(next(end), "(", ")") : end;
    } else if (kind(end) != SqlTokens.Kind.NUMBER) {
      return -1;
    }
    if (is(next(end), "over") && is(next(next(end)), "(")) {
      end = closing(next(next(end)), "(", ")");
    }
    int following = next(end);
    return Stream.of(".", "[", ":", "ignore", "respect").anyMatch(word -> is(following, word))
        ? -1
        : end;
  }

  private int closing(int open, String opener, String closer) {
    int depth = 0;
    for (int i = open; i < tokens.size(); i++) {
      depth += is(i, opener) ? 1 : is(i, closer) ? -1 : 0;
      if (depth == 0) {
        return i;
      }
    }
    throw mistake("'%s' has no '%s'.".formatted(opener, closer));
  }

  private int next(int i) {
    int next = i + 1;
    while (next < tokens.size() && kind(next) == SqlTokens.Kind.BLANK) {
      next++;
    }
    return next;
  }

  private int previous(int i) {
    int previous = i - 1;
    while (previous >= 0 && kind(previous) == SqlTokens.Kind.BLANK) {
      previous--;
    }
    return previous;
  }

  private SqlTokens.Kind kind(int i) {
    return i >= 0 && i < tokens.size() ? tokens.get(i).kind() : SqlTokens.Kind.BLANK;
  }

  private boolean is(int i, String text) {
    return i >= 0 && i < tokens.size() && tokens.get(i).text().equalsIgnoreCase(text);
  }

  private String text(int from, int to) {
    return tokens.subList(from, to).stream().map(SqlTokens.Token::text).collect(joining());
  }

  private UserError mistake(String problem) {
    return ErrorCollector.at(
        sql.position(),
        "Cannot read the SQL \"%s\". %s".formatted(sql.text().replaceAll("\\s+", " "), problem));
  }
}
