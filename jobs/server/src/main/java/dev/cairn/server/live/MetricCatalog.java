package dev.cairn.server.live;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Dimension;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Materialization;
import dev.cairn.model.Metric;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Grouping;
import dev.cairn.resolve.MetricFormulas;
import dev.cairn.resolve.Resolver;
import dev.cairn.source.sql.Repeatability;
import dev.cairn.time.Grain;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What people and agents are told of the metrics and the dimensions. A metric with a mistake is
 * left out.
 */
public final class MetricCatalog {
  private static final int METRIC_LISTS_KEPT = 200;

  /**
   * One metric.
   *
   * @param grain the finest of its time
   * @param tables the materializations that store it
   */
  public record MetricInfo(
      String name,
      String label,
      String description,
      List<String> owners,
      String type,
      String formula,
      boolean additive,
      String grain,
      List<String> sources,
      List<String> tables) {}

  /**
   * {@code type} is time, categorical or entity. {@code grain} is the finest of a time, and
   * otherwise empty.
   */
  public record DimensionInfo(
      String name, String type, String grain, String source, String description) {}

  private final Project project;
  private final Resolver resolver;
  private final Map<String, Metric> written = new TreeMap<>();
  private final Map<String, SemanticModel> models = new HashMap<>();
  private final MetricFormulas formulas;
  private final Memo<String, Optional<MetricInfo>> metrics = new Memo<>();
  private final LoadingCache<List<String>, List<DimensionInfo>> dimensions =
      Caffeine.newBuilder().maximumSize(METRIC_LISTS_KEPT).build(this::describe);

  MetricCatalog(Project project, Resolver resolver) {
    this.project = project;
    this.resolver = resolver;
    this.formulas = new MetricFormulas(project);
    project.metrics().forEach(metric -> written.put(metric.name(), metric));
    project.models().forEach(model -> models.put(model.name(), model));
  }

  public List<MetricInfo> metrics() {
    return written.keySet().stream().flatMap(name -> metric(name).stream()).toList();
  }

  public Optional<MetricInfo> metric(String name) {
    Metric metric = written.get(name);
    return metric == null ? Optional.empty() : metrics.get(name, () -> describe(metric));
  }

  /** Returns what all these metrics can be grouped by or, given none, any metric. */
  public List<DimensionInfo> dimensions(List<String> ofMetrics) {
    return dimensions.get(ofMetrics);
  }

  /**
   * Returns whether any SQL in the definitions of a query's metrics or sources reads the time of
   * day, or uses chance.
   */
  public boolean varies(AdHocQuery question) {
    return allMetricsOf(question).map(formulas::of).anyMatch(Repeatability::variesWithinDay)
        || question.sources().stream()
            .flatMap(source -> Stream.ofNullable(models.get(source.name())))
            .anyMatch(model -> Repeatability.variesWithinDay(String.join(" ", model.words())));
  }

  /** Returns a metric under a query that has an input across some dimensions, if there is one. */
  public Optional<String> withAcross(AdHocQuery question) {
    return allMetricsOf(question)
        .filter(
            metric ->
                metric.calculation().operands().stream()
                    .anyMatch(input -> !input.across().isEmpty()))
        .map(Metric::name)
        .findFirst();
  }

  private Stream<Metric> allMetricsOf(AdHocQuery question) {
    return question.resolved().stream()
        .flatMap(query -> query.metrics().stream())
        .flatMap(metric -> formulas.withInputs(requireNonNull(written.get(metric.name()))));
  }

  /** Returns whether several sources have a dimension of this name, whatever the way to it. */
  public boolean isDefinedTwice(String dimension) {
    return models.values().stream()
            .filter(model -> model.dimension(element(dimension)).isPresent())
            .count()
        > 1;
  }

  /** Returns a query that has a metric. */
  AdHocQuery queryOf(String metric) {
    return resolver.overTime(requireNonNull(written.get(metric)));
  }

  /**
   * Returns the SQL of a dimension, or of an entity that has one part, over the source that holds
   * it.
   */
  Optional<Map.Entry<Source, String>> definitionOf(DimensionInfo dimension) {
    String element = element(dimension.name());
    return Optional.ofNullable(models.get(dimension.source()))
        .flatMap(
            model ->
                model
                    .dimension(element)
                    .map(Dimension::expr)
                    .or(
                        () ->
                            model
                                .entity(element)
                                .filter(entity -> !entity.composite())
                                .map(entity -> entity.parts().get(0).expr()))
                    .map(expr -> Map.entry(model.source(), expr)));
  }

  private Optional<MetricInfo> describe(Metric metric) {
    try {
      AdHocQuery question = resolver.overTime(metric);
      Grain grain =
          question.resolved().orElseThrow().metrics().get(0).inputs().stream()
              .filter(input -> !input.spine())
              .map(input -> input.facts().grain())
              .max(Comparator.naturalOrder())
              .orElse(Grain.DAY);
      return Optional.of(
          new MetricInfo(
              metric.name(),
              metric.label().orElse(metric.name()),
              metric.description().orElse(""),
              metric.owners(),
              metric.calculation().type(),
              formulas.of(metric),
              formulas.isAdditive(metric),
              grain.label(),
              question.sources().stream().map(Source::name).sorted().toList(),
              project.materializations().stream()
                  .filter(
                      table ->
                          table.query().metrics().stream()
                              .anyMatch(name -> name.text().equalsIgnoreCase(metric.name())))
                  .map(Materialization::name)
                  .sorted()
                  .toList()));
    } catch (UserError e) {
      return Optional.empty();
    }
  }

  private List<DimensionInfo> describe(List<String> ofMetrics) {
    try {
      return resolver.groupings(LocatedText.ofNames(ofMetrics)).stream()
          .map(
              grouping ->
                  new DimensionInfo(
                      grouping.name(),
                      grouping.type(),
                      grouping.grain().map(Grain::label).orElse(""),
                      grouping.source(),
                      description(grouping)))
          .toList();
    } catch (UserError e) {
      throw new UserError(ErrorCode.INVALID_QUERY, e.getMessage(), e);
    }
  }

  private String description(Grouping grouping) {
    return grouping.source().isEmpty()
        ? "The time of each measure."
        : requireNonNull(models.get(grouping.source()))
            .dimension(element(grouping.name()))
            .flatMap(Dimension::description)
            .orElse("");
  }

  private static String element(String name) {
    return name.replaceFirst(".*__", "");
  }
}
