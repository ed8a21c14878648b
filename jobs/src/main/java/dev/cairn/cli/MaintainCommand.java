package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "maintain",
    description = "Remove rows past their ttl, compact and cluster files, and vacuum.")
final class MaintainCommand extends BaseCommand {
  @Mixin SelectionFlags selection = new SelectionFlags();

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (ProgressDisplay terminal = new ProgressDisplay(err(), cairn.platform())) {
      cairn
          .maintain(selection.orAll(), terminal)
          .forEach(
              result ->
                  rows.add(
                      ResultTable.row(
                          result.table().toString(), result.filesBefore(), result.filesAfter())));
    }
    ResultTable resultTable =
        new ResultTable(List.of("table", "files_before", "files_after"), rows);
    print(Json.object().set("tables", resultTable.records()), resultTable);
    return 0;
  }
}
