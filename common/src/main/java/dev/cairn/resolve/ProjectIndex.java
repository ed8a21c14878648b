package dev.cairn.resolve;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.GapFilling;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Measure;
import dev.cairn.model.Metric;
import dev.cairn.model.MetricInput;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.TimeSpine;
import dev.cairn.text.Spelling;
import dev.cairn.time.Grain;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Looks up a project's metrics, measures and spines, and says so when one is not there. */
final class ProjectIndex {
  /** How deep metrics may be built on each other. */
  static final int MAX_DEPTH = 32;

  /** A measure with all that a simple metric adds to it. */
  record Measured(
      SemanticModel model, Measure measure, GapFilling gaps, List<LocatedText> filters) {
    LookupRoot base() {
      String name =
          measure
              .time()
              .or(model::primaryTime)
              .orElseThrow(
                  () ->
                      ErrorCollector.at(
                          measure.position(),
                          "The measure '%s' has no time. Set its 'agg_time_dimension', or %s."
                              .formatted(
                                  measure.name(),
                                  model.dialect() == Dialect.TRANSFORM
                                      ? "'is_primary: true' on a time dimension"
                                      : "that of its model")));
      return new LookupRoot(model, Optional.of(timeDimension(name)));
    }

    Dimension timeDimension(String name) {
      List<Dimension> times =
          model.dimensions().stream().filter(dimension -> dimension.grain().isPresent()).toList();
      return model
          .dimension(name)
          .filter(times::contains)
          .orElseThrow(
              () ->
                  ErrorCollector.at(
                      measure.position(),
                      "The source '%s' has no time dimension '%s'.%s"
                          .formatted(
                              model.name(),
                              name,
                              Spelling.hint(name, times.stream().map(Dimension::name).toList()))));
    }
  }

  private final CaseSensitiveHashes spellings;
  private final Project project;
  private final Grain week;
  private final MetricFormulas formulas;
  private final Map<String, SemanticModel> models = new HashMap<>();
  private final Map<String, Metric> metrics = new HashMap<>();
  private final Map<String, Measured> measures = new HashMap<>();
  private final Map<String, TimeBucket> cuts = new LinkedHashMap<>();
  private final Map<String, Set<LookupRoot>> bases = new ConcurrentHashMap<>();

  ProjectIndex(Project written, Grain week) {
    this.week = week;
    this.spellings = new CaseSensitiveHashes(written.inWeeks(week));
    this.project = spellings.project();
    this.formulas = new MetricFormulas(project);
    project.metrics().forEach(metric -> metrics.put(metric.name(), metric));
    for (SemanticModel model : project.models()) {
      models.put(model.name(), model);
      model
          .measures()
          .forEach(
              measure ->
                  measures.put(
                      measure.name(), new Measured(model, measure, GapFilling.KEEP, List.of())));
    }
    Grain.standards()
        .forEach(grain -> cuts.put(grain.label(), new TimeBucket.Period(grain.in(week))));
    Arrays.stream(TimeBucket.Part.values()).forEach(part -> cuts.put(part.suffix(), part));
    for (TimeSpine spine : project.spines()) {
      spine
          .customGrains()
          .keySet()
          .forEach(name -> cuts.putIfAbsent(name, new TimeBucket.Custom(name, spine)));
    }
  }

  Project project() {
    return project;
  }

  Grain week() {
    return week;
  }

  MetricFormulas formulas() {
    return formulas;
  }

  CaseSensitiveHashes spellings() {
    return spellings;
  }

  Metric metric(LocatedText name) {
    return find("metric", name, metrics);
  }

  boolean isMetric(String name) {
    return metrics.containsKey(name);
  }

  /** Returns the periods that a grain of a definition means, be it a standard or a custom one. */
  TimeBucket periods(LocatedText name) {
    Map<String, TimeBucket> grains = new LinkedHashMap<>(cuts);
    grains.values().removeIf(TimeBucket.Part.class::isInstance);
    return find("grain", name, grains);
  }

  TimeBucket cut(LocatedText name) {
    return find("grain", name, cuts);
  }

  boolean isCut(String name) {
    return cuts.containsKey(name);
  }

  /** Returns the measure behind an operand, which may be a simple metric. */
  Measured measured(MetricInput operand) {
    Measured inner =
        operand.kind() == MetricInput.Kind.MEASURE
            ? find("measure", operand.name(), measures)
            : measured(metric(operand.name()), operand.name().position());
    return new Measured(
        inner.model(),
        inner.measure(),
        operand.gaps().or(inner.gaps()),
        concat(inner.filters(), operand.filters()));
  }

  /** Returns the measure of a simple metric that is named at {@code position}. */
  Measured measured(Metric metric, Position position) {
    if (metric.calculation() instanceof Calculation.Inline inline) {
      return new Measured(
          find("semantic model", inline.model(), models),
          inline.measure(),
          inline.gaps(),
          metric.filters());
    }
    if (metric.calculation() instanceof Calculation.Simple simple) {
      Measured inner = measured(simple.measure());
      return new Measured(
          inner.model(), inner.measure(), inner.gaps(), concat(inner.filters(), metric.filters()));
    }
    throw ErrorCollector.at(
        position,
        "'%s' is a %s metric, and only a simple one can be used here."
            .formatted(metric.name(), metric.calculation().type()));
  }

  /** Returns the bases of all measures under a metric, for which every name must resolve. */
  Set<LookupRoot> bases(Metric metric) {
    return bases(metric, List.of());
  }

  Set<LookupRoot> bases(MetricInput operand) {
    return bases(operand, List.of());
  }

  private Set<LookupRoot> bases(MetricInput operand, List<String> within) {
    return operand.kind() == MetricInput.Kind.MEASURE
        ? Set.of(measured(operand).base())
        : bases(metric(operand.name()), within);
  }

  private Set<LookupRoot> bases(Metric metric, List<String> within) {
    Set<LookupRoot> known = bases.get(metric.name());
    if (known != null) {
      return known;
    }
    List<String> chain = descend(within, metric);
    Set<LookupRoot> found = new LinkedHashSet<>();
    if (metric.calculation() instanceof Calculation.Inline) {
      found.add(measured(metric, metric.position()).base());
    }
    metric.calculation().operands().forEach(operand -> found.addAll(bases(operand, chain)));
    bases.put(metric.name(), found);
    return found;
  }

  /**
   * Adds a metric to the chain of those being resolved, unless that goes in a circle or too far.
   */
  static List<String> descend(List<String> within, Metric metric) {
    List<String> chain = concat(within, List.of(metric.name()));
    if (within.contains(metric.name())) {
      throw ErrorCollector.at(
          metric.position(),
          "The metric '%s' is built on itself: %s."
              .formatted(
                  metric.name(),
                  String.join(" -> ", chain.subList(chain.indexOf(metric.name()), chain.size()))));
    }
    if (chain.size() > MAX_DEPTH) {
      throw ErrorCollector.at(
          metric.position(),
          "The metric '%s' is built on others more than %d deep."
              .formatted(chain.get(0), MAX_DEPTH));
    }
    return chain;
  }

  /**
   * Starts the spines of a query. The one that dbt knows by its name gives way to a declared one.
   */
  SpineSelector spines(boolean withConventional) {
    boolean wanted =
        withConventional
            && project.spines().stream()
                .noneMatch(spine -> spine.declared() && spine.grain() == Grain.DAY);
    return new SpineSelector(
        project.spines().stream().filter(spine -> spine.declared() || wanted).toList());
  }

  static <T> List<T> concat(Collection<? extends T> first, Collection<? extends T> second) {
    return Stream.<T>concat(first.stream(), second.stream()).toList();
  }

  private static <T> T find(String kind, LocatedText name, Map<String, T> known) {
    T found = known.get(name.text().toLowerCase(Locale.ROOT));
    if (found == null) {
      throw ErrorCollector.at(
          name.position(),
          "Unknown %s '%s'.%s"
              .formatted(kind, name.text(), Spelling.hint(name.text(), known.keySet())));
    }
    return found;
  }
}
