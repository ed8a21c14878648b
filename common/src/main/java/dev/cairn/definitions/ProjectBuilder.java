package dev.cairn.definitions;

import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Materialization;
import dev.cairn.model.Metric;
import dev.cairn.model.Position;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.TimeSpine;
import dev.cairn.model.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Gathers definitions, and reports names that are given twice. */
final class ProjectBuilder {
  private final DefinitionProblems problems;
  private final Map<String, Position> defined = new HashMap<>();
  private final List<SemanticModel> models = new ArrayList<>();
  private final Map<String, Metric> metrics = new LinkedHashMap<>();
  private final List<Metric> implied = new ArrayList<>();
  private final List<Materialization> materializations = new ArrayList<>();
  private final List<TimeSpine> spines = new ArrayList<>();
  private final List<View> views = new ArrayList<>();

  ProjectBuilder(DefinitionProblems problems) {
    this.problems = problems;
  }

  void add(SemanticModel model) {
    if (model.name().isEmpty()
        || !isNew("source '%s'".formatted(model.name()), model.source().position())) {
      return;
    }
    models.add(model);
    String in = "'%s' of source '" + model.name().replace("%", "%%") + "'";
    model
        .entities()
        .forEach(entity -> isNew("entity " + in.formatted(entity.name()), entity.position()));
    model
        .dimensions()
        .forEach(
            dimension ->
                isNew("dimension " + in.formatted(dimension.name()), dimension.position()));
    model
        .measures()
        .forEach(measure -> isNew("measure '%s'".formatted(measure.name()), measure.position()));
    if (model.bound(Dimension.Bound.START).isPresent()
        != model.bound(Dimension.Bound.END).isPresent()) {
      problems.add(
          model.source().position(),
          "'validity_params' need one dimension with 'is_start' and another with 'is_end'.");
    }
  }

  void add(Metric metric) {
    if (isNew("metric '%s'".formatted(metric.name()), metric.position())) {
      metrics.put(metric.name(), metric);
    }
  }

  void add(Materialization materialization) {
    if (isNew(
        "materialization '%s'".formatted(materialization.name()), materialization.position())) {
      materializations.add(materialization);
    }
  }

  /** Files that nothing is stored for may share a name, as long as nothing reads them. */
  void add(View view) {
    if (view.kind() == View.Kind.UNSTORED
        || isNew("view '%s'".formatted(view.name()), view.position())) {
      views.add(view);
    }
  }

  void add(TimeSpine spine) {
    spines.add(spine);
  }

  /** Adds the metric of {@code create_metric}, which gives way to one that is written out. */
  void addUnlessDefined(Metric metric) {
    implied.add(metric);
  }

  boolean hasDbtModels() {
    return models.stream().anyMatch(model -> model.dialect() == Dialect.DBT);
  }

  Project build() {
    implied.forEach(metric -> metrics.putIfAbsent(metric.name(), metric));
    return new Project(models, List.copyOf(metrics.values()), materializations, spines, views);
  }

  private boolean isNew(String what, Position position) {
    Position first = defined.putIfAbsent(what.toLowerCase(Locale.ROOT), position);
    if (first != null) {
      problems.add(
          position,
          "The %s is already defined at %s. Rename or remove one.".formatted(what, first));
    }
    return first == null;
  }
}
