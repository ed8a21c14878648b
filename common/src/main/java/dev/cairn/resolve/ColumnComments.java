package dev.cairn.resolve;

import dev.cairn.model.ColumnComment;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.LocatedText;
import dev.cairn.model.Metric;
import dev.cairn.model.Position;
import dev.cairn.model.SemanticModel;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers the comments for the columns of one materialization's tables. */
final class ColumnComments {
  private final ProjectIndex index;
  private final NameResolver names;
  private final Map<String, ColumnComment> comments = new HashMap<>();

  ColumnComments(ProjectIndex index, NameResolver names) {
    this.index = index;
    this.names = names;
  }

  Map<String, ColumnComment> byColumn() {
    return comments;
  }

  void addMetrics(ResolvedQuery table) {
    for (ResolvedQuery.MetricColumn column : table.metrics()) {
      Metric metric = index.metric(new LocatedText(column.name(), Position.NOWHERE));
      comments.put(
          column.name(),
          new ColumnComment(
              metric.description().filter(text -> !text.isBlank()),
              index.formulas().isAdditive(metric)));
    }
  }

  void addDimensions(QueryBinder table) {
    table
        .groups()
        .forEach(
            (column, reference) ->
                comments.put(
                    column,
                    new ColumnComment(
                        description(reference, table.bases()), /* additive= */ true)));
  }

  /** Metric time has a description if it is one dimension for all the metrics. */
  private Optional<String> description(FieldReference reference, Set<LookupRoot> bases) {
    LookupRoot base = bases.iterator().next();
    if (reference.isMetricTime()) {
      return base.time()
          .filter(time -> bases.size() == 1)
          .flatMap(Dimension::description)
          .filter(text -> !text.isBlank());
    }
    SemanticModel end = names.route(reference, base).end();
    return names
        .entity(reference, base)
        .map(Entity::description)
        .orElseGet(() -> end.dimension(reference.element()).flatMap(Dimension::description))
        .filter(text -> !text.isBlank());
  }
}
