package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.model.Dialect;
import dev.cairn.model.SemanticModel;
import dev.cairn.text.Spelling;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Lists the names that measures can be grouped by, for newcomers and for spelling hints. */
final class GroupByOptions {
  private final JoinGraph graph;

  GroupByOptions(JoinGraph graph) {
    this.graph = graph;
  }

  /** Returns a sentence that helps with an unknown name, with a space in front. */
  String hint(FieldReference unknown, Set<LookupRoot> bases, Dialect dialect) {
    Set<String> known = available(bases, dialect).keySet();
    String hint = Spelling.hint(unknown.name(), known);
    return !hint.isEmpty()
        ? hint
        : known.stream()
            .filter(
                name ->
                    (FieldReference.SEPARATOR + name)
                        .endsWith(FieldReference.SEPARATOR + unknown.element()))
            .min(Comparator.comparingInt(String::length))
            .map(" Did you mean '%s'?"::formatted)
            .orElse(" 'cairn list-dimensions' shows what can be asked.");
  }

  /** Returns every name that all the bases can be grouped by, each with what it names. */
  SortedMap<String, Grouping> available(Set<LookupRoot> bases, Dialect dialect) {
    SortedMap<String, Grouping> found = new TreeMap<>();
    LookupRoot.grain(bases)
        .ifPresent(
            grain ->
                found.put(
                    FieldReference.METRIC_TIME,
                    new Grouping(FieldReference.METRIC_TIME, "time", Optional.of(grain), "")));
    for (LookupRoot base : bases) {
      for (List<String> path : listed(base.model())) {
        // A path that saves a join is a second name for the same thing, except for dbt's prefix.
        int joins = dialect == Dialect.DBT && path.size() == 1 ? 0 : path.size();
        graph
            .follow(base.model(), path)
            .filter(route -> route.hops().size() >= joins)
            .flatMap(route -> groupings(route, path, dialect))
            .filter(grouping -> isUnambiguous(path, grouping.name(), bases))
            .forEach(grouping -> found.putIfAbsent(grouping.name(), grouping));
      }
    }
    return found;
  }

  /**
   * Paths multiply with their length, so a long one is listed only if no shorter one reaches its
   * source.
   */
  private List<List<String>> listed(SemanticModel model) {
    List<List<String>> listed = new ArrayList<>();
    Set<String> reached = new HashSet<>();
    List<List<String>> paths = List.of(List.of());
    for (int length = 0; length <= JoinGraph.MAX_JOINS; length++) {
      List<List<String>> further =
          paths.stream()
              .filter(path -> ends(model, path).anyMatch(end -> !reached.contains(end)))
              .toList();
      listed.addAll(length <= JoinGraph.USUAL_JOINS ? paths : further);
      paths.forEach(path -> ends(model, path).forEach(reached::add));
      paths = graph.longer(model, length < JoinGraph.USUAL_JOINS ? paths : further);
    }
    return listed;
  }

  private Stream<String> ends(SemanticModel model, List<String> path) {
    return graph
        .follow(model, path)
        .filter(route -> route.hops().size() == path.size())
        .map(route -> route.end().name());
  }

  private boolean isUnambiguous(List<String> path, String name, Set<LookupRoot> bases) {
    String element =
        name.substring(
            path.stream()
                .mapToInt(entity -> entity.length() + FieldReference.SEPARATOR.length())
                .sum());
    return bases.stream().allMatch(base -> graph.routes(base.model(), path, element).size() == 1);
  }

  private static Stream<Grouping> groupings(JoinPath route, List<String> path, Dialect dialect) {
    String prefix =
        path.stream().map(entity -> entity + FieldReference.SEPARATOR).collect(joining());
    SemanticModel model = route.end();
    return Stream.concat(
        model.dimensions().stream()
            .filter(
                dimension ->
                    dialect == Dialect.TRANSFORM
                        || model.dialect() == Dialect.TRANSFORM
                        || !path.isEmpty())
            .map(
                dimension ->
                    new Grouping(
                        prefix + dimension.name(),
                        dimension.grain().isPresent() ? "time" : "categorical",
                        dimension.grain(),
                        model.name())),
        model.entities().stream()
            .filter(
                entity ->
                    !path.contains(entity.name()) && (path.isEmpty() || !route.hops().isEmpty()))
            .map(
                entity ->
                    new Grouping(
                        prefix + entity.name(), "entity", Optional.empty(), model.name())));
  }
}
