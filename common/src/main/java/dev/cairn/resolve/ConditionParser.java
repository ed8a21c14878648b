package dev.cairn.resolve;

import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the logic of a filter: AND, OR, NOT, parentheses, {@code CASE WHEN}, {@code if}, and the
 * ways to ask whether something is TRUE. All else is a single test.
 */
final class ConditionParser {
  private static final Set<String> OPENERS = Set.of("(", "[", "case");
  private static final Set<String> CLOSERS = Set.of(")", "]", "end");
  private static final Set<String> QUERIES = Set.of("select", "with", "values", "table", "from");

  /** A longer CASE is a table of values, and stays one test. */
  private static final int MAX_BRANCHES = 16;

  /**
   * A token or a hole.
   *
   * @param word in lower case, and empty where it cannot be one of SQL's own words
   * @param text as written, after a space if there was a gap
   */
  private record Item<T>(String word, String text, Optional<T> hole) {}

  private ConditionParser() {}

  static <T> Condition<T> parse(SqlTemplate<T> filter) {
    List<Item<T>> items = new ArrayList<>();
    for (int i = 0; i < filter.pieces().size(); i++) {
      String gap = "";
      for (SqlTokens.Token token : SqlTokens.of(filter.pieces().get(i))) {
        if (token.kind() == SqlTokens.Kind.BLANK) {
          gap = token.isCaseMark() ? token.text() : " ";
        } else {
          String word = is(items, items.size() - 1, ".") ? "" : token.text();
          items.add(
              new Item<>(word.toLowerCase(Locale.ROOT), gap + token.text(), Optional.empty()));
          gap = "";
        }
      }
      if (i < filter.holes().size()) {
        items.add(new Item<>("", gap, Optional.of(filter.holes().get(i))));
      }
    }
    return parse(items);
  }

  private static <T> Condition<T> parse(List<Item<T>> items) {
    return parse(items, /* negated= */ false);
  }

  private static <T> Condition<T> parse(List<Item<T>> items, boolean negated) {
    for (String operator : List.of("or", "and")) {
      List<List<Item<T>>> sides = split(items, operator);
      if (sides.size() > 1) {
        List<Condition<T>> parts = sides.stream().map(side -> parse(side, negated)).toList();
        return operator.equals("and") != negated ? Condition.all(parts) : Condition.any(parts);
      }
    }
    if (is(items, 0, "not") || is(items, 0, "!")) {
      return parse(items.subList(1, items.size()), !negated);
    }
    if (isGroup(items, 0) && !QUERIES.contains(items.get(1).word())) {
      return parse(inside(items, 0), negated);
    }
    return negated
        ? test("NOT (", items, ")")
        : respelled(items).orElseGet(() -> test("", items, ""));
  }

  /** Reads the forms that are TRUE just where a plainer one is. */
  private static <T> Optional<Condition<T>> respelled(List<Item<T>> items) {
    int size = items.size();
    if (size == 1 && Set.of("true", "false", "null").contains(items.get(0).word())) {
      return Optional.of(
          is(items, 0, "true") ? Condition.all(List.of()) : Condition.any(List.of()));
    }
    if ((is(items, size - 2, "is") || is(items, size - 2, "="))
        && isGroup(items.subList(0, size - 2), 0)) {
      return is(items, size - 1, "true") || is(items, size - 1, "false")
          ? Optional.of(parse(items.subList(0, size - 2), is(items, size - 1, "false")))
          : Optional.empty();
    }
    if (is(items, 0, "case") && is(items, 1, "when") && isGroup(items, 0, "case")) {
      return searchedCase(inside(items, 0));
    }
    List<List<Item<T>>> arguments = isGroup(items, 1) ? split(inside(items, 1), ",") : List.of();
    if (arguments.size() == 3 && is(items, 0, "if")) {
      return Optional.of(choice(arguments.get(0), arguments.get(1), parse(arguments.get(2))));
    }
    boolean orFalse =
        arguments.size() == 2
            && Set.of("coalesce", "nvl", "ifnull").contains(items.get(0).word())
            && arguments.get(1).size() == 1
            && is(arguments.get(1), 0, "false");
    return orFalse ? Optional.of(parse(arguments.get(0))) : Optional.empty();
  }

  private static <T> Optional<Condition<T>> searchedCase(List<Item<T>> body) {
    List<List<Item<T>>> halves = split(body, "else");
    List<List<List<Item<T>>>> branches =
        split(halves.get(0), "when").stream().skip(1).map(branch -> split(branch, "then")).toList();
    if (halves.size() > 2
        || branches.size() > MAX_BRANCHES
        || branches.stream().anyMatch(branch -> branch.size() != 2)) {
      return Optional.empty();
    }
    Condition<T> rest = halves.size() == 2 ? parse(halves.get(1)) : Condition.any(List.of());
    for (int i = branches.size() - 1; i >= 0; i--) {
      rest = choice(branches.get(i).get(0), branches.get(i).get(1), rest);
    }
    return Optional.of(rest);
  }

  private static <T> Condition<T> choice(
      List<Item<T>> when, List<Item<T>> then, Condition<T> otherwise) {
    return Condition.any(
        List.of(
            Condition.all(List.of(parse(when), parse(then))),
            Condition.all(List.of(test("(", when, ") IS NOT TRUE"), otherwise))));
  }

  private static <T> Condition<T> test(String before, List<Item<T>> items, String after) {
    List<String> pieces = new ArrayList<>();
    List<T> holes = new ArrayList<>();
    StringBuilder piece = new StringBuilder(before);
    for (Item<T> item : items) {
      piece.append(item.text());
      if (item.hole().isPresent()) {
        pieces.add(piece.toString());
        piece.setLength(0);
        holes.add(item.hole().get());
      }
    }
    pieces.add(piece + after);
    return new Condition.Test<>(new SqlTemplate<>(pieces, holes));
  }

  /** Splits at a word, outside all brackets. The AND of a BETWEEN does not count. */
  private static <T> List<List<Item<T>>> split(List<Item<T>> items, String separator) {
    List<List<Item<T>>> parts = new ArrayList<>();
    int start = 0;
    boolean between = false;
    for (int i = 0; i < items.size(); i = end(items, i) + 1) {
      if (is(items, i, "between") || (between && is(items, i, "and"))) {
        between = !between;
      } else if (is(items, i, separator)) {
        parts.add(items.subList(start, i));
        start = i + 1;
      }
    }
    parts.add(items.subList(start, items.size()));
    return parts;
  }

  /** Returns the last item of the bracket that opens at {@code start}, or else {@code start}. */
  private static <T> int end(List<Item<T>> items, int start) {
    int depth = 0;
    for (int i = start; i < items.size(); i++) {
      String word = items.get(i).word();
      depth += OPENERS.contains(word) ? 1 : CLOSERS.contains(word) ? -1 : 0;
      if (depth <= 0) {
        return i;
      }
    }
    return items.size();
  }

  private static <T> boolean isGroup(List<Item<T>> items, int start) {
    return isGroup(items, start, "(");
  }

  /** Returns whether one bracket holds all that follows {@code start}. */
  private static <T> boolean isGroup(List<Item<T>> items, int start, String opener) {
    return is(items, start, opener) && end(items, start) == items.size() - 1;
  }

  private static <T> List<Item<T>> inside(List<Item<T>> items, int start) {
    return items.subList(start + 1, items.size() - 1);
  }

  private static <T> boolean is(List<Item<T>> items, int i, String word) {
    return i >= 0 && i < items.size() && items.get(i).word().equals(word);
  }
}
