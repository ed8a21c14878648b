package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.check.SourceCheck;
import dev.cairn.check.ViewCheck;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Outlines;
import dev.cairn.model.Project;
import dev.cairn.resolve.Resolver;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "validate",
    description = "Check the definitions, and their columns and types against the sources.")
final class ValidateCommand extends BaseCommand {
  @Option(names = "--offline", description = "Check the definitions alone, without starting Spark.")
  boolean offline;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    Definitions.Reading reading =
        Definitions.attempt(cairn.files(), cairn.platform().settings().dbtSchema());
    Graph graph = new Graph(snapshot.store(), reading.project());
    Project project = graph.project();
    Resolver resolver = graph.resolver();
    List<String> problems = new ArrayList<>(reading.problems());
    problems.addAll(resolver.problems());
    ViewCheck.offline(graph).stream()
        .filter(problem -> !problems.contains(problem))
        .forEach(problems::add);
    graph
        .materializations()
        .forEach(
            target ->
                target
                    .design()
                    .closesTooEarly(target.nodeStorage().warehouse().today())
                    .ifPresent(problems::add));
    if (problems.isEmpty() && project.models().isEmpty() && project.views().isEmpty()) {
      problems.add(
          "%s defines no source. Add a data_source or a semantic model.".formatted(definitions));
    }
    if (problems.isEmpty() && !offline) {
      Sources sources = Outlines.ofAll(graph);
      problems.addAll(ViewCheck.problems(graph, sources));
      if (problems.isEmpty()) {
        problems.addAll(SourceCheck.problems(sources, project, resolver));
        project.models().stream()
            .flatMap(model -> model.source().completeness().stream())
            .distinct()
            .filter(rule -> rule.query().isPresent())
            .forEach(
                rule -> {
                  try {
                    var unused = snapshot.sources().completeThrough(rule);
                  } catch (UserError e) {
                    problems.add(e.getMessage());
                  }
                });
      }
    }
    problems.replaceAll(cairn.platform().settings().secrets()::redact);
    reading
        .passedOver()
        .forEach(line -> err().println(cairn.platform().settings().secrets().redact(line)));
    problems.forEach(err()::println);
    ResultTable counts =
        new ResultTable(
            List.of("sources", "metrics", "materializations", "views", "problems"),
            List.of(
                ResultTable.row(
                    project.models().size(),
                    project.metrics().size(),
                    project.materializations().size(),
                    project.views().size(),
                    problems.size())));
    print(
        ((ObjectNode) counts.records().get(0))
            .putPOJO("problems", problems)
            .put("valid", problems.isEmpty()),
        counts);
    return problems.isEmpty() ? 0 : ErrorCode.Kind.INVALID.status();
  }
}
