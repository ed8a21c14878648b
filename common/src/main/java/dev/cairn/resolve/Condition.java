package dev.cairn.resolve;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The logic of a filter: tests that are joined by AND and OR. It lets one part of a filter apply to
 * a time spine and another to the rows, however the filter is spelled.
 *
 * <p>A filter only asks whether it is TRUE, so NULL counts as FALSE here. That holds because each
 * NOT is moved down onto a single test.
 */
sealed interface Condition<T> {
  /** A test that cannot be taken apart. */
  record Test<T>(SqlTemplate<T> sql) implements Condition<T> {}

  /** With no parts, it always holds. */
  record All<T>(List<Condition<T>> parts) implements Condition<T> {
    @Override
    public SqlTemplate<T> sql() {
      return joined(parts, "AND", "TRUE");
    }
  }

  /** With no parts, it never holds. */
  record Any<T>(List<Condition<T>> parts) implements Condition<T> {
    @Override
    public SqlTemplate<T> sql() {
      return joined(parts, "OR", "FALSE");
    }
  }

  SqlTemplate<T> sql();

  /** Returns filters that together pass the rows that this one passes. */
  static <T> List<SqlTemplate<T>> split(SqlTemplate<T> filter) {
    Condition<T> condition = ConditionParser.parse(filter);
    return condition instanceof All<T> all
        ? all.parts().stream().map(Condition::sql).toList()
        : List.of(condition.sql());
  }

  /**
   * Returns what a filter says about some of its names alone, if anything. Every row that passes
   * the filter passes that too.
   */
  static <T> Optional<SqlTemplate<T>> about(SqlTemplate<T> filter, Predicate<T> names) {
    if (filter.holes().stream().allMatch(names)) {
      return Optional.of(filter);
    }
    return Optional.of(ConditionParser.parse(filter).keeping(names).sql())
        .filter(sql -> !sql.holes().isEmpty());
  }

  static <T> Condition<T> all(List<Condition<T>> parts) {
    List<Condition<T>> flat =
        parts.stream()
            .flatMap(part -> part instanceof All<T> all ? all.parts().stream() : Stream.of(part))
            .toList();
    Condition<T> never = new Any<>(List.of());
    if (flat.contains(never)) {
      return never;
    }
    return flat.size() == 1 ? flat.get(0) : new All<>(flat);
  }

  static <T> Condition<T> any(List<Condition<T>> parts) {
    List<Condition<T>> flat =
        parts.stream()
            .flatMap(part -> part instanceof Any<T> any ? any.parts().stream() : Stream.of(part))
            .toList();
    Condition<T> always = new All<>(List.of());
    if (flat.contains(always)) {
      return always;
    }
    return flat.size() == 1 ? flat.get(0) : new Any<>(flat);
  }

  /** Takes every test of other names as passed. */
  private Condition<T> keeping(Predicate<T> names) {
    if (this instanceof All<T> all) {
      return all(all.parts().stream().map(part -> part.keeping(names)).toList());
    }
    if (this instanceof Any<T> any) {
      return any(any.parts().stream().map(part -> part.keeping(names)).toList());
    }
    return sql().holes().stream().allMatch(names) ? this : new All<>(List.of());
  }

  private static <T> SqlTemplate<T> joined(
      List<Condition<T>> parts, String operator, String ifNone) {
    List<String> pieces = new ArrayList<>();
    List<T> holes = new ArrayList<>();
    String open = "(";
    for (Condition<T> part : parts) {
      SqlTemplate<T> sql = part.sql();
      for (int i = 0; i < sql.holes().size(); i++) {
        pieces.add(open + sql.pieces().get(i));
        open = "";
      }
      holes.addAll(sql.holes());
      open += sql.pieces().get(sql.holes().size()) + ") " + operator + " (";
    }
    pieces.add(parts.isEmpty() ? ifNone : open.substring(0, open.lastIndexOf(" " + operator)));
    return new SqlTemplate<>(pieces, holes);
  }
}
