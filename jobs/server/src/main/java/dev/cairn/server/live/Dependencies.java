package dev.cairn.server.live;

import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.source.sql.Repeatability;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What the answers about some sources depend on. */
final class Dependencies {
  private final Graph graph;
  private final Set<Source> numbers = new LinkedHashSet<>();
  private final Set<Source> routes = new LinkedHashSet<>();
  private final List<String> checked = new ArrayList<>();
  private final Set<String> visited = new HashSet<>();
  private boolean varies;

  Dependencies(Graph graph, Collection<Source> sources) {
    this.graph = graph;
    sources.forEach(this::addSource);
    Set<Origin> origins = sources.stream().map(Source::origin).collect(Collectors.toSet());
    graph.materializations().stream()
        .filter(
            target ->
                target.design().trackedInputs().stream()
                    .anyMatch(input -> origins.contains(input.source().origin())))
        .forEach(this::addServing);
  }

  /** Returns what can change an answer. */
  Set<Source> numbers() {
    return numbers;
  }

  /** Returns the tables that only change where an answer is best taken from. */
  Set<Source> routes() {
    return routes;
  }

  /** Returns the nodes whose checks can reject days without a commit. */
  List<String> checked() {
    return checked;
  }

  /** Returns whether some SQL among them reads the time of day, or uses chance. */
  boolean varies() {
    return varies;
  }

  private void addSource(Source source) {
    source.completeness().forEach(rule -> addSource(rule.query().orElse(rule.source())));
    if (graph.tablesOf(source).stream().noneMatch(table -> graph.producer(table).isPresent())) {
      numbers.add(source);
      return;
    }
    // It cannot be opened while a table of it is unbuilt, so each is watched by itself.
    varies |=
        source.origin() instanceof Origin.Query query && Repeatability.variesWithinDay(query.sql());
    graph.views().namedBy(source, word -> true).forEach(this::addTable);
  }

  private void addTable(TableName table) {
    Optional<Node> producer = graph.producer(table);
    if (producer.isEmpty()) {
      numbers.add(tableAsSource(table));
    }
    producer.filter(node -> visited.add(node.name())).ifPresent(this::addUpstream);
  }

  private void addUpstream(Node node) {
    if (node instanceof ViewNode view) {
      varies |= Repeatability.variesWithinDay(view.view().sql().sample());
      graph
          .views()
          .incomplete(view.view())
          .forEach(
              source ->
                  source
                      .completeness()
                      .forEach(rule -> addSource(rule.query().orElse(rule.source()))));
      graph.inputs(node).forEach(this::addTable);
    } else {
      ((MaterializationNode) node)
          .design()
          .trackedInputs()
          .forEach(input -> addSource(input.source()));
    }
    if (node.stored()) {
      node.tables().forEach(table -> numbers.add(tableAsSource(table)));
    }
  }

  /**
   * Most tables only hold what the sources would give. Others have history that the sources lack.
   */
  private void addServing(MaterializationNode target) {
    TableOptions options = target.options();
    boolean hasHistory =
        options.keepDimensions()
            || options.closedThrough().isPresent()
            || !options.checks().isEmpty()
            || target.design().trackedInputs().stream()
                .anyMatch(input -> input.source().retention().isPresent());
    target
        .design()
        .allTables()
        .forEach(table -> (hasHistory ? numbers : routes).add(tableAsSource(table)));
    if (!options.checks().isEmpty()) {
      checked.add(target.name());
      target.design().trackedInputs().forEach(input -> addSource(input.source()));
    }
  }

  private Source tableAsSource(TableName table) {
    return Source.of(graph.locate(table), Position.NOWHERE);
  }
}
