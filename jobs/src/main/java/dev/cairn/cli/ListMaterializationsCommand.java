package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Selection;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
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
      if (node instanceof ViewNode view) {
        list.add(
            PlanOutput.json(view)
                .put("description", view.view().description().orElse(null))
                .<ObjectNode>without("work"));
        rows.add(
            ResultTable.row(
                view.name(),
                view.nodeStorage().wide().toString(),
                0,
                "",
                "SQL, " + view.view().kind().label()));
        continue;
      }
      MaterializationNode target = (MaterializationNode) node;
      TableDesign wide = target.design().wide();
      List<String> metrics = wide.columns().stream().map(TableDesign.Column::name).toList();
      ObjectNode entry =
          PlanOutput.json(target)
              .putPOJO("metrics", metrics)
              .putPOJO("dimensions", wide.query().dimensions());
      list.add(
          entry
              .put("description", target.design().definition().description().orElse(null))
              .<ObjectNode>without("work"));
      rows.add(
          ResultTable.row(
              target.name(),
              wide.name().toString(),
              target.design().tables().size() - 1,
              String.join(", ", wide.query().dimensions()),
              String.join(", ", metrics)));
    }
    print(
        json, new ResultTable(List.of("name", "table", "rollups", "dimensions", "metrics"), rows));
    return 0;
  }
}
