package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;

import dev.cairn.Lakehouse;
import dev.cairn.Lakehouse.Outcome;
import dev.cairn.api.Cairn;
import dev.cairn.platform.Failures;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.live.DefinitionWatcher;
import dev.cairn.server.sql.Statement;
import dev.cairn.text.Json;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The server below its protocols. It stays up, so what it keeps has to follow every step. */
final class Server implements AutoCloseable {
  private final DefinitionWatcher definitions;
  private final Engine engine;

  /** Each setting is {@code key=value}. */
  Server(Lakehouse lake, List<String> settings) {
    Cairn.Builder builder =
        Cairn.builder()
            .definitions(lake.definitions().toString())
            .warehouse(lake.warehouse().toString())
            .spark(Lakehouse.spark());
    settings.stream()
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    Cairn cairn = builder.build();
    definitions = new DefinitionWatcher(cairn, line -> {});
    engine = new Engine(definitions, ServeSettings.of(cairn.platform().settings()));
  }

  /** Asks as over HTTP, unless SQL is wanted and can say it. */
  Outcome ask(Question question, Project project, boolean inSql) {
    Setup setup = project.setup();
    definitions.look();
    Optional<String> sql = sql(question, setup).filter(text -> inSql);
    try {
      return new Outcome(
          0,
          Json.write(
              sql.map(text -> engine.sql(Statement.of(text), List.of(), engine.request(User.LOCAL)))
                  .orElseGet(
                      () ->
                          engine.query(
                              request(question, setup).timeZone(project.zone()),
                              engine.request(User.LOCAL)))
                  .json(project.zone())),
          "");
    } catch (Exception e) {
      return new Outcome(
          1,
          "",
          sql.orElse("")
              + "\n"
              + Failures.explain(e)
                  .map(Throwable::getMessage)
                  .orElseGet(() -> ExceptionUtils.getStackTrace(e)));
    }
  }

  private static dev.cairn.api.Query request(Question question, Setup setup) {
    Slice slice = question.slice();
    return new dev.cairn.api.Query(
        List.copyOf(question.metrics().keySet()),
        question.groupBy(setup),
        slice.filters().stream().map(filter -> filter.sql(question.names(setup))).toList(),
        slice.range().map(days -> days.first().toString()),
        slice.range().map(days -> days.last().toString()),
        List.of(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        Optional.empty());
  }

  static Optional<String> sql(Question question, Setup setup) {
    Slice slice = question.slice();
    Names names = question.names(setup);
    List<Optional<String>> conditions = new ArrayList<>();
    slice.filters().forEach(filter -> conditions.add(condition(filter, names)));
    slice
        .range()
        .map(slice.period().orElse(Period.DAY)::widen)
        .ifPresent(
            days ->
                conditions.add(
                    Optional.of(
                        "metric_time >= '%s' AND metric_time < '%s'"
                            .formatted(days.first(), days.last().plusDays(1)))));
    // SQL has only dbt's rules for a filter under an offset, and for a window without time.
    boolean ruleDiffers =
        question.metrics().values().stream()
            .anyMatch(
                metric ->
                    metric instanceof CumulativeMetric
                        ? slice.period().isEmpty()
                        : metric instanceof OffsetMetric
                            && !names.dbt()
                            && slice.filters().stream().anyMatch(Filter::onTime));
    if (conditions.contains(Optional.<String>empty())
        || ruleDiffers
        || setup.has(Feature.OWN_ZONE)) {
      return Optional.empty();
    }
    return Optional.of(
        "SELECT %s FROM all_metrics%s"
            .formatted(
                Stream.concat(
                        question.groupBy(setup).stream(), question.metrics().keySet().stream())
                    .map(name -> '"' + name + '"')
                    .collect(joining(", ")),
                conditions.isEmpty()
                    ? ""
                    : conditions.stream()
                        .map(Optional::get)
                        .collect(joining(" AND ", " WHERE ", ""))));
  }

  private static Optional<String> condition(Filter filter, Names names) {
    if (filter instanceof Filter.Since since) {
      return Optional.of("%s >= '%s'".formatted(names.of(since.period()), since.day()));
    }
    return filter instanceof Filter.Is is
        ? comparison(is.value()).map(text -> names.of(is.attribute()) + text)
        : Optional.empty();
  }

  private static Optional<String> comparison(Object value) {
    if (value == null) {
      return Optional.of(" IS NULL");
    } else if (value instanceof String || value instanceof LocalDate) {
      return Optional.of(" = '" + value.toString().stripTrailing().replace("'", "''") + "'");
    }
    return value instanceof Boolean
            || value instanceof Integer
            || value instanceof Long
            || value instanceof BigDecimal
        ? Optional.of(" = " + value)
        : Optional.empty();
  }

  @Override
  public void close() {
    engine.close();
  }
}
