package dev.cairn.graph;

import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A graph as plain data.
 *
 * @param items each after those that it reads
 * @param sources where each item that is a source has its rows, by the item's name
 */
public record GraphOutline(List<Item> items, Map<String, Source> sources) {
  /**
   * A source, a view or a materialization.
   *
   * @param kind {@code source}, {@code metrics}, or how a view is kept
   * @param reads the names of other items
   */
  public record Item(String name, String kind, List<String> reads) {}

  public static final String SOURCE = "source";
  public static final String METRICS = "metrics";

  /** Returns these nodes and all that they read. */
  public static GraphOutline of(Graph graph, List<Node> nodes) {
    Map<String, Item> items = new LinkedHashMap<>();
    Map<String, Source> sources = new HashMap<>();
    for (Node node : graph.withUpstream(nodes)) {
      Map<String, Source> reads = new LinkedHashMap<>();
      graph.reads(node).forEach(source -> reads.put(nameOf(graph, source), source));
      reads.forEach(
          (name, source) -> {
            if (items.putIfAbsent(name, new Item(name, SOURCE, List.of())) == null) {
              sources.put(name, source);
            }
          });

      items.put(node.name(), new Item(node.name(), node.kind(), List.copyOf(reads.keySet())));
    }
    return new GraphOutline(List.copyOf(items.values()), Map.copyOf(sources));
  }

  private static String nameOf(Graph graph, Source source) {
    return graph
        .producer(source)
        .map(Node::name)
        .orElse(
            source.origin() instanceof Origin.Table
                ? source.name().toLowerCase(Locale.ROOT)
                : source.name() + " (source)");
  }
}
