package dev.cairn.answer;

import static java.util.stream.Collectors.joining;

import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.text.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A condition that picks the rows of a stored table that belong to a query's result. A metric may
 * be NULL in a group that has rows, and a table also has the groups of its other metrics, so it
 * takes a count to tell.
 *
 * @param column what is not NULL, if there are no parts
 * @param all whether every part has to hold, or any one
 */
record GroupExistsPredicate(
    Optional<TableDesign.Column> column, List<GroupExistsPredicate> parts, boolean all) {
  static final GroupExistsPredicate ALWAYS =
      new GroupExistsPredicate(Optional.empty(), List.of(), /* all= */ true);

  /** {@code counts} gives a column that is NULL just where a leaf has no rows, if there is one. */
  static Optional<GroupExistsPredicate> of(
      ResolvedQuery query, Function<Formula.Leaf, Optional<TableDesign.Column>> counts) {
    return join(
        query.metrics().stream()
            .map(metric -> metric.formula().flatMap(formula -> of(formula, counts)))
            .toList(),
        /* all= */ false);
  }

  /** Returns the rows in which any of these has a value. */
  static GroupExistsPredicate anyOf(List<TableDesign.Column> columns) {
    return new GroupExistsPredicate(
        Optional.empty(),
        columns.stream().map(GroupExistsPredicate::of).toList(),
        /* all= */ false);
  }

  private static GroupExistsPredicate of(TableDesign.Column column) {
    return new GroupExistsPredicate(Optional.of(column), List.of(), /* all= */ true);
  }

  private static Optional<GroupExistsPredicate> of(
      Formula formula, Function<Formula.Leaf, Optional<TableDesign.Column>> counts) {
    return formula instanceof Formula.Derived derived
        ? join(
            derived.inputs().stream().map(input -> of(input, counts)).toList(), derived.needsAll())
        : counts.apply((Formula.Leaf) formula).map(GroupExistsPredicate::of);
  }

  private static Optional<GroupExistsPredicate> join(
      List<Optional<GroupExistsPredicate>> parts, boolean all) {
    return parts.stream().allMatch(Optional::isPresent)
        ? Optional.of(
            new GroupExistsPredicate(
                Optional.empty(),
                parts.stream().flatMap(Optional::stream).distinct().toList(),
                all))
        : Optional.empty();
  }

  Stream<TableDesign.Column> columns() {
    return Stream.concat(column.stream(), parts.stream().flatMap(GroupExistsPredicate::columns));
  }

  boolean test(Predicate<TableDesign.Column> hasValue) {
    return column
        .map(hasValue::test)
        .orElseGet(
            () ->
                all
                    ? parts.stream().allMatch(part -> part.test(hasValue))
                    : parts.stream().anyMatch(part -> part.test(hasValue)));
  }

  String sql(Function<TableDesign.Column, String> name) {
    List<String> each = parts.stream().map(part -> part.sql(name)).toList();
    String joined =
        all
            ? Stream.concat(Stream.of("TRUE"), each.stream()).collect(joining(" AND ", "(", ")"))
            : Sql.anyNotNull(each.stream().map(part -> "nullif(" + part + ", FALSE)").toList());
    return column.map(known -> name.apply(known) + " IS NOT NULL").orElse(joined);
  }
}
