package dev.cairn.resolve;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows of a source, with what is joined to them.
 *
 * @param spine whether the source is a time spine
 */
record JoinedScan(Facts facts, boolean spine) implements InputRows {
  @Override
  public String hash() {
    return facts.hash();
  }

  @Override
  public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    return select(wanted, scope, script, /* full= */ false);
  }

  /** With {@code full}, also gives the rows that only a joined source has. */
  String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script, boolean full) {
    // A custom grain, the only join on a time, is looked up. Its spine adds no rows of its own.
    RowsSql rows =
        new RowsSql(
            facts,
            facts.equals(GeneratedSpine.DAYS)
                ? new GeneratedSpine(script.relations(), scope.days())
                : script.relations(),
            join -> full && join.keys().get(0).right().grain().isEmpty());
    StringBuilder lookups = new StringBuilder();
    Map<RowValue, String> known = new HashMap<>();
    Function<RowValue, String> column =
        value ->
            known.computeIfAbsent(
                value,
                unused -> {
                  String field = rows.column(value.field(facts));
                  if (!(value instanceof RowValue.Lookup lookup)) {
                    return field;
                  }
                  String alias = "lookup" + known.size();
                  String table =
                      SideBySide.table(
                          lookup.metric(),
                          List.of(RowValue.Lookup.KEY),
                          TimeScope.EVERYTHING,
                          script);
                  lookups.append(
                      "\n%s JOIN %s %s ON %s = %s.%s"
                          .formatted(
                              full ? "FULL OUTER" : "LEFT",
                              table,
                              alias,
                              field,
                              alias,
                              RowValue.Lookup.KEY));
                  return lookedUp(lookup, field, alias);
                });
    List<String> columns = new ArrayList<>();
    for (RowValue value : new LinkedHashSet<>(wanted)) {
      String sql =
          value instanceof RowValue.Amount amount
              ? rows.guarded(
                  amount.expr(),
                  amount.aggregation(),
                  amount.guards().stream()
                      // A guard asks a filter about a row for the second time.
                      .filter(guard -> script.relations().decidesAlike(guard.render(hole -> "x")))
                      .map(guard -> guard.render(column))
                      .toList())
              : value instanceof RowValue.Computed computed
                  ? computed.sql().render(column)
                  : column.apply(value);
      columns.add(SqlBuilder.as(sql, script.column(value)));
    }
    List<String> withinDays =
        scope.withinDays(() -> rows.column(RowValue.Time.at(facts.grain()).field(facts)));
    String from = scope.untimed() ? rows.fromAll() : rows.from(scope.days());
    return script.step(
        spine ? "spine" : "rows",
        SqlBuilder.select(columns, from + lookups) + SqlBuilder.where(withinDays));
  }

  private static String lookedUp(RowValue.Lookup lookup, String key, String table) {
    String value = table + "." + SideBySide.VALUE;
    return lookup.metric() instanceof Computation.Defaulted defaulted
        ? "IF(%s IS NOT NULL AND %s.%s IS NULL, %s, %s)"
            .formatted(key, table, RowValue.Lookup.KEY, defaulted.value(), value)
        : value;
  }

  @Override
  public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
    Set<Field> fields =
        wanted.stream()
            .flatMap(
                value ->
                    value instanceof RowValue.Computed computed
                        ? computed.sql().holes().stream()
                        : Stream.of(value))
            .map(value -> value.field(facts))
            .collect(Collectors.toCollection(LinkedHashSet::new));
    return Stream.concat(
        facts.equals(GeneratedSpine.DAYS)
            ? Stream.empty()
            : Stream.of(new SourceUse(facts, fields, reach, spine)),
        wanted.stream()
            .distinct()
            .flatMap(
                value ->
                    value instanceof RowValue.Lookup lookup
                        ? lookup.metric().inputs(DayMapping.EVERY_DAY)
                        : Stream.empty()));
  }
}
