package dev.cairn.resolve;

import dev.cairn.model.Calculation;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Gaps;
import dev.cairn.model.Measure;
import dev.cairn.model.Mention;
import dev.cairn.model.Metric;
import dev.cairn.model.Operand;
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
final class Index {
  /** How deep metrics may be built on each other. */
  static final int MAX_DEPTH = 32;

  /** A measure with all that a simple metric adds to it. */
  record Measured(SemanticModel model, Measure measure, Gaps gaps, List<Mention> filters) {
    Base base() {
      String name =
          measure
              .time()
              .or(model::primaryTime)
              .orElseThrow(
                  () ->
                      Mistakes.at(
                          measure.position(),
                          "The measure '%s' has no time. Set its 'agg_time_dimension', or %s."
                              .formatted(
                                  measure.name(),
                                  model.dialect() == Dialect.TRANSFORM
                                      ? "'is_primary: true' on a time dimension"
                                      : "that of its model")));
      return new Base(model, Optional.of(timeDimension(name)));
    }

    Dimension timeDimension(String name) {
      List<Dimension> times =
          model.dimensions().stream().filter(dimension -> dimension.grain().isPresent()).toList();
      return model
          .dimension(name)
          .filter(times::contains)
          .orElseThrow(
              () ->
                  Mistakes.at(
                      measure.position(),
                      "The source '%s' has no time dimension '%s'.%s"
                          .formatted(
                              model.name(),
                              name,
                              Spelling.hint(name, times.stream().map(Dimension::name).toList()))));
    }
  }

  private final Spellings spellings;
  private final Project project;
  private final Map<String, SemanticModel> models = new HashMap<>();
  private final Map<String, Metric> metrics = new HashMap<>();
  private final Map<String, Measured> measures = new HashMap<>();
  private final Map<String, Cut> cuts = new LinkedHashMap<>();
  private final Map<String, Set<Base>> bases = new ConcurrentHashMap<>();

  Index(Project written) {
    this.spellings = new Spellings(written);
    this.project = spellings.project();
    project.metrics().forEach(metric -> metrics.put(metric.name(), metric));
    for (SemanticModel model : project.models()) {
      models.put(model.name(), model);
      model
          .measures()
          .forEach(
              measure ->
                  measures.put(measure.name(), new Measured(model, measure, Gaps.KEEP, List.of())));
    }
    Arrays.stream(Grain.values()).forEach(grain -> cuts.put(grain.label(), new Cut.Period(grain)));
    Arrays.stream(Cut.Part.values()).forEach(part -> cuts.put(part.suffix(), part));
    for (TimeSpine spine : project.spines()) {
      spine
          .customGrains()
          .keySet()
          .forEach(name -> cuts.putIfAbsent(name, new Cut.Custom(name, spine)));
    }
  }

  Project project() {
    return project;
  }

  Spellings spellings() {
    return spellings;
  }

  Metric metric(Mention name) {
    return find("metric", name, metrics);
  }

  Cut cut(Mention name) {
    return find("grain", name, cuts);
  }

  boolean isCut(String name) {
    return cuts.containsKey(name);
  }

  /** Returns the measure behind an operand, which may be a simple metric. */
  Measured measured(Operand operand) {
    Measured inner =
        operand.kind() == Operand.Kind.MEASURE
            ? find("measure", operand.name(), measures)
            : measured(metric(operand.name()), operand.name().position());
    return new Measured(
        inner.model(),
        inner.measure(),
        operand.gaps().or(inner.gaps()),
        both(inner.filters(), operand.filters()));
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
          inner.model(), inner.measure(), inner.gaps(), both(inner.filters(), metric.filters()));
    }
    throw Mistakes.at(
        position,
        "'%s' is a %s metric, and only a simple one can be used here."
            .formatted(metric.name(), metric.calculation().type()));
  }

  /** Returns the bases of all measures under a metric, for which every name must resolve. */
  Set<Base> bases(Metric metric) {
    return bases(metric, List.of());
  }

  Set<Base> bases(Operand operand) {
    return bases(operand, List.of());
  }

  private Set<Base> bases(Operand operand, List<String> within) {
    return operand.kind() == Operand.Kind.MEASURE
        ? Set.of(measured(operand).base())
        : bases(metric(operand.name()), within);
  }

  private Set<Base> bases(Metric metric, List<String> within) {
    Set<Base> known = bases.get(metric.name());
    if (known != null) {
      return known;
    }
    List<String> chain = descend(within, metric);
    Set<Base> found = new LinkedHashSet<>();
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
    List<String> chain = both(within, List.of(metric.name()));
    if (within.contains(metric.name())) {
      throw Mistakes.at(
          metric.position(),
          "The metric '%s' is built on itself: %s."
              .formatted(
                  metric.name(),
                  String.join(" -> ", chain.subList(chain.indexOf(metric.name()), chain.size()))));
    }
    if (chain.size() > MAX_DEPTH) {
      throw Mistakes.at(
          metric.position(),
          "The metric '%s' is built on others more than %d deep."
              .formatted(chain.get(0), MAX_DEPTH));
    }
    return chain;
  }

  /**
   * Starts the spines of a query. The one that dbt knows by its name gives way to a declared one.
   */
  Spines spines(boolean withConventional) {
    boolean wanted =
        withConventional
            && project.spines().stream()
                .noneMatch(spine -> spine.declared() && spine.grain() == Grain.DAY);
    return new Spines(
        project.spines().stream().filter(spine -> spine.declared() || wanted).toList());
  }

  static <T> List<T> both(Collection<? extends T> first, Collection<? extends T> second) {
    return Stream.<T>concat(first.stream(), second.stream()).toList();
  }

  private static <T> T find(String kind, Mention name, Map<String, T> known) {
    T found = known.get(name.text().toLowerCase(Locale.ROOT));
    if (found == null) {
      throw Mistakes.at(
          name.position(),
          "Unknown %s '%s'.%s"
              .formatted(kind, name.text(), Spelling.hint(name.text(), known.keySet())));
    }
    return found;
  }
}
