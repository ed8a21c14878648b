package dev.cairn.audit;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeRange;
import dev.cairn.store.RecordedCommit;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A query as an earlier table can answer it: by the names of its columns, since a metric may have
 * had another definition then, or have none today.
 *
 * @param times those of the dimensions that are metric time, finest first
 * @param order the columns to sort by, and whether descending
 * @param resolved the query under today's definitions, if they have all its metrics
 */
record EarlierQuestion(
    List<String> dimensions,
    List<ResolvedQuery.TimeColumn> times,
    List<String> metrics,
    DaySet days,
    Map<String, Boolean> order,
    Optional<ResolvedQuery> resolved) {
  private static final String METRIC_TIME = "metric_time";

  static EarlierQuestion of(Graph graph, MetricQuery query, TimeRange range) {
    Set<String> defined =
        graph.project().metrics().stream().map(Metric::name).collect(Collectors.toSet());
    List<String> metrics = names(query.metrics());
    if (metrics.isEmpty()) {
      throw new UserError(ErrorCode.INVALID_QUERY, "--as-of needs at least one metric.");
    }
    if (defined.containsAll(metrics)) {
      AdHocQuery question = graph.resolver().question(query, range);
      ResolvedQuery resolved = question.resolved().orElseThrow();
      if (question.isSettled() && question.days().isEmpty()) {
        throw new UserError(
            ErrorCode.INVALID_QUERY, "With --as-of, a range is made of whole days.");
      }
      return new EarlierQuestion(
          resolved.dimensions(),
          resolved.times(),
          resolved.metrics().stream().map(ResolvedQuery.MetricColumn::name).toList(),
          question.touchedDays(),
          question.order(),
          Optional.of(resolved));
    }
    List<String> dimensions = names(query.groupBy());
    List<ResolvedQuery.TimeColumn> times =
        dimensions.stream()
            .flatMap(
                name ->
                    grainOf(name)
                        .map(
                            grain ->
                                new ResolvedQuery.TimeColumn(
                                    name, grain.in(graph.resolver().week())))
                        .stream())
            .sorted(Comparator.comparing(ResolvedQuery.TimeColumn::grain))
            .toList();
    DaySet days =
        DaySet.between(
            range.start().map(LocalDateTime::toLocalDate).orElse(DayRange.MIN),
            range.end().map(LocalDateTime::toLocalDate).orElse(DayRange.MAX));
    Map<String, Boolean> order = new LinkedHashMap<>();
    names(query.orderBy())
        .forEach(name -> order.put(name.replaceFirst("^-", ""), name.startsWith("-")));
    dimensions.forEach(name -> order.putIfAbsent(name, false));
    return new EarlierQuestion(
        dimensions,
        times,
        metrics,
        times.isEmpty() ? days : days.widen(times.get(0).grain()),
        order,
        Optional.empty());
  }

  /** Returns the grain of a name for metric time. */
  static Optional<Grain> grainOf(String name) {
    return name.equals(METRIC_TIME)
        ? Optional.of(Grain.DAY)
        : Optional.of(name)
            .filter(text -> text.startsWith(METRIC_TIME + "__"))
            .flatMap(text -> Grain.named(text.substring(METRIC_TIME.length() + 2)));
  }

  private static List<String> names(List<LocatedText> written) {
    return written.stream()
        .map(name -> name.text().strip().toLowerCase(Locale.ROOT))
        .distinct()
        .toList();
  }

  /** Returns the table's column for each of the dimensions, if it has just those. */
  Optional<Map<String, String>> columnsIn(RecordedCommit.Contents table) {
    Map<String, String> columns = new LinkedHashMap<>();
    dimensions.forEach(name -> columns.put(name, name));
    for (ResolvedQuery.TimeColumn time : times) {
      table.times().stream()
          .filter(own -> own.grain() == time.grain())
          .findFirst()
          .ifPresent(own -> columns.put(time.name(), own.name()));
    }
    return Optional.of(columns)
        .filter(found -> Set.copyOf(found.values()).equals(Set.copyOf(table.dimensions())));
  }

  /**
   * Returns a filter as SQL over the answer's dimensions, and refuses one that would not just pick
   * rows.
   */
  String filter(LocatedText filter) {
    List<Optional<Formula>> formulas =
        resolved.stream()
            .flatMap(query -> query.metrics().stream())
            .map(ResolvedQuery.MetricColumn::formula)
            .toList();
    if (formulas.stream().anyMatch(Optional::isEmpty)) {
      throw new UserError(
          ErrorCode.CANNOT_ANSWER,
          "With --as-of, only simple, ratio, derived and cumulative metrics take a filter, since it would change the others' values. Leave it out.");
    }
    boolean ownDays =
        resolved.isPresent()
            && formulas.stream()
                .flatMap(Optional::stream)
                .flatMap(Formula::leaves)
                .allMatch(leaf -> leaf.window().isEmpty());
    return Resolver.render(
        filter,
        name -> {
          Optional<ResolvedQuery.TimeColumn> time =
              times.stream()
                  .filter(
                      own ->
                          own.name().equals(name)
                              || grainOf(name).filter(own.grain().standard()::equals).isPresent())
                  .findFirst();
          if (time.isPresent() ? ownDays : dimensions.contains(name)) {
            return quote(time.map(ResolvedQuery.TimeColumn::name).orElse(name));
          }
          throw new UserError(
              ErrorCode.CANNOT_ANSWER,
              "With --as-of, a filter picks among the rows of a stored table, so it cannot read '%s'. Group by that too, or for a time give --start-time and --end-time."
                  .formatted(name));
        });
  }
}
