package dev.cairn.starter;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.model.Origin;
import dev.cairn.model.TableName;
import dev.cairn.starter.SourceProfile.Column;
import dev.cairn.text.Json;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The YAML of a source, its metrics and one materialization. */
final class Draft {
  private static final int MOST_DIMENSIONS = 2;
  private static final int MOST_VALUES = 50;
  private static final int MOST_METRICS = 20;

  private final String name;
  private final ColumnRoles roles;
  private final NameGenerator elements = new NameGenerator(List.of());
  private final NameGenerator measures;
  private final List<String> lines = new ArrayList<>();
  private final List<String> metrics = new ArrayList<>();
  private final List<String> groupBy = new ArrayList<>(List.of("metric_time"));
  private final List<String> notes;

  /**
   * {@code taken} are the names of the project's measures and metrics. {@code today} stands in for
   * a missing time.
   */
  Draft(String name, Origin origin, ColumnRoles roles, Collection<String> taken, LocalDate today) {
    this.name = name;
    this.roles = roles;
    this.measures = new NameGenerator(taken);
    this.notes = new ArrayList<>(roles.notes());
    lines.addAll(List.of("data_source:", "  name: " + scalar(name), "  " + origin(origin)));
    dimensions(today);
    identifiers();
    measures();
    materialization();
  }

  List<String> metrics() {
    return metrics;
  }

  List<String> notes() {
    return notes;
  }

  String text() {
    Stream<String> comments =
        Stream.concat(
                Stream.of(
                    "Written by cairn init, which guessed what each column is for. Change what does not fit."),
                notes.stream())
            .map(note -> "# " + note.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " "));
    return Stream.concat(comments, lines.stream()).collect(joining("\n"));
  }

  private static String origin(Origin origin) {
    if (origin instanceof Origin.File file) {
      String options =
          new TreeMap<>(file.options())
              .entrySet().stream()
                  .map(option -> scalar(option.getKey()) + ": " + scalar(option.getValue()))
                  .collect(joining(", "));
      return "file: {path: %s, format: %s%s}"
          .formatted(
              scalar(file.path()),
              file.format(),
              options.isEmpty() ? "" : ", options: {" + options + "}");
    }
    TableName table = ((Origin.Table) origin).name();
    return "sql_table: "
        + scalar(
            table.parts().stream().allMatch(part -> part.matches("\\w+"))
                ? table.toString()
                : table.sql());
  }

  private void dimensions(LocalDate today) {
    List<ColumnRoles.Time> times = roles.times();
    if (times.isEmpty()) {
      notes.add(
          "No column holds a time, so every row counts for %s. If rows have a time, put it into the expr of 'as_of'."
              .formatted(today));
      times = List.of(new ColumnRoles.Time("as_of", literal(today)));
    }
    lines.add("  dimensions:");
    for (int i = 0; i < times.size(); i++) {
      item(
          elements.next(times.get(i).name()),
          times.get(i).expr(),
          "type: time, type_params: {%stime_granularity: day}"
              .formatted(i == 0 ? "is_primary: true, " : ""));
    }
    for (Column column : roles.categories()) {
      String dimension = elements.next(column.name());
      item(dimension, quote(column.name()), "type: categorical");
      if (groupBy.size() <= MOST_DIMENSIONS
          && !column.isNumber()
          && column.distinct() > 1
          && column.distinct() <= MOST_VALUES) {
        groupBy.add(dimension);
      }
    }
  }

  private void identifiers() {
    if (roles.key().isPresent() || !roles.references().isEmpty()) {
      lines.add("  identifiers:");
    }
    roles
        .key()
        .ifPresent(key -> item(elements.next(entity(key)), quote(key.name()), "type: primary"));
    roles
        .references()
        .forEach(key -> item(elements.next(entity(key)), quote(key.name()), "type: foreign"));
  }

  /** Names an entity so that {@code customer_id} here meets {@code id} in {@code customers}. */
  private String entity(Column key) {
    String words = NameGenerator.words(key.name());
    return words.equals("id")
        ? name.replaceFirst("(?<=[^s])s$", "")
        : words.replaceFirst("_(id|key)$", "");
  }

  private void measures() {
    lines.add("  measures:");
    measure("rows", "1", "sum");
    for (Column column : roles.amounts()) {
      measure("total " + column.name(), quote(column.name()), "sum");
      measure("mean " + column.name(), quote(column.name()), "average");
    }
    roles
        .references()
        .forEach(key -> measure("distinct " + entity(key), quote(key.name()), "count_distinct"));
  }

  private void measure(String what, String expr, String aggregation) {
    String measure = measures.next(name + " " + what);
    metrics.add(measure);
    item(measure, expr, "agg: " + aggregation + ", create_metric: true");
  }

  private void materialization() {
    String rows = metrics.get(0);
    String week = measures.next(name + " rows 7d");
    lines.add(
        """
        ---
        metric:
          name: %s
          description: The rows of the last seven days.
          type: cumulative
          type_params: {measures: [%s], window: 7 days}
        ---
        materialization:
          name: %s_daily
          metrics: %s
          dimensions: %s
          destinations:
            - {location: DW, rollups: [[metric_time__month]]}"""
            .formatted(
                week,
                rows,
                name,
                list(metrics.stream().limit(MOST_METRICS)),
                list(groupBy.stream())));
  }

  private void item(String item, String expr, String more) {
    // A bare word could be one of SQL's own, such as current_date.
    String shown =
        expr.matches("(?i)`(?!current_|session_|(user|null|true|false)`)[a-z_]\\w*`")
            ? expr.replace("`", "")
            : expr;
    lines.add(
        "    - {name: %s, %s%s}"
            .formatted(
                scalar(item),
                expr.equals(quote(item)) ? "" : "expr: " + scalar(shown) + ", ",
                more));
  }

  private static String list(Stream<String> items) {
    return items.map(Draft::scalar).collect(joining(", ", "[", "]"));
  }

  /** A JSON string is a YAML one, once the characters that YAML does not allow are escaped too. */
  private static String scalar(String text) {
    return text.matches("(?i)(?!null$)[\\p{L}_.][\\p{L}\\p{N}_./-]*")
        ? text
        : Pattern.compile("[\\x7F-\\x9F\\uFFFE\\uFFFF]")
            .matcher(Json.write(text))
            .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }
}
