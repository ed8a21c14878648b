package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.model.Metric;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "list-metrics", description = "List the metrics that can be asked for.")
final class ListMetricsCommand extends BaseCommand {
  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    cairn.project().metrics().stream()
        .sorted(Comparator.comparing(Metric::name))
        .forEach(
            metric ->
                rows.add(
                    ResultTable.row(
                        metric.name(),
                        metric.calculation().type(),
                        metric.position().toString(),
                        metric.description().orElse(""))));
    ResultTable resultTable =
        new ResultTable(List.of("name", "type", "defined_at", "description"), rows);
    print(Json.object().set("metrics", resultTable.records()), resultTable);
    return 0;
  }
}
