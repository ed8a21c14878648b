package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.Source;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Metrics without a formula, taken apart. Their measures become {@link QueryPart}s, which have
 * formulas and so can come from states or from a shared scan. Offsets, spines and fillings then
 * work on those few rows, with the same SQL as in the plain path.
 */
public final class Decomposition {
  private final BoundQuery query;
  private final MeasureSplitter splitter;
  private final Map<String, Computation> computations = new LinkedHashMap<>();

  /**
   * What a metric reads of a part.
   *
   * @param columns the names in the part's query, among other names
   */
  public record PartUse(QueryPart part, Set<String> columns, DayMapping reach) {}

  Decomposition(BoundQuery query) {
    this.query = query;
    this.splitter = new MeasureSplitter(query.times());
    query
        .computations()
        .forEach(
            (name, computation) -> computations.put(name, computation.replacing(splitter::split)));
  }

  public List<QueryPart> parts() {
    return splitter.parts();
  }

  public Stream<PartUse> partsOf(String metric) {
    return inputs(metric)
        .flatMap(
            input ->
                partOf(input.facts().source())
                    .map(part -> new PartUse(part, columns(input), input.reach()))
                    .stream());
  }

  /** Returns what a metric still reads from the sources. */
  public Stream<SourceUse> sourcesOf(String metric) {
    return inputs(metric).filter(input -> partOf(input.facts().source()).isEmpty());
  }

  /**
   * Returns SQL for some of the metrics, on whole periods.
   *
   * @param parts gives the name of a part's rows, which cover the days that the metrics read
   * @param types gives the SQL type of an aggregate
   */
  public String sql(
      Set<String> metrics,
      DaySet days,
      SourceRelations sources,
      Function<QueryPart, String> parts,
      Function<Aggregate, String> types,
      SharedRows shared) {
    Map<String, Computation> wanted = new LinkedHashMap<>(computations);
    wanted.keySet().retainAll(metrics);
    wanted.replaceAll(
        (name, computation) ->
            computation.replacing(
                measure ->
                    splitter
                        .typedAs(measure)
                        .map(aggregate -> cast(measure, types.apply(aggregate)))
                        .orElse(measure)));
    SqlBuilder script =
        new SqlBuilder(new WithParts(sources, parts), query.dimensions(), Optional.of(shared));
    return script.finish(
        SideBySide.select(
            wanted,
            query.dimensions(),
            query.bounds().forWholePeriods(TimeScope.of(days), sources),
            script));
  }

  /** A sum of sums has more digits than a sum, and would round in another way further on. */
  private static Computation cast(Computation measure, String type) {
    return new Computation.Derived(
        new SqlTemplate<>(List.of("CAST(", " AS " + type + ")"), List.of(0)),
        List.of(measure),
        /* needsAll= */ false,
        /* fills= */ false);
  }

  private Stream<SourceUse> inputs(String metric) {
    return requireNonNull(computations.get(metric)).inputs(DayMapping.SAME_DAY);
  }

  private Optional<QueryPart> partOf(Source source) {
    return parts().stream().filter(part -> part.facts().source().equals(source)).findFirst();
  }

  private static Set<String> columns(SourceUse input) {
    return input.fields().stream()
        .flatMap(field -> SqlTokens.names(field.term().expr()).stream())
        .collect(Collectors.toSet());
  }

  private final class WithParts extends ForwardingRelations {
    private final SourceRelations sources;
    private final Function<QueryPart, String> parts;

    WithParts(SourceRelations sources, Function<QueryPart, String> parts) {
      super(sources);
      this.sources = sources;
      this.parts = parts;
    }

    @Override
    public String of(Facts facts, DaySet days) {
      return partOf(facts.source()).map(parts).orElseGet(() -> sources.of(facts, days));
    }

    @Override
    public String of(Join join) {
      return sources.of(join);
    }

    @Override
    public TimeType timeType(Source source, String expr) {
      return partOf(source).isPresent() ? TimeType.DATE : super.timeType(source, expr);
    }
  }
}
