package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.model.Source;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Builds the FROM clause that puts fields beside each fact row. Ask for the fields first: only
 * their joins are made.
 */
public final class RowsSql {
  private final Facts facts;
  private final SourceRelations relations;
  private final Predicate<Join> full;
  private final Side own;
  private final Map<Join, Side> joined = new LinkedHashMap<>();
  private final List<String> joins = new ArrayList<>();

  public RowsSql(Facts facts, SourceRelations relations) {
    this(facts, relations, join -> false);
  }

  /** Makes the joins that {@code full} accepts FULL OUTER joins. */
  RowsSql(Facts facts, SourceRelations relations, Predicate<Join> full) {
    this.full = full;
    this.facts = facts;
    this.relations = relations;
    this.own = new Side(facts.source(), "facts");
  }

  /** Returns the column that holds {@link Facts#day}. */
  public String day() {
    return own.column(facts.day());
  }

  /** Returns the column that holds the field. */
  public String column(Field field) {
    return field.join().map(this::side).orElse(own).column(field.term());
  }

  /**
   * Returns SQL for what an aggregation takes from a row, which is NULL unless all conditions hold.
   * Only there is the measure's {@code expr} worked out, so a filter can keep it from failing.
   */
  public String guarded(String expr, Aggregation aggregation, List<String> conditions) {
    boolean inPlace = !conditions.isEmpty() && canGuard(expr);
    own.everyColumn |= inPlace;
    // A constant stays in the text too, where Spark can fold it.
    String value =
        aggregation.input(
            inPlace || expr.matches("\\d+")
                ? Sql.enclose(expr)
                : own.column(SourceExpression.of(expr)));
    return conditions.isEmpty()
        ? value
        : "CASE WHEN %s THEN %s END".formatted(String.join(" AND ", conditions), value);
  }

  /** A lone name or number cannot fail, and a window function has to see every row. */
  public static boolean canGuard(String expr) {
    return SqlTokens.of(expr.strip()).size() > 1 && !SqlTokens.hasWindowFunction(expr);
  }

  /** Returns what follows FROM, for the fact rows of some days. */
  public String from(DaySet days) {
    String day = TimeSql.term(facts.source(), facts.day(), relations);
    if (own.columns.keySet().stream().anyMatch(term -> SqlTokens.hasWindowFunction(term.expr()))) {
      // The function has to see the rows of the other days too.
      String condition = TimeSql.within(day(), days);
      return from(
          "(SELECT * FROM %s WHERE %s) %s"
              .formatted(own.select(relations.of(facts.source())), condition, own.alias));
    }
    return from(own.select(relations.of(facts, days) + " WHERE " + TimeSql.within(day, days)));
  }

  /** Returns what follows FROM, for all fact rows, those without a time included. */
  public String fromAll() {
    return from(own.select(relations.of(facts, DaySet.ALL)));
  }

  private String from(String ownRows) {
    StringBuilder sql = new StringBuilder(ownRows);
    Iterator<String> conditions = joins.iterator();
    joined.forEach(
        (join, side) ->
            sql.append(full.test(join) ? "\nFULL OUTER JOIN " : "\nLEFT JOIN ")
                .append(side.select(relations.of(join)))
                .append(" ON ")
                .append(conditions.next()));
    return sql.toString();
  }

  private Side side(Join join) {
    Side known = joined.get(join);
    if (known != null) {
      return known;
    }
    // The left sides go first, since they may bring joins that this one has to follow.
    List<String> left = join.keys().stream().map(key -> column(key.left())).toList();
    Side side = new Side(join.target(), "join" + (joined.size() + 1));
    List<String> conditions = new ArrayList<>();
    for (int i = 0; i < left.size(); i++) {
      conditions.add(left.get(i) + " = " + side.column(join.keys().get(i).right()));
    }
    join.validity()
        .map(
            valid ->
                validAt(column(valid.at()), side.column(valid.start()), side.column(valid.end())))
        .ifPresent(conditions::add);
    joined.put(join, side);
    joins.add(String.join(" AND ", conditions));
    return side;
  }

  /** Returns the condition of a {@link Join.Validity}. */
  public static String validAt(String at, String start, String end) {
    return "%2$s <= %1$s AND (%1$s < %3$s OR %3$s IS NULL)".formatted(at, start, end);
  }

  /** One source in the FROM clause, cut down to the terms that are asked for. */
  private final class Side {
    private final Source source;
    private final String alias;
    private final Map<SourceExpression, String> columns = new LinkedHashMap<>();
    private boolean everyColumn;

    Side(Source source, String alias) {
      this.source = source;
      this.alias = alias;
    }

    String column(SourceExpression term) {
      return alias + "." + columns.computeIfAbsent(term, unused -> "cairn__" + columns.size());
    }

    String select(String from) {
      String terms =
          columns.entrySet().stream()
              .map(
                  column ->
                      TimeSql.term(source, column.getKey(), relations) + " AS " + column.getValue())
              .collect(joining(", "));
      String list = terms.isEmpty() ? "*" : everyColumn ? "*, " + terms : terms;
      return "(SELECT %s FROM %s) %s".formatted(list, from, alias);
    }
  }
}
