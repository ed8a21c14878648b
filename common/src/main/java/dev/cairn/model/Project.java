package dev.cairn.model;

import dev.cairn.time.Grain;
import java.util.List;
import java.util.stream.Stream;

/**
 * All definitions. Names are unique within their kind, and in lower case except for those of
 * materializations. What a name refers to is checked when it is used.
 */
public record Project(
    List<SemanticModel> models,
    List<Metric> metrics,
    List<Materialization> materializations,
    List<TimeSpine> spines,
    List<View> views) {

  public Project {
    models = List.copyOf(models);
    metrics = List.copyOf(metrics);
    materializations = List.copyOf(materializations);
    spines = List.copyOf(spines);
    views = List.copyOf(views);
  }

  /** Returns the source of each model, and then that of each time spine. */
  public List<Source> sources() {
    return Stream.concat(
            models.stream().map(SemanticModel::source), spines.stream().map(TimeSpine::source))
        .toList();
  }

  /** Returns the same with every time that is declared by the week in these weeks. */
  public Project inWeeks(Grain week) {
    return new Project(
        models.stream().map(model -> model.inWeeks(week)).toList(),
        metrics,
        materializations,
        spines.stream()
            .map(
                spine ->
                    new TimeSpine(
                        spine.source(),
                        spine.column(),
                        spine.grain().in(week),
                        spine.customGrains(),
                        spine.declared()))
            .toList(),
        views);
  }
}
