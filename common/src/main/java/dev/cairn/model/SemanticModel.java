package dev.cairn.model;

import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A source and what its columns mean: Transform's data source, or dbt's semantic model.
 *
 * @param primaryEntity a name for its rows that has no column
 * @param primaryTime the dimension that is the metric time of its measures by default
 */
public record SemanticModel(
    Source source,
    Dialect dialect,
    Optional<String> primaryEntity,
    Optional<String> primaryTime,
    List<Entity> entities,
    List<Dimension> dimensions,
    List<Measure> measures) {

  public SemanticModel {
    entities = List.copyOf(entities);
    dimensions = List.copyOf(dimensions);
    measures = List.copyOf(measures);
  }

  public String name() {
    return source.name();
  }

  /** Returns the same model over other rows. */
  public SemanticModel over(Source other) {
    return new SemanticModel(
        other, dialect, primaryEntity, primaryTime, entities, dimensions, measures);
  }

  /** Returns the same model with each piece of its SQL changed. */
  public SemanticModel withExprs(UnaryOperator<String> change) {
    return new SemanticModel(
        source,
        dialect,
        primaryEntity,
        primaryTime,
        entities.stream().map(entity -> entity.withExprs(change)).toList(),
        dimensions.stream().map(dimension -> dimension.withExpr(change)).toList(),
        measures.stream().map(measure -> measure.withExpr(change)).toList());
  }

  SemanticModel inWeeks(Grain week) {
    return new SemanticModel(
        source.completedBy(
            source.completeness().stream()
                .map(rule -> rule.by(rule.time(), rule.grain().in(week)))
                .toList()),
        dialect,
        primaryEntity,
        primaryTime,
        entities,
        dimensions.stream().map(dimension -> dimension.inWeeks(week)).toList(),
        measures);
  }

  /** Returns every word of its SQL that could name a column of the source. */
  public Set<String> words() {
    return Stream.of(
            entities.stream().flatMap(entity -> entity.parts().stream()).map(Entity.Part::expr),
            dimensions.stream().map(Dimension::expr),
            measures.stream().map(Measure::expr))
        .flatMap(exprs -> exprs.flatMap(expr -> SqlTokens.names(expr).stream()))
        .collect(Collectors.toSet());
  }

  public Optional<Entity> entity(String name) {
    return entities.stream().filter(entity -> entity.name().equals(name)).findFirst();
  }

  public Optional<Dimension> dimension(String name) {
    return dimensions.stream().filter(dimension -> dimension.name().equals(name)).findFirst();
  }

  public Optional<Dimension> bound(Dimension.Bound bound) {
    return dimensions.stream().filter(dimension -> dimension.bound() == bound).findFirst();
  }
}
