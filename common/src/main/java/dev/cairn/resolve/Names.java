package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.error.UserError;
import dev.cairn.model.Dialect;
import dev.cairn.model.Dimension;
import dev.cairn.model.Entity;
import dev.cairn.model.Mention;
import dev.cairn.model.SemanticModel;
import dev.cairn.time.Grain;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Reads the names in group-bys and filters, and finds what they mean for a set of measures. */
final class Names {
  private final Index index;
  private final JoinGraph graph;
  private final Groupings groupings;
  private final Set<String> times = new HashSet<>(Set.of(Reference.METRIC_TIME));

  Names(Index index) {
    this.index = index;
    this.graph = new JoinGraph(index.project().models());
    this.groupings = new Groupings(graph);
    index.project().models().stream()
        .flatMap(model -> model.dimensions().stream())
        .filter(dimension -> dimension.grain().isPresent())
        .forEach(dimension -> times.add(dimension.name()));
  }

  /** Splits a name. Its last part is a cut only if a time comes before it. */
  Reference parse(Mention name) {
    List<String> parts =
        List.of(name.text().strip().toLowerCase(Locale.ROOT).split(Reference.SEPARATOR, -1));
    int last = parts.size() - 1;
    if (last > 0
        && times.contains(parts.get(last - 1))
        && (index.isCut(parts.get(last)) || !graph.isEntity(parts.get(last - 1)))) {
      return Reference.to(parts.subList(0, last - 1), parts.get(last - 1), name.position())
          .cut(index.cut(new Mention(parts.get(last), name.position())));
    }
    return Reference.to(parts.subList(0, last), parts.get(last), name.position());
  }

  /** Returns the reference with its whole path and, if it is a time, with a cut. */
  Reference complete(Reference written, Set<Base> bases, Dialect dialect) {
    if (written.isMetricTime()) {
      Optional<Grain> declared = Base.grain(bases);
      return withCut(
          written,
          declared.orElse(Grain.NANOSECOND),
          coarser(declared.orElse(Grain.DAY), Grain.DAY));
    }
    Reference reference = written.along(path(written, bases, dialect));
    List<Route> routes = bases.stream().map(base -> graph.route(base.model(), reference)).toList();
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
      throw Mistakes.at(
          reference.position(),
          "'%s' is not a time dimension of every source that is read.".formatted(reference.name()));
    }
    return reference;
  }

  /**
   * Returns {@code metric_time} for a reference to the dimension that is every base's metric time.
   */
  Reference asMetricTime(Reference reference, Set<Base> bases) {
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
        .map(cut -> Reference.metricTime(cut, reference.position()))
        .orElse(reference);
  }

  /** Returns whether a reference names this dimension of the base's own source. */
  boolean isOwn(Reference reference, Base base, Dimension dimension) {
    return reference.element().equals(dimension.name()) && route(reference, base).hops().isEmpty();
  }

  Route route(Reference reference, Base base) {
    return graph.route(base.model(), reference);
  }

  /** Returns the entity that a complete reference names, unless it names a dimension. */
  Optional<Entity> entity(Reference reference, Base base) {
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
  Value value(Reference reference, Base base, Optional<Field> at) {
    if (reference.isMetricTime()) {
      return new Value.Time(reference.cut().orElseThrow());
    }
    Route route = route(reference, base);
    Optional<Join> join = route.join(at);
    Field field =
        entity(reference, base)
            .map(entity -> new Field(join, Term.of(part(entity, reference).expr())))
            .orElseGet(
                () ->
                    field(
                        route.end().dimension(reference.element()).orElseThrow(),
                        reference.cut(),
                        join));
    Depth.check(
        Depth.of(field.term().expr()),
        "The expr of '%s'".formatted(reference.name()),
        route.end().source().position());
    return reference
        .lookup()
        .<Value>map(metric -> new Value.Lookup(field, metric))
        .orElse(new Value.Of(field));
  }

  Groupings groupings() {
    return groupings;
  }

  private static Entity.Part part(Entity entity, Reference reference) {
    return entity.parts().stream()
        .filter(part -> entity.parts().size() == 1 || part.name().equals(reference.part()))
        .findFirst()
        .orElseThrow(
            () ->
                Mistakes.at(
                    entity.position(),
                    "'%s' has no part '%s' here.".formatted(entity.name(), reference.part())));
  }

  private static Field field(Dimension dimension, Optional<Cut> cut, Optional<Join> join) {
    if (dimension.grain().isEmpty()) {
      return new Field(join, Term.of(dimension.expr()));
    }
    Cut declared = new Cut.Period(dimension.grain().get());
    return dimension.bound() != Dimension.Bound.NONE && cut.orElse(declared).equals(declared)
        ? new Field(join, Route.exact(dimension))
        : cut.orElse(declared).field(join, dimension.expr(), dimension.grain().get());
  }

  /** Returns the shortest path that ends as written and suits every base. Only dbt shortens. */
  private List<String> path(Reference written, Set<Base> bases, Dialect dialect) {
    int missing =
        dialect == Dialect.DBT ? Math.max(0, JoinGraph.MAX_JOINS - written.path().size()) : 0;
    for (int length = 0; length <= missing && !bases.isEmpty(); length++) {
      List<List<String>> paths =
          graph.paths(bases.iterator().next().model(), length).stream()
              .map(prefix -> Index.<String>both(prefix, written.path()))
              .filter(
                  path -> bases.stream().allMatch(base -> reaches(base, path, written, dialect)))
              .toList();
      if (paths.size() > 1) {
        throw Mistakes.at(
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

  private boolean reaches(Base base, List<String> path, Reference written, Dialect dialect) {
    List<Route> routes = graph.routes(base.model(), path, written.element());
    if (routes.isEmpty() || dialect == Dialect.TRANSFORM || !written.path().isEmpty()) {
      return !routes.isEmpty();
    }
    return routes.get(0).end().entity(written.element()).isPresent()
        || (path.isEmpty()
            && base.time().map(Dimension::name).equals(Optional.of(written.element())));
  }

  private UserError unknown(Reference written, Set<Base> bases, Dialect dialect) {
    List<String> without =
        bases.stream()
            .filter(base -> !reaches(base, written.path(), written, dialect))
            .map(base -> "'" + base.model().name() + "'")
            .distinct()
            .toList();
    String hint = groupings.hint(written, bases, dialect);
    return Mistakes.at(
        written.position(),
        "Unknown dimension '%s'%s.%s"
            .formatted(
                written.name(),
                without.isEmpty() ? "" : " for the source " + String.join(", ", without),
                hint));
  }

  private static Reference withCut(Reference reference, Grain declared, Grain byDefault) {
    Cut cut = reference.cut().orElse(new Cut.Period(byDefault));
    if (cut.needs().finerThan(declared)) {
      throw Mistakes.at(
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
