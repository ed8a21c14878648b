package dev.cairn.api;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeRange;
import dev.cairn.text.Jinja;
import dev.cairn.time.Times;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Metrics by dimensions, as the options of {@code cairn query} give them. Each method returns a
 * changed copy. Names may be separated by commas.
 */
public record Query(
    List<String> metrics,
    List<String> groupBy,
    List<String> where,
    Optional<String> start,
    Optional<String> end,
    List<String> orderBy,
    Optional<Integer> limit,
    List<String> having,
    Optional<ZoneId> timeZone,
    Optional<String> savedQuery) {
  public Query {
    having = List.copyOf(having);
    timeZone = timeZone.map(Times::canonical);
    metrics = List.copyOf(metrics);
    groupBy = List.copyOf(groupBy);
    where = List.copyOf(where);
    orderBy = List.copyOf(orderBy);
    if (limit.filter(rows -> rows < 0).isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_QUERY,
          "The limit must be a number of rows, not '%s'.".formatted(limit.get()));
    }
  }

  public static Query of(String... metrics) {
    return new Query(
        List.of(metrics),
        List.of(),
        List.of(),
        Optional.empty(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        Optional.empty());
  }

  /**
   * Asks what a saved query or a materialization does. Filters add to its own, and an order, a
   * limit or a zone replaces its own.
   */
  public static Query saved(String name) {
    return new Query(
        List.of(),
        List.of(),
        List.of(),
        Optional.empty(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        List.of(),
        Optional.empty(),
        Optional.of(name));
  }

  public Query groupBy(String... names) {
    return new Query(
        metrics,
        plus(groupBy, names),
        where,
        start,
        end,
        orderBy,
        limit,
        having,
        timeZone,
        savedQuery);
  }

  /** Adds a filter. All of them have to hold. */
  public Query where(String filter) {
    return new Query(
        metrics,
        groupBy,
        plus(where, filter),
        start,
        end,
        orderBy,
        limit,
        having,
        timeZone,
        savedQuery);
  }

  /** Adds a filter on the values of metrics. */
  public Query having(String filter) {
    return new Query(
        metrics,
        groupBy,
        where,
        start,
        end,
        orderBy,
        limit,
        plus(having, filter),
        timeZone,
        savedQuery);
  }

  /** Sets where days begin. */
  public Query timeZone(ZoneId zone) {
    return new Query(
        metrics, groupBy, where, start, end, orderBy, limit, having, Optional.of(zone), savedQuery);
  }

  /** Sets the first day or moment, in ISO 8601, inclusive. */
  public Query from(String time) {
    return new Query(
        metrics,
        groupBy,
        where,
        Optional.of(time),
        end,
        orderBy,
        limit,
        having,
        timeZone,
        savedQuery);
  }

  /** Sets the last day or moment, in ISO 8601, inclusive. */
  public Query to(String time) {
    return new Query(
        metrics,
        groupBy,
        where,
        start,
        Optional.of(time),
        orderBy,
        limit,
        having,
        timeZone,
        savedQuery);
  }

  /** A name with a leading {@code -} sorts descending. */
  public Query orderBy(String... names) {
    return new Query(
        metrics,
        groupBy,
        where,
        start,
        end,
        plus(orderBy, names),
        limit,
        having,
        timeZone,
        savedQuery);
  }

  public Query limit(int rows) {
    return new Query(
        metrics,
        groupBy,
        where,
        start,
        end,
        orderBy,
        Optional.of(rows),
        having,
        timeZone,
        savedQuery);
  }

  // What follows is for Cairn's own front ends, and may change in any release.

  /** Returns it with the filters of its saved query. */
  public MetricQuery metricQuery(Resolver resolver) {
    return withOwnFilters(resolver).under(savedFilters(resolver));
  }

  public List<LocatedText> savedFilters(Resolver resolver) {
    return savedQuery.map(name -> resolver.written(name).query().where()).orElse(List.of());
  }

  /** Returns the zone that it names, or else that of its saved query, if either has one. */
  public Optional<ZoneId> zone(Resolver resolver) {
    return timeZone.or(() -> savedQuery.flatMap(name -> resolver.written(name).zone()));
  }

  public MetricQuery withOwnFilters(Resolver resolver) {
    if (savedQuery.isPresent() && !(metrics.isEmpty() && groupBy.isEmpty())) {
      throw new UserError(
          ErrorCode.INVALID_QUERY,
          "A saved query has its own metrics and group-bys. Leave out those, or the saved query.");
    }
    Optional<Jinja> jinja =
        Stream.concat(where.stream(), having.stream())
            .flatMap(filter -> Jinja.inFilter(filter).stream())
            .findFirst();
    if (jinja.isPresent()) {
      throw new UserError(ErrorCode.INVALID_QUERY, jinja.get().refusal("A filter"));
    }
    MetricQuery own =
        new MetricQuery(
                LocatedText.ofNames(metrics),
                LocatedText.ofNames(groupBy),
                LocatedText.of(where),
                LocatedText.ofNames(orderBy),
                limit)
            .withHaving(LocatedText.of(having));
    return savedQuery.map(name -> own.about(resolver.written(name).query())).orElse(own);
  }

  public TimeRange range(ZoneId zone) {
    return new TimeRange(
        start.map(time -> Times.parse("The start time", time, zone)),
        end.map(time -> Times.parseEnd("The end time", time, zone)));
  }

  private static List<String> plus(List<String> first, String... more) {
    return Stream.concat(first.stream(), Stream.of(more)).toList();
  }
}
