package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.model.Position;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A name in a group-by or a filter: {@code [entity__[entity__]]element[__cut]}.
 *
 * @param part which column of a composite entity; otherwise the element
 * @param lookup the metric, grouped by this entity, whose value is meant instead of the entity's
 * @param expression SQL over other names, for a group-by that is no name of the project
 */
record FieldReference(
    List<String> path,
    String element,
    Optional<TimeBucket> cut,
    String part,
    Optional<Computation> lookup,
    Optional<SqlTemplate<FieldReference>> expression,
    Position position) {
  static final String METRIC_TIME = "metric_time";
  static final String SEPARATOR = "__";

  FieldReference {
    path = List.copyOf(path);
  }

  static FieldReference to(List<String> path, String element, Position position) {
    return new FieldReference(
        path, element, Optional.empty(), element, Optional.empty(), Optional.empty(), position);
  }

  static FieldReference metricTime(TimeBucket cut, Position position) {
    return to(List.of(), METRIC_TIME, position).cut(cut);
  }

  static FieldReference computed(String column, SqlTemplate<FieldReference> expression) {
    return new FieldReference(
        List.of(),
        column,
        Optional.empty(),
        column,
        Optional.empty(),
        Optional.of(expression),
        Position.NOWHERE);
  }

  boolean isMetricTime() {
    return path.isEmpty() && element.equals(METRIC_TIME);
  }

  /** Returns the name without its cut. */
  String name() {
    return Stream.concat(path.stream(), Stream.of(element)).collect(joining(SEPARATOR));
  }

  FieldReference cut(TimeBucket other) {
    return new FieldReference(
        path, element, Optional.of(other), part, lookup, expression, position);
  }

  FieldReference along(List<String> other) {
    return new FieldReference(other, element, cut, part, lookup, expression, position);
  }

  FieldReference part(String other) {
    return new FieldReference(path, element, cut, other, lookup, expression, position);
  }

  FieldReference lookingUp(Computation metric) {
    return new FieldReference(path, element, cut, part, Optional.of(metric), expression, position);
  }
}
