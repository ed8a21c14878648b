package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Selection;
import dev.cairn.graph.Node;
import dev.cairn.graph.Target;
import dev.cairn.graph.ViewTarget;
import dev.cairn.plan.TableDesign;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "list-materializations",
    description = "List the materializations and views that are defined.")
final class ListMaterializationsCommand extends BaseCommand {
  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    ObjectNode json = Json.object();
    ArrayNode list = json.putArray("materializations");
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Node node : snapshot.nodes(Selection.all())) {
      if (node instanceof ViewTarget view) {
        list.add(
            Explanation.json(view)
                .put("description", view.view().description().orElse(null))
                .<ObjectNode>without("work"));
        rows.add(
            Grid.row(
                view.name(),
                view.site().wide().toString(),
                0,
                "",
                "SQL, " + view.view().kind().label()));
        continue;
      }
      Target target = (Target) node;
      TableDesign wide = target.design().wide();
      List<String> metrics = wide.columns().stream().map(TableDesign.Column::name).toList();
      ObjectNode entry =
          Explanation.json(target)
              .putPOJO("metrics", metrics)
              .putPOJO("dimensions", wide.query().dimensions());
      list.add(
          entry
              .put("description", target.design().definition().description().orElse(null))
              .<ObjectNode>without("work"));
      rows.add(
          Grid.row(
              target.name(),
              wide.name().toString(),
              target.design().tables().size() - 1,
              String.join(", ", wide.query().dimensions()),
              String.join(", ", metrics)));
    }
    print(json, new Grid(List.of("name", "table", "rollups", "dimensions", "metrics"), rows));
    return 0;
  }
}
