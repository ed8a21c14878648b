package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.lake.Engine;
import dev.cairn.model.Project;
import dev.cairn.resolve.Resolver;
import dev.cairn.run.ViewCheck;
import dev.cairn.serve.SourceCheck;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "validate",
    description = "Check the definitions, and their columns and types against the sources.")
final class ValidateCommand extends ProjectCommand {
  @Option(names = "--offline", description = "Check the definitions alone, without starting Spark.")
  boolean offline;

  @Override
  int run(Engine engine) {
    Definitions.Reading reading =
        Definitions.attempt(definitionFiles(engine), engine.settings().dbtSchema());
    Graph graph = new Graph(engine, reading.project());
    Project project = graph.project();
    Resolver resolver = graph.resolver();
    List<String> problems = new ArrayList<>(reading.problems());
    problems.addAll(resolver.problems());
    ViewCheck.offline(graph).stream()
        .filter(problem -> !problems.contains(problem))
        .forEach(problems::add);
    if (problems.isEmpty() && project.models().isEmpty() && project.views().isEmpty()) {
      problems.add(
          "%s defines no source. Add a data_source or a semantic model.".formatted(definitions));
    }
    if (problems.isEmpty() && !offline) {
      Sources sources = graph.outlines();
      problems.addAll(ViewCheck.problems(engine, graph, sources));
      if (problems.isEmpty()) {
        problems.addAll(SourceCheck.problems(engine, sources, project, resolver));
      }
    }
    problems.replaceAll(engine.settings().secrets()::redact);
    reading.passedOver().forEach(line -> err().println(engine.settings().secrets().redact(line)));
    problems.forEach(err()::println);
    Grid counts =
        new Grid(
            List.of("sources", "metrics", "materializations", "views", "problems"),
            List.of(
                Grid.row(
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
    return problems.isEmpty() ? 0 : UserError.Kind.INVALID.status();
  }
}
