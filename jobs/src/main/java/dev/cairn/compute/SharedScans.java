package dev.cairn.compute;

import static java.util.Objects.requireNonNull;

import dev.cairn.compute.kernel.AggregationBuilder;
import dev.cairn.compute.kernel.AggregationRunner;
import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.model.Source;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.LoggerFactory;

/**
 * Reads each source once for everything that some computations want of it. Computations share a
 * scan when they read the same days. If a shared scan fails, each reads on its own, so that only
 * the one at fault fails.
 */
public final class SharedScans {
  private final Sources sources;
  private final DimensionLookups lookups;
  private final BatchCache batchCache;
  private final Map<Key, Scan> scans = new LinkedHashMap<>();

  /** {@code days} are those that are wanted and have rows. */
  private record Key(Facts facts, Optional<Formula.Window> window, DaySet days) {}

  public SharedScans(Sources sources, DimensionLookups lookups, BatchCache batchCache) {
    this.sources = sources;
    this.lookups = lookups;
    this.batchCache = batchCache;
  }

  /** Returns where the results are kept. */
  public BatchCache batchCache() {
    return batchCache;
  }

  /** Takes one computation's requests. Nothing is read until an answer is first asked for. */
  Map<AggregationRequest, Supplier<CountedRows>> add(
      List<AggregationRequest> aggregationRequests,
      Function<Facts, NavigableMap<LocalDate, Long>> bytes) {
    Map<AggregationRequest, Supplier<CountedRows>> answers = new LinkedHashMap<>();
    Map<Key, Scan> own = new HashMap<>();
    for (AggregationRequest aggregationRequest : aggregationRequests) {
      DaySet days =
          DaySet.union(
              aggregationRequests.stream()
                  .filter(
                      other ->
                          other.facts().equals(aggregationRequest.facts())
                              && other.window().equals(aggregationRequest.window()))
                  .map(AggregationRequest::days));
      NavigableMap<LocalDate, Long> sizes = bytes.apply(aggregationRequest.facts());
      Key shared =
          new Key(
              aggregationRequest.facts(),
              aggregationRequest.window(),
              days.intersect(DaySet.of(sizes.keySet())));
      Scan scan = scans.computeIfAbsent(shared, key -> new Scan(key, sizes));
      Scan alone = own.computeIfAbsent(shared, key -> new Scan(key, sizes));
      scan.aggregationRequests.add(aggregationRequest);
      alone.aggregationRequests.add(aggregationRequest);
      answers.put(
          aggregationRequest, () -> requireNonNull(scan.answersOr(alone).get(aggregationRequest)));
    }
    return answers;
  }

  /** Returns SQL for the value that an aggregate takes from a row: NULL where a filter fails. */
  static String valueOf(Aggregate aggregate, RowsSql rows, Function<Field, String> column) {
    return valueOf(aggregate, rows, column, Optional.empty());
  }

  private static String valueOf(
      Aggregate aggregate, RowsSql rows, Function<Field, String> column, Optional<String> guard) {
    return rows.guarded(
        aggregate.expr(),
        aggregate.aggregation(),
        Stream.concat(
                guard.stream(), aggregate.filters().stream().map(filter -> filter.render(column)))
            .toList());
  }

  private final class Scan {
    private final Key key;

    private final NavigableMap<LocalDate, Long> bytes;
    private final Set<AggregationRequest> aggregationRequests = new LinkedHashSet<>();
    private final Lazy<Map<AggregationRequest, CountedRows>> answers;
    private boolean failed;

    Scan(Key key, NavigableMap<LocalDate, Long> bytes) {
      this.key = key;
      this.bytes = bytes;
      Source source = key.facts().source();
      this.answers =
          new Lazy<>(
              () ->
                  Failures.during(
                      "%s: Source '%s' cannot be aggregated"
                          .formatted(source.position(), source.name()),
                      this::run));
    }

    /** {@code alone} has the requests of one computation, which may be all of this scan's. */
    synchronized Map<AggregationRequest, CountedRows> answersOr(Scan alone) {
      if (!failed) {
        try {
          return answers.get();
        } catch (Exception e) {
          if (alone.aggregationRequests.equals(aggregationRequests)) {
            throw e;
          }
          RequestContext.checkNotCancelled();
          LoggerFactory.getLogger(SharedScans.class)
              .info("The shared scan of {} failed", key.facts().source().name(), e);
          failed = true;
        }
      }
      return alone.answers.get();
    }

    private Map<AggregationRequest, CountedRows> run() {
      RowsSql rows = new RowsSql(key.facts(), lookups);
      UnaryOperator<Field> rewrite =
          lookups.rewriting(
              key.facts(),
              aggregationRequests.stream().flatMap(AggregationRequest::fields).toList(),
              batchCache);
      Function<Field, String> column = rewrite.andThen(rows::column);
      AggregationBuilder builder = new AggregationBuilder();
      Map<AggregationRequest, Function<BatchCache.Kept, CountedRows>> cuts = new LinkedHashMap<>();
      for (AggregationRequest aggregationRequest : aggregationRequests) {
        Map<String, String> groups = new LinkedHashMap<>();
        aggregationRequest.groups().forEach((name, field) -> groups.put(name, column.apply(field)));
        for (Field field : aggregationRequest.groups().values()) {
          lookups
              .numbered(rewrite.apply(field))
              .ifPresent(
                  text ->
                      builder.number(
                          column.apply(field), rows.column(text.number()), text.dictionary()));
        }
        Map<String, AggregationBuilder.Requested> asks = new LinkedHashMap<>();
        aggregationRequest
            .outputs()
            .forEach((name, output) -> asks.put(name, ask(output, rows, column)));
        AggregationBuilder.Grouping cut =
            builder.add(aggregationRequest.grain(), aggregationRequest.days(), groups, asks);
        cuts.put(
            aggregationRequest,
            outcome ->
                new CountedRows(
                    cut.from(outcome.rows()), outcome.counts().getOrDefault(cut.level(), 0L)));
      }
      DaySet days = DaySet.union(aggregationRequests.stream().map(AggregationRequest::days));
      DaySet read = key.window().map(window -> window.reach().reads(days)).orElse(days);
      Function<String, Dataset<Row>> select =
          columns ->
              CumulativeWindows.spread(
                  sources.session().sql("SELECT " + columns + " FROM " + rows.from(read)),
                  key.window(),
                  days);
      BatchCache.Kept outcome =
          AggregationRunner.run(
              builder.build(rows.day(), Optional.empty(), select, bytes, read), batchCache);
      return aggregationRequests.stream()
          .collect(
              Collectors.toMap(
                  aggregationRequest -> aggregationRequest,
                  aggregationRequest ->
                      requireNonNull(cuts.get(aggregationRequest)).apply(outcome)));
    }

    private AggregationBuilder.Requested ask(
        AggregationRequest.Output output, RowsSql rows, Function<Field, String> column) {
      Aggregate aggregate = output.aggregate();
      return new AggregationBuilder.Requested(
          output.reduction(),
          valueOf(
              aggregate,
              rows,
              column,
              fewDaysOf(aggregate).map(days -> TimeSql.within(rows.day(), days))),
          sources.typeOf(key.facts().source(), aggregate.inputSql()));
    }

    /**
     * Returns the days on which a computed value is wanted, if they are the lesser part of the
     * scan. That is so where a distinct count reads days whose sums are maintained row by row.
     */
    private Optional<DaySet> fewDaysOf(Aggregate aggregate) {
      if (key.window().isPresent() || !RowsSql.canGuard(aggregate.expr())) {
        return Optional.empty();
      }
      DaySet wanted =
          DaySet.union(
              aggregationRequests.stream()
                  .filter(
                      request ->
                          request.outputs().values().stream()
                              .anyMatch(output -> output.aggregate().equals(aggregate)))
                  .map(AggregationRequest::days));
      return 2 * wanted.intersect(key.days()).size() < key.days().size()
          ? Optional.of(wanted)
          : Optional.empty();
    }
  }
}
