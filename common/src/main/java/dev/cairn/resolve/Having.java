package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.text.SqlTokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A query's filters on the values of metrics. They apply to its rows before the order and the
 * limit.
 *
 * @param conditions SQL over the columns of the metrics
 * @param hidden the metrics that only these filters name. They are computed as if they were asked
 *     for, and are not output
 */
public record Having(List<String> conditions, List<LocatedText> hidden) {
  static final Having NONE = new Having(List.of(), List.of());
  private static final Set<String> AGGREGATES = Set.of("sum", "count", "avg", "min", "max");

  /** Looks no name up. */
  public static Having of(MetricQuery query) {
    query.having().forEach(Having::refuseAggregates);
    Map<String, LocatedText> named = new LinkedHashMap<>();
    List<String> conditions =
        query.having().stream()
            .map(
                filter ->
                    Resolver.names(filter)
                        .render(
                            written -> {
                              LocatedText name = QueryBinder.plain(written.name());
                              named.putIfAbsent(name.text(), name);
                              return quote(name.text());
                            }))
            .toList();
    query.metrics().forEach(metric -> named.remove(QueryBinder.plain(metric).text()));
    return new Having(conditions, List.copyOf(named.values()));
  }

  private static void refuseAggregates(LocatedText filter) {
    List<SqlTokens.Token> words = SqlTokens.words(filter.text());
    for (int i = 1; i < words.size(); i++) {
      String function = words.get(i - 1).name();
      if (words.get(i).text().equals("(") && AGGREGATES.contains(function)) {
        throw ErrorCollector.at(
            filter.position(),
            "Metrics are aggregated already, so 'having' takes no %s(). Compare the metric itself, as in 'revenue > 1000'."
                .formatted(function));
      }
    }
  }

  /** Returns the query whose rows it filters. */
  public MetricQuery input(MetricQuery query) {
    return query.withMetrics(ProjectIndex.concat(query.metrics(), hidden)).withHaving(List.of());
  }

  public boolean hides(String column) {
    return hidden.stream().anyMatch(metric -> metric.text().equals(column));
  }
}
