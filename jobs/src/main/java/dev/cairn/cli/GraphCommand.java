package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.graph.Graph;
import dev.cairn.graph.GraphOutline;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "graph", description = "Print what each view and materialization reads.")
final class GraphCommand extends BaseCommand {
  @Mixin SelectionFlags selection = new SelectionFlags();

  @Option(names = "--mermaid", description = "Print a Mermaid flowchart.")
  boolean mermaid;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    Graph graph = snapshot.graph();
    List<GraphOutline.Item> items =
        GraphOutline.of(graph, snapshot.nodes(selection.orAll())).items();
    List<List<@Nullable Object>> edges = new ArrayList<>();
    items.forEach(
        item ->
            item.reads()
                .forEach(input -> edges.add(ResultTable.row(item.name(), item.kind(), input))));
    ObjectNode json = Json.object().putPOJO("nodes", items);
    print(
        mermaid ? json.put("mermaid", mermaid(items)) : json,
        new ResultTable(List.of("name", "kind", "reads"), edges),
        () -> mermaid ? mermaid(items) : text(items));
    return 0;
  }

  private static String text(List<GraphOutline.Item> items) {
    return items.stream()
        .filter(item -> !item.kind().equals(GraphOutline.SOURCE))
        .map(
            item ->
                "%s (%s)\n%s"
                    .formatted(
                        item.name(),
                        item.kind(),
                        item.reads().stream()
                            .map(input -> "  reads " + input + "\n")
                            .collect(joining())))
        .collect(joining());
  }

  private static String mermaid(List<GraphOutline.Item> items) {
    Map<String, String> ids = new HashMap<>();
    StringBuilder chart = new StringBuilder("flowchart LR\n");
    for (GraphOutline.Item item : items) {
      String id = "n" + ids.size();
      ids.put(item.name(), id);
      chart.append(
          item.kind().equals(GraphOutline.SOURCE)
              ? "  %s[(\"%s\")]\n".formatted(id, escape(item.name()))
              : "  %s[\"%s<br>%s\"]\n".formatted(id, escape(item.name()), item.kind()));
      item.reads().forEach(input -> chart.append("  %s --> %s\n".formatted(ids.get(input), id)));
    }
    return chart.toString();
  }

  /** Mermaid reads {@code #34;} as the character of that number. */
  private static String escape(String name) {
    return name.codePoints()
        .mapToObj(
            letter ->
                Character.isLetterOrDigit(letter) || "._ ".indexOf(letter) >= 0
                    ? Character.toString(letter)
                    : "#" + letter + ";")
        .collect(joining());
  }
}
