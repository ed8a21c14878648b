package dev.cairn.resolve;

import dev.cairn.model.Position;
import dev.cairn.text.SqlTokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Bounds how deep an expression's tree is. Spark's analysis takes far more than linear time in the
 * depth, and cannot be cancelled. A sum is as deep as it has terms, while the items of a list, the
 * branches of a CASE and the sides of AND and OR lie side by side.
 */
final class ExpressionDepth {
  static final int MAX = 500;

  /** Spark's parser descends through many rules for each bracket. */
  private static final int OF_BRACKET = 5;

  private static final Set<String> OPERATORS =
      Set.of("+", "-", "*", "/", "%", "&", "^", "~", "!", "div", "not");
  private static final Set<String> OPENERS = Set.of("(", "[", "case");
  private static final Set<String> CLOSERS = Set.of(")", "]", "end");
  private static final Set<String> SEPARATORS = Set.of(",", "and", "or", "when", "then", "else");

  private int operators;
  private int deepestOperand;
  private int deepestItem;

  private ExpressionDepth() {}

  /**
   * Refuses a depth beyond the limit.
   *
   * @param what begins the message
   */
  static void check(int depth, String what, Position position) {
    if (depth > MAX) {
      throw ErrorCollector.at(
          position,
          "%s chains more than %d operations, which Spark cannot plan in good time. Group the terms in parentheses, as in (a + b) + (c + d), or nest less."
              .formatted(what, MAX));
    }
  }

  static int of(String sql) {
    Deque<ExpressionDepth> open = new ArrayDeque<>();
    ExpressionDepth level = new ExpressionDepth();
    String previous = "";
    for (SqlTokens.Token token : SqlTokens.of(sql)) {
      String word = token.text().toLowerCase(Locale.ROOT);
      if (OPENERS.contains(word)) {
        open.push(level);
        level = new ExpressionDepth();
      } else if (CLOSERS.contains(word) && !open.isEmpty()) {
        level = open.pop().holding(level);
      } else if (SEPARATORS.contains(word)) {
        level.endItem();
      } else if (OPERATORS.contains(word) || (word.equals("|") && !previous.equals("|"))) {
        level.operators++;
      }
      previous = word;
    }
    while (!open.isEmpty()) {
      level = open.pop().holding(level);
    }
    return level.endItem();
  }

  /** Returns, for each hole, within how many calls of a function it lies. */
  static List<Integer> enclosingCalls(SqlTemplate<?> sql, String function) {
    List<Integer> counts = new ArrayList<>();
    Deque<Integer> open = new ArrayDeque<>();
    int count = 0;
    for (String piece : sql.pieces().subList(0, sql.holes().size())) {
      String previous = "";
      for (SqlTokens.Token token : SqlTokens.of(piece)) {
        if (token.text().equals("(")) {
          open.push(count);
          count += previous.equalsIgnoreCase(function) ? 1 : 0;
        } else if (token.text().equals(")")) {
          count = open.pop();
        }
        previous = token.kind() == SqlTokens.Kind.BLANK ? previous : token.text();
      }
      counts.add(count);
    }
    return counts;
  }

  private ExpressionDepth holding(ExpressionDepth bracket) {
    deepestOperand = Math.max(deepestOperand, OF_BRACKET + bracket.endItem());
    return this;
  }

  /** Returns the depth of the deepest item so far. */
  private int endItem() {
    deepestItem = Math.max(deepestItem, operators + deepestOperand);
    operators = 0;
    deepestOperand = 0;
    return deepestItem;
  }
}
