package dev.cairn.graph;

import dev.cairn.catalog.Warehouse;
import dev.cairn.model.Source;
import dev.cairn.platform.RequestContext;
import dev.cairn.source.Sources;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells when the inputs of a run have changed, from their versions alone. */
public final class ChangeWatcher {
  private final Warehouse warehouse;
  private final List<Source> inputs;
  private final List<ZoneId> zones;

  public ChangeWatcher(Graph graph, List<Node> nodes) {
    this.warehouse = graph.warehouse();
    this.zones = nodes.stream().map(Node::zone).distinct().toList();
    Set<String> built = nodes.stream().map(Node::name).collect(Collectors.toSet());
    this.inputs =
        nodes.stream()
            .flatMap(
                node ->
                    Stream.concat(
                        graph.reads(node).stream(),
                        awaited(graph, node)
                            .flatMap(source -> source.completeness().stream())
                            .flatMap(rule -> rule.query().stream())))
            .filter(
                source ->
                    graph.producer(source).filter(node -> built.contains(node.name())).isEmpty())
            .toList();
  }

  /** Returns a value that is another one after any commit, and on another day. */
  public List<String> state() {
    Sources sources = new Sources(warehouse);
    List<String> state =
        new ArrayList<>(zones.stream().map(zone -> RequestContext.today(zone).toString()).toList());
    for (Source source : inputs) {
      try {
        state.add(sources.version(source).orElse("opaque"));
      } catch (Exception e) {
        // The refresh that this sets off says what is wrong.
        state.add("unreadable");
      }
    }
    return state;
  }

  private static Stream<Source> awaited(Graph graph, Node node) {
    return node instanceof MaterializationNode target
        ? target.design().awaited()
        : graph.views().incomplete(((ViewNode) node).view()).stream();
  }
}
