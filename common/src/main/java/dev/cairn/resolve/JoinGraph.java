package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.model.Entity;
import dev.cairn.model.SemanticModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Which sources can be joined to which, and so where a name leads. */
final class JoinGraph {
  static final int MAX_JOINS = 4;

  /** How long a path dbt fills in for a name, and up to which every path is listed. */
  static final int USUAL_JOINS = 2;

  private record PathKey(String model, List<String> path, String element) {}

  private final Map<String, List<SemanticModel>> byKey = new HashMap<>();
  private final Map<PathKey, List<JoinPath>> answers = new ConcurrentHashMap<>();

  JoinGraph(List<SemanticModel> models) {
    for (SemanticModel model : models) {
      model.entities().stream()
          .filter(entity -> entity.type() != Entity.Type.FOREIGN)
          .forEach(
              entity ->
                  byKey.computeIfAbsent(entity.name(), unused -> new ArrayList<>()).add(model));
    }
  }

  boolean isEntity(String name) {
    return byKey.containsKey(name);
  }

  /** Returns the routes with the fewest joins to an element. More than one is an ambiguity. */
  List<JoinPath> routes(SemanticModel model, List<String> path, String element) {
    return answers.computeIfAbsent(
        new PathKey(model.name(), path, element),
        unused -> {
          List<JoinPath> all =
              follow(model, path)
                  .filter(
                      route ->
                          route.end().dimension(element).isPresent()
                              || route.end().entity(element).isPresent())
                  .toList();
          int fewest = all.stream().mapToInt(route -> route.hops().size()).min().orElse(0);
          return all.stream().filter(route -> route.hops().size() == fewest).toList();
        });
  }

  /** Returns the one route of a reference whose path is complete. */
  JoinPath route(SemanticModel model, FieldReference reference) {
    List<JoinPath> routes = routes(model, reference.path(), reference.element());
    if (routes.size() > 1) {
      throw ErrorCollector.at(
          reference.position(),
          "'%s' is ambiguous: from '%s' it can be reached through %s. Rename it in all but one."
              .formatted(
                  reference.name(),
                  model.name(),
                  routes.stream()
                      .map(
                          route ->
                              route.hops().stream()
                                  .map(hop -> "'" + hop.target().name() + "'")
                                  .collect(joining(" -> ")))
                      .collect(joining(" and "))));
    }
    return routes.get(0);
  }

  /** Returns every way along a path of entities. An entity that a source owns needs no join. */
  Stream<JoinPath> follow(SemanticModel model, List<String> path) {
    if (path.size() > MAX_JOINS + 1 || Set.copyOf(path).size() < path.size()) {
      return Stream.empty();
    }
    Stream<JoinPath> routes = Stream.of(new JoinPath(model, List.of()));
    for (String entity : path) {
      routes =
          routes.flatMap(
              route ->
                  Stream.concat(
                      owns(route.end(), entity) ? Stream.of(route) : Stream.empty(),
                      joins(route, entity)));
    }
    return routes;
  }

  /** Returns the paths of some length that lead anywhere from a source. */
  List<List<String>> paths(SemanticModel model, int length) {
    return length == 0 ? List.of(List.of()) : longer(model, paths(model, length - 1));
  }

  /** Returns the paths that are one entity longer than some others. */
  List<List<String>> longer(SemanticModel model, List<List<String>> paths) {
    return paths.stream()
        .flatMap(
            path ->
                follow(model, path)
                    .flatMap(
                        route ->
                            Stream.concat(
                                route.end().primaryEntity().stream(),
                                route.end().entities().stream().map(Entity::name)))
                    .distinct()
                    .map(entity -> ProjectIndex.<String>concat(path, List.of(entity))))
        .filter(path -> follow(model, path).findAny().isPresent())
        .toList();
  }

  private Stream<JoinPath> joins(JoinPath route, String name) {
    Optional<Entity> left = route.end().entity(name);
    if (left.isEmpty() || route.hops().size() == MAX_JOINS) {
      return Stream.empty();
    }
    return byKey.getOrDefault(name, List.of()).stream()
        .filter(
            target ->
                !target.name().equals(route.end().name())
                    && !target.name().equals(route.start().name()))
        .filter(
            target ->
                left.get().type() != Entity.Type.NATURAL
                    || target.entity(name).orElseThrow().type() != Entity.Type.NATURAL)
        .map(target -> route.plus(new JoinPath.Hop(name, target)));
  }

  private static boolean owns(SemanticModel model, String name) {
    return model.primaryEntity().equals(Optional.of(name))
        || model.entity(name).filter(entity -> entity.type() != Entity.Type.FOREIGN).isPresent();
  }
}
