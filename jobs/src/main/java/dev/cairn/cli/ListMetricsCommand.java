package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.model.Metric;
import dev.cairn.text.Json;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "list-metrics", description = "List the metrics that can be asked for.")
final class ListMetricsCommand extends BaseCommand {
  @Option(
      names = "--search",
      paramLabel = "WORDS",
      description = "Keep those whose name, label, description or owners have all these words.")
  String search = "";

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    List<Metric> metrics =
        cairn.project().metrics().stream()
            .filter(metric -> metric.matches(search))
            .sorted(Comparator.comparing(Metric::name))
            .toList();
    ResultTable all =
        new ResultTable(
            List.of("name", "type", "defined_at", "description", "label", "owners"),
            metrics.stream()
                .map(
                    metric ->
                        ResultTable.row(
                            metric.name(),
                            metric.calculation().type(),
                            metric.position().toString(),
                            metric.description().orElse(""),
                            metric.label().orElse(""),
                            String.join(", ", metric.owners())))
                .toList());
    print(
        Json.object().set("metrics", all.records()),
        all,
        () ->
            metrics.isEmpty()
                ? (search.isBlank() ? "No metric is defined.\n" : "No metric has these words.\n")
                : metrics.stream().map(ListMetricsCommand::entry).collect(joining("\n")));
    return 0;
  }

  private static String entry(Metric metric) {
    String facts =
        "%s metric, defined at %s%s"
            .formatted(
                StringUtils.capitalize(metric.calculation().type()),
                metric.position(),
                metric.owners().isEmpty()
                    ? ""
                    : ", owned by " + String.join(", ", metric.owners()));
    return Stream.concat(
            Stream.of(metric.name() + metric.label().map(label -> ": " + label).orElse("")),
            Stream.concat(
                    metric.description().stream().flatMap(text -> text.strip().lines()),
                    Stream.of(facts))
                .map(line -> "  " + line))
        .map(line -> ResultTable.cell(line) + "\n")
        .collect(joining());
  }
}
