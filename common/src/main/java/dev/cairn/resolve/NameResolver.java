package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.UserError;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.LocatedText;
import dev.cairn.model.SemanticModel;
import dev.cairn.time.Grain;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Reads the names in group-bys and filters, and finds what they mean for a set of measures. */
final class NameResolver {
  private final ProjectIndex index;
  private final JoinGraph graph;
  private final GroupByOptions groupings;
  private final Set<String> times = new HashSet<>(Set.of(FieldReference.METRIC_TIME));

  NameResolver(ProjectIndex index) {
    this.index = index;
    this.graph = new JoinGraph(index.project().models());
    this.groupings = new GroupByOptions(graph);
    index.project().models().stream()
        .flatMap(model -> model.dimensions().stream())
        .filter(dimension -> dimension.grain().isPresent())
        .forEach(dimension -> times.add(dimension.name()));
  }

  /** Splits a name. Its last part is a cut only if a time comes before it. */
  FieldReference parse(LocatedText name) {
    List<String> parts =
        List.of(name.text().strip().toLowerCase(Locale.ROOT).split(FieldReference.SEPARATOR, -1));
    int last = parts.size() - 1;
    if (last > 0
        && times.contains(parts.get(last - 1))
        && (index.isCut(parts.get(last)) || !graph.isEntity(parts.get(last - 1)))) {
      return FieldReference.to(parts.subList(0, last - 1), parts.get(last - 1), name.position())
          .cut(index.cut(new LocatedText(parts.get(last), name.position())));
    }
    return FieldReference.to(parts.subList(0, last), parts.get(last), name.position());
  }

  /** Returns the reference with its whole path and, if it is a time, with a cut. */
  FieldReference complete(FieldReference written, Set<LookupRoot> bases, Dialect dialect) {
    if (written.isMetricTime()) {
      Optional<Grain> declared = LookupRoot.grain(bases);
      return withCut(
          written,
          declared.orElse(Grain.NANOSECOND),
          coarser(declared.orElse(Grain.DAY), Grain.DAY));
    }
    FieldReference reference = written.along(path(written, bases, dialect));
    List<JoinPath> routes =
        bases.stream().map(base -> graph.route(base.model(), reference)).toList();
    List<Grain> grains =
        routes.stream()
            .flatMap(
                route ->
                    route.end().dimension(reference.element()).flatMap(Dimension::grain).stream())
            .toList();
    if (grains.size() == routes.size()) {
      Grain declared = Collections.max(grains);
      boolean joined = routes.stream().anyMatch(route -> !route.hops().isEmpty());
      return withCut(
          reference,
          declared,
          dialect == Dialect.TRANSFORM && joined ? coarser(declared, Grain.DAY) : declared);
    }
    if (reference.cut().isPresent() || !grains.isEmpty()) {
      throw ErrorCollector.at(
          reference.position(),
          "'%s' is not a time dimension of every source that is read.".formatted(reference.name()));
    }
    return reference;
  }

  /**
   * Returns {@code metric_time} for a reference to the dimension that is every base's metric time.
   */
  FieldReference asMetricTime(FieldReference reference, Set<LookupRoot> bases) {
    return reference
        .cut()
        .filter(
            cut ->
                !reference.isMetricTime()
                    && bases.stream()
                        .allMatch(
                            base ->
                                base.time()
                                    .filter(time -> isOwn(reference, base, time))
                                    .isPresent()))
        .map(cut -> FieldReference.metricTime(cut, reference.position()))
        .orElse(reference);
  }

  /** Returns whether a reference names this dimension of the base's own source. */
  boolean isOwn(FieldReference reference, LookupRoot base, Dimension dimension) {
    return reference.element().equals(dimension.name()) && route(reference, base).hops().isEmpty();
  }

  JoinPath route(FieldReference reference, LookupRoot base) {
    return graph.route(base.model(), reference);
  }

  /** Returns the entity that a complete reference names, unless it names a dimension. */
  Optional<Entity> entity(FieldReference reference, LookupRoot base) {
    if (reference.isMetricTime()) {
      return Optional.empty();
    }
    SemanticModel end = route(reference, base).end();
    return end.dimension(reference.element()).isPresent()
        ? Optional.empty()
        : end.entity(reference.element());
  }

  /**
   * Returns the value that a complete reference has on a base's rows.
   *
   * @param at the time at which joined rows with a validity are taken
   */
  RowValue value(FieldReference reference, LookupRoot base, Optional<Field> at) {
    if (reference.isMetricTime()) {
      return new RowValue.Time(reference.cut().orElseThrow());
    }
    JoinPath route = route(reference, base);
    Optional<Join> join = route.join(at);
    Field field =
        entity(reference, base)
            .map(entity -> new Field(join, SourceExpression.of(part(entity, reference).expr())))
            .orElseGet(
                () ->
                    field(
                        route.end().dimension(reference.element()).orElseThrow(),
                        reference.cut(),
                        join));
    ExpressionDepth.check(
        ExpressionDepth.of(field.term().expr()),
        "The expr of '%s'".formatted(reference.name()),
        route.end().source().position());
    return reference
        .lookup()
        .<RowValue>map(metric -> new RowValue.Lookup(field, metric))
        .orElse(new RowValue.Of(field));
  }

  GroupByOptions groupings() {
    return groupings;
  }

  private static Entity.Part part(Entity entity, FieldReference reference) {
    return entity.parts().stream()
        .filter(part -> entity.parts().size() == 1 || part.name().equals(reference.part()))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCollector.at(
                    entity.position(),
                    "'%s' has no part '%s' here.".formatted(entity.name(), reference.part())));
  }

  private static Field field(Dimension dimension, Optional<TimeBucket> cut, Optional<Join> join) {
    if (dimension.grain().isEmpty()) {
      return new Field(join, SourceExpression.of(dimension.expr()));
    }
    TimeBucket declared = new TimeBucket.Period(dimension.grain().get());
    return dimension.bound() != Dimension.Bound.NONE && cut.orElse(declared).equals(declared)
        ? new Field(join, JoinPath.exact(dimension))
        : cut.orElse(declared).field(join, dimension.expr(), dimension.grain().get());
  }

  /** Returns the shortest path that ends as written and suits every base. Only dbt shortens. */
  private List<String> path(FieldReference written, Set<LookupRoot> bases, Dialect dialect) {
    int missing =
        dialect == Dialect.DBT ? Math.max(0, JoinGraph.USUAL_JOINS - written.path().size()) : 0;
    for (int length = 0; length <= missing && !bases.isEmpty(); length++) {
      List<List<String>> paths =
          graph.paths(bases.iterator().next().model(), length).stream()
              .map(prefix -> ProjectIndex.<String>concat(prefix, written.path()))
              .filter(
                  path -> bases.stream().allMatch(base -> reaches(base, path, written, dialect)))
              .toList();
      if (paths.size() > 1) {
        throw ErrorCollector.at(
            written.position(),
            "'%s' is ambiguous. Write %s."
                .formatted(
                    written.name(),
                    paths.stream()
                        .map(path -> "'" + written.along(path).name() + "'")
                        .collect(joining(" or "))));
      }
      if (paths.size() == 1) {
        return paths.get(0);
      }
    }
    throw unknown(written, bases, dialect);
  }

  private boolean reaches(
      LookupRoot base, List<String> path, FieldReference written, Dialect dialect) {
    List<JoinPath> routes = graph.routes(base.model(), path, written.element());
    if (routes.isEmpty() || dialect == Dialect.TRANSFORM || !written.path().isEmpty()) {
      return !routes.isEmpty();
    }
    return routes.get(0).end().entity(written.element()).isPresent()
        || (path.isEmpty()
            && (base.model().dialect() == Dialect.TRANSFORM
                || base.time().map(Dimension::name).equals(Optional.of(written.element()))));
  }

  private UserError unknown(FieldReference written, Set<LookupRoot> bases, Dialect dialect) {
    List<String> without =
        bases.stream()
            .filter(base -> !reaches(base, written.path(), written, dialect))
            .map(base -> "'" + base.model().name() + "'")
            .distinct()
            .toList();
    String hint =
        written.path().size() > JoinGraph.MAX_JOINS
            ? " A name can have up to %d joins.".formatted(JoinGraph.MAX_JOINS)
            : groupings.hint(written, bases, dialect);
    return ErrorCollector.at(
        written.position(),
        "Unknown dimension '%s'%s.%s"
            .formatted(
                written.name(),
                without.isEmpty() ? "" : " for the source " + String.join(", ", without),
                hint));
  }

  private static FieldReference withCut(FieldReference reference, Grain declared, Grain byDefault) {
    TimeBucket cut = reference.cut().orElse(new TimeBucket.Period(byDefault));
    if (cut.needs().finerThan(declared)) {
      throw ErrorCollector.at(
          reference.position(),
          "'%s' is declared by %s, so it cannot be had by %s. Ask for a coarser grain."
              .formatted(reference.name(), declared.label(), cut.suffix()));
    }
    return reference.cut(cut);
  }

  static Grain coarser(Grain a, Grain b) {
    return a.finerThan(b) ? b : a;
  }
}
