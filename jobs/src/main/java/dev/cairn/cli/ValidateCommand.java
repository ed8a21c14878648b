package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.UserError;
import dev.cairn.lake.Engine;
import dev.cairn.model.Project;
import dev.cairn.resolve.Resolver;
import dev.cairn.serve.SourceCheck;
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
    Project project = reading.project();
    Resolver resolver = new Resolver(project);
    List<String> problems = new ArrayList<>(reading.problems());
    problems.addAll(resolver.problems());
    if (problems.isEmpty() && project.models().isEmpty()) {
      problems.add(
          "%s defines no source. Add a data_source or a semantic model.".formatted(definitions));
    }
    if (problems.isEmpty() && !offline) {
      problems.addAll(SourceCheck.problems(engine, project, resolver));
    }
    problems.replaceAll(engine.settings().secrets()::redact);
    problems.forEach(err()::println);
    Grid counts =
        new Grid(
            List.of("sources", "metrics", "materializations", "problems"),
            List.of(
                Grid.row(
                    project.models().size(),
                    project.metrics().size(),
                    project.materializations().size(),
                    problems.size())));
    print(
        ((ObjectNode) counts.records().get(0))
            .putPOJO("problems", problems)
            .put("valid", problems.isEmpty()),
        counts);
    return problems.isEmpty() ? 0 : UserError.Kind.INVALID.status();
  }
}
