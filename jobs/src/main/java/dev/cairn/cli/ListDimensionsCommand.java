package dev.cairn.cli;

import dev.cairn.lake.Engine;
import dev.cairn.resolve.Grouping;
import dev.cairn.resolve.Resolver;
import dev.cairn.text.Json;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "list-dimensions",
    description = "List what metrics can be grouped and filtered by.")
final class ListDimensionsCommand extends ProjectCommand {
  @Option(
      names = "--metrics",
      paramLabel = "NAMES",
      description = "Only what all of these metrics share. Default: what any metric has.")
  List<String> metrics = new ArrayList<>();

  @Override
  int run(Engine engine) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Grouping grouping :
        new Resolver(readProject(engine)).groupings(QueryRequest.names(metrics))) {
      rows.add(
          Grid.row(
              grouping.name(),
              grouping.type(),
              grouping.grain().map(Grain::label).orElse(""),
              grouping.source()));
    }
    Grid grid = new Grid(List.of("name", "type", "grain", "source"), rows);
    print(Json.object().set("dimensions", grid.records()), grid);
    return 0;
  }
}
