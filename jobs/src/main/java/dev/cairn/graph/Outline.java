package dev.cairn.graph;

import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A graph as plain data.
 *
 * @param items each after those that it reads
 * @param sources where each item that is a source has its rows, by the item's name
 */
public record Outline(List<Item> items, Map<String, Source> sources) {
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
  public static Outline of(Graph graph, List<Node> nodes) {
    Map<String, Item> items = new LinkedHashMap<>();
    Map<String, Source> sources = new HashMap<>();
    for (Node node : graph.withUpstream(nodes)) {
      Map<String, Source> reads = new LinkedHashMap<>();
      if (node instanceof Target target) {
        for (Source source : graph.writtenSources(target)) {
          List<TableName> tables = graph.views().namedBy(source, word -> true);
          tables.forEach(
              table -> reads.put(nameOf(graph, table), asSource(table, source.position())));
          if (tables.isEmpty()) {
            reads.put(source.name() + " (source)", source);
          }
        }
      } else {
        Position position = ((ViewTarget) node).view().position();
        graph
            .inputs(node)
            .forEach(table -> reads.put(nameOf(graph, table), asSource(table, position)));
      }
      reads.forEach(
          (name, source) -> {
            if (items.putIfAbsent(name, new Item(name, SOURCE, List.of())) == null) {
              sources.put(name, source);
            }
          });
      String kind = node instanceof ViewTarget target ? target.view().kind().label() : METRICS;
      items.put(node.name(), new Item(node.name(), kind, List.copyOf(reads.keySet())));
    }
    return new Outline(List.copyOf(items.values()), Map.copyOf(sources));
  }

  private static Source asSource(TableName table, Position position) {
    return new Source(table.toString(), new Origin.Table(table), Optional.empty(), position);
  }

  private static String nameOf(Graph graph, TableName table) {
    return graph.producer(table).map(Node::name).orElse(table.toString().toLowerCase(Locale.ROOT));
  }
}
