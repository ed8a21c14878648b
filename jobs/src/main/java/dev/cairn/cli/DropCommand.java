package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Selection;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "drop-materialization",
    description =
        "Drop the tables of a materialization or a view, also once its definition is gone.")
final class DropCommand extends BaseCommand {
  @Mixin SelectionFlags selection = new SelectionFlags();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    Selection chosen = selection.required(snapshot::graph);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (ProgressDisplay terminal = new ProgressDisplay(err(), cairn.platform())) {
      cairn
          .drop(chosen, terminal)
          .forEach(
              (name, tables) -> tables.forEach(table -> rows.add(ResultTable.row(name, table))));
    }
    ResultTable resultTable = new ResultTable(List.of("materialization", "table"), rows);
    print(
        Json.object().set("dropped", resultTable.records()),
        resultTable,
        () ->
            rows.isEmpty()
                ? "Nothing to drop.\n"
                : rows.stream().map(row -> "Dropped " + row.get(1) + "\n").collect(joining()));
    return 0;
  }
}
