package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.model.LocatedText;
import dev.cairn.resolve.Grouping;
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
final class ListDimensionsCommand extends BaseCommand {
  @Option(
      names = "--metrics",
      paramLabel = "NAMES",
      description = "Only what all of these metrics share. Default: what any metric has.")
  List<String> metrics = new ArrayList<>();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Grouping grouping : snapshot.graph().resolver().groupings(LocatedText.ofNames(metrics))) {
      rows.add(
          ResultTable.row(
              grouping.name(),
              grouping.type(),
              grouping.grain().map(Grain::label).orElse(""),
              grouping.source()));
    }
    ResultTable resultTable = new ResultTable(List.of("name", "type", "grain", "source"), rows);
    print(Json.object().set("dimensions", resultTable.records()), resultTable);
    return 0;
  }
}
