package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.text.Spelling;
import dev.cairn.text.SqlTokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One of dbt's calls, such as {@code TimeDimension('metric_time', 'day').descending(True)}. */
final class JinjaCall {
  private static final Map<String, List<String>> PARAMETERS =
      Map.of(
          "Dimension", List.of("name", "entity_path"),
          "TimeDimension", List.of("name", "grain", "entity_path", "descending", "date_part"),
          "Entity", List.of("name", "entity_path"),
          "Metric", List.of("name", "group_by"));
  private static final Set<String> METHODS = Set.of("grain", "date_part", "descending");
  private static final Map<String, String> KEYWORDS =
      Map.of(
          "dimension_name", "name",
          "time_dimension_name", "name",
          "entity_name", "name",
          "metric_name", "name",
          "time_granularity_name", "grain",
          "date_part_name", "date_part");

  private final LocatedText written;
  private final Deque<SqlTokens.Token> tokens = new ArrayDeque<>();
  private final Map<String, List<String>> arguments = new HashMap<>();
  private final String function;

  /** Reads a call, with or without braces around it. */
  JinjaCall(LocatedText written) {
    this.written = written;
    SqlTokens.of(written.text().strip().replaceAll("^\\{\\{-?|-?}}$", "")).stream()
        .filter(token -> token.kind() != SqlTokens.Kind.BLANK)
        .forEach(tokens::add);
    this.function = next().text();
    List<String> parameters = PARAMETERS.get(function);
    if (parameters == null) {
      throw unreadable(Spelling.hint(function, PARAMETERS.keySet()));
    }
    readArguments(parameters);
    while (accept(".")) {
      String method = next().text();
      if (!METHODS.contains(method)) {
        throw unreadable(Spelling.hint(method, METHODS));
      }
      readArguments(List.of(method));
    }
    if (!tokens.isEmpty() || argument("name").isEmpty()) {
      throw unreadable("");
    }
  }

  static boolean isCall(String text) {
    return text.contains("(");
  }

  boolean isMetric() {
    return function.equals("Metric");
  }

  boolean descending() {
    return argument("descending").contains("true");
  }

  List<String> groupBy() {
    return argument("group_by");
  }

  /** Returns the name as a query would write it: with its path in front and its cut behind. */
  LocatedText name() {
    List<String> cut =
        argument("date_part").isEmpty()
            ? argument("grain")
            : List.of("extract_" + argument("date_part").get(0));
    String name =
        Stream.of(argument("entity_path"), argument("name"))
            .flatMap(List::stream)
            .collect(joining(FieldReference.SEPARATOR));
    String suffix = cut.isEmpty() ? "" : FieldReference.SEPARATOR + cut.get(0);
    return new LocatedText(name.endsWith(suffix) ? name : name + suffix, written.position());
  }

  private List<String> argument(String name) {
    return arguments.getOrDefault(name, List.of());
  }

  private void readArguments(List<String> parameters) {
    if (!accept("(")) {
      throw unreadable("");
    }
    for (int i = 0; !accept(")"); i++) {
      SqlTokens.Token first = next();
      String parameter = i < parameters.size() ? parameters.get(i) : "";
      if (accept("=")) {
        parameter = KEYWORDS.getOrDefault(first.text(), first.text());
        first = next();
      }
      if (!parameters.contains(parameter)) {
        throw unreadable("");
      }
      List<String> values = new ArrayList<>();
      if (first.text().equals("[")) {
        while (!accept("]")) {
          values.add(value(next()));
          accept(",");
        }
      } else if (!first.text().equals("None")) {
        values.add(value(first));
      }
      arguments.put(parameter, values);
      accept(",");
    }
  }

  private String value(SqlTokens.Token token) {
    if (token.kind() == SqlTokens.Kind.TEXT) {
      return token.text().substring(1, token.text().length() - 1).strip().toLowerCase(Locale.ROOT);
    }
    if (!token.name().equals("true") && !token.name().equals("false")) {
      throw unreadable("");
    }
    return token.name();
  }

  private boolean accept(String symbol) {
    boolean found = !tokens.isEmpty() && tokens.getFirst().text().equals(symbol);
    if (found) {
      tokens.removeFirst();
    }
    return found;
  }

  private SqlTokens.Token next() {
    if (tokens.isEmpty()) {
      throw unreadable("");
    }
    return tokens.removeFirst();
  }

  private UserError unreadable(String hint) {
    return ErrorCollector.at(
        written.position(),
        "Cannot read %s.%s"
            .formatted(
                written.text().replaceAll("\\s+", " "),
                hint.isEmpty()
                    ? " Write Dimension('a__b'), TimeDimension('metric_time', 'day'), Entity('e') or Metric('m', group_by=['e'])."
                    : hint));
  }
}
