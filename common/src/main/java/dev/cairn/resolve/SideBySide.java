package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts computations side by side, one row for each group. Measures over the same rows share one
 * aggregation. The parts are stacked and grouped instead of joined, so that NULL matches NULL and
 * hundreds of metrics cost one shuffle.
 */
final class SideBySide {
  /** The column that holds the value of a single computation. */
  static final String VALUE = "metric__value";

  /**
   * SQL over the combined row.
   *
   * @param present TRUE where the computation has a row for the group, otherwise NULL
   */
  record Cell(String value, String present) {}

  /** Joins are part of the key, since one that is not unique would repeat the others' rows. */
  private record Key(InputRows rows, Map<String, RowValue> groups, Set<Join> joins) {}

  private record Part(String step, List<String> columns) {}

  private final List<String> groups;
  private final TimeScope scope;
  private final SqlBuilder script;
  private final Map<Key, Map<MeasureComputation, Cell>> aggregations = new LinkedHashMap<>();
  private final Map<List<Object>, String> presences = new HashMap<>();
  private final Map<String, Cell> tables = new LinkedHashMap<>();

  private SideBySide(List<String> groups, TimeScope scope, SqlBuilder script) {
    this.groups = groups;
    this.scope = scope;
    this.script = script;
  }

  /** Adds a step with the groups and one computation, as {@link #VALUE}, and returns it. */
  static String table(
      Computation computation, List<String> groups, TimeScope scope, SqlBuilder script) {
    return script.step("metric", select(Map.of(VALUE, computation), groups, scope, script));
  }

  /** Returns a query for the groups that any of the computations has, with a column for each. */
  static String select(
      Map<String, Computation> computations,
      List<String> groups,
      TimeScope scope,
      SqlBuilder script) {
    SideBySide combination = new SideBySide(groups, scope, script);
    List<String> columns = new ArrayList<>(combination.quotedGroups());
    List<Cell> cells = new ArrayList<>();
    computations.forEach(
        (name, computation) -> {
          Cell cell = computation.cell(combination);
          cells.add(cell);
          columns.add(SqlBuilder.as(cell.value(), quote(name)));
        });
    return SqlBuilder.select(columns, combination.stack()) + SqlBuilder.where(List.of(any(cells)));
  }

  static String any(List<Cell> cells) {
    List<String> flags = cells.stream().map(Cell::present).distinct().toList();
    return flags.size() == 1 ? flags.get(0) : "coalesce(" + String.join(", ", flags) + ")";
  }

  static String all(List<Cell> cells) {
    List<String> flags = cells.stream().map(Cell::present).distinct().toList();
    return flags.size() == 1 ? flags.get(0) : "(" + String.join(" AND ", flags) + ")";
  }

  List<String> groups() {
    return groups;
  }

  TimeScope scope() {
    return scope;
  }

  SqlBuilder script() {
    return script;
  }

  Cell add(MeasureComputation aggregated) {
    Key key = new Key(aggregated.rows(), aggregated.groups(), aggregated.filterJoins());
    String present =
        presences.computeIfAbsent(
            List.of(key, aggregated.filters()), unused -> script.newColumn("has_rows"));
    return aggregations
        .computeIfAbsent(key, unused -> new LinkedHashMap<>())
        .computeIfAbsent(
            aggregated,
            unused -> new Cell(script.newColumn(aggregated.amount().label() + "_total"), present));
  }

  /** Adds a step that has the groups and {@link #VALUE}. */
  Cell add(String step) {
    return tables.computeIfAbsent(
        step, unused -> new Cell(script.newColumn("value"), script.newColumn("has_rows")));
  }

  private String stack() {
    List<Part> parts = new ArrayList<>();
    aggregations.forEach((key, cells) -> parts.add(aggregate(key, cells)));
    tables.forEach(
        (step, cell) -> {
          List<String> columns =
              List.of(SqlBuilder.as(VALUE, cell.value()), SqlBuilder.as("TRUE", cell.present()));
          parts.add(
              new Part(
                  script.step(
                      "named",
                      SqlBuilder.select(ProjectIndex.concat(quotedGroups(), columns), step)),
                  List.of(cell.value(), cell.present())));
        });
    if (parts.size() == 1) {
      return parts.get(0).step();
    }
    List<String> columns = parts.stream().flatMap(part -> part.columns().stream()).toList();
    String stacked =
        parts.stream()
            .map(
                part ->
                    "SELECT %s FROM %s"
                        .formatted(
                            Stream.concat(
                                    quotedGroups().stream(),
                                    columns.stream()
                                        .map(
                                            column ->
                                                part.columns().contains(column)
                                                    ? column
                                                    : SqlBuilder.as("NULL", column)))
                                .collect(joining(", ")),
                            part.step()))
            .collect(joining("\nUNION ALL\n"));
    List<String> merged =
        columns.stream().map(column -> SqlBuilder.as("max(" + column + ")", column)).toList();
    return script.step(
        "combined",
        SqlBuilder.select(
                ProjectIndex.concat(quotedGroups(), merged), script.step("stacked", stacked))
            + SqlBuilder.groupBy(quotedGroups()));
  }

  private Part aggregate(Key key, Map<MeasureComputation, Cell> cells) {
    List<String> shared =
        new ArrayList<>(script.conditions(cells.keySet().iterator().next().filters()));
    cells.keySet().forEach(aggregated -> shared.retainAll(script.conditions(aggregated.filters())));
    boolean finished = key.rows() instanceof InputRows.Finished;
    Map<String, String> outputs = new LinkedHashMap<>();
    cells.forEach(
        (aggregated, cell) -> {
          String own =
              script.conditions(aggregated.filters()).stream()
                  .filter(filter -> !shared.contains(filter))
                  .collect(joining(" AND "));
          String amount = script.column(aggregated.amount());
          String value =
              finished
                  ? amount
                  : aggregated
                      .amount()
                      .aggregation()
                      .sql(own.isEmpty() ? amount : when(own, amount));
          // Without group-bys there is one row, whether any row passes or not.
          boolean always = own.isEmpty() || groups.isEmpty();
          String present =
              always ? "TRUE" : finished ? when(own, "TRUE") : "max(" + when(own, "TRUE") + ")";
          outputs.put(cell.value(), always ? value : when(present, value));
          outputs.put(cell.present(), present);
        });
    List<RowValue> wanted =
        cells.keySet().stream()
            .flatMap(aggregated -> aggregated.values().stream())
            .distinct()
            .toList();
    List<String> columns = new ArrayList<>();
    groups.forEach(
        group ->
            columns.add(
                SqlBuilder.as(
                    script.column(requireNonNull(key.groups().get(group))), quote(group))));
    outputs.forEach((column, sql) -> columns.add(SqlBuilder.as(sql, column)));
    String sql =
        SqlBuilder.select(columns, script.rowsOfMeasure(key.rows(), wanted, scope))
            + SqlBuilder.where(shared)
            + SqlBuilder.groupBy(finished ? List.of() : script.columns(key.groups().values()));
    return new Part(script.step("aggregated", sql), List.copyOf(outputs.keySet()));
  }

  private static String when(String condition, String value) {
    return "CASE WHEN " + condition + " THEN " + value + " END";
  }

  private List<String> quotedGroups() {
    return groups.stream().map(Sql::quote).toList();
  }
}
