package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.WorkItem;
import dev.cairn.text.Json;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's plan, for people and for programs. */
interface PlanOutput {
  List<String> COLUMNS = List.of("materialization", "start", "end", "reason", "sources", "metrics");

  static PlanOutput of(Assessment planned) {
    return planned instanceof MaterializationAssessment assessment
        ? new PlanReport(assessment)
        : new ViewPlanReport(planned);
  }

  /** Returns what is known of a node without a plan. */
  static ObjectNode json(Node node) {
    ObjectNode json = Json.object().put("name", node.name());
    ArrayNode tables = json.putArray("tables");
    if (node instanceof MaterializationNode target) {
      for (TableDesign table : target.design().tables()) {
        tables
            .addObject()
            .put("table", table.name().toString())
            .putPOJO("dimensions", table.query().dimensions());
      }
    } else if (node instanceof ViewNode target) {
      json.put("strategy", target.view().kind().label());
      if (target.view().stored()) {
        tables
            .addObject()
            .put("table", target.nodeStorage().wide().toString())
            .putArray("dimensions");
      }
    }
    json.putArray("work");
    return json;
  }

  static ObjectNode json(Assessment planned) {
    ObjectNode json = json(planned.node());
    for (WorkItem line : planned.work()) {
      json.withArray("work")
          .add(
              PlanReport.range(line.days())
                  .put("reason", line.reason().label())
                  .putPOJO("metrics", line.metrics())
                  .putPOJO("sources", line.sources())
                  .putPOJO("tables", line.tables()));
    }
    return json.put("bytes", planned.bytes());
  }

  static Stream<List<@Nullable Object>> rows(Assessment planned) {
    return planned.work().stream()
        .map(
            line ->
                ResultTable.row(
                    planned.node().name(),
                    line.days().shown().first().toString(),
                    line.days().shown().last().toString(),
                    line.reason().label(),
                    String.join(" ", line.sources()),
                    String.join(" ", line.metrics())));
  }

  ObjectNode json();

  /** Returns what changes, a line each, under a heading. */
  String text();

  /** Returns what the user should know although the run does nothing about it. */
  List<String> notes();
}
