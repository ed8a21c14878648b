package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import dev.cairn.model.LocatedText;
import dev.cairn.text.Json;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "changes",
    description = "List the stored values that later runs changed, newest first.")
final class ChangesCommand extends BaseCommand {
  private static final int SHOWN = 100;

  @Mixin SelectionFlags selection = new SelectionFlags();

  @Option(
      names = "--metrics",
      paramLabel = "NAMES",
      description = "Only these metrics, separated by commas.")
  List<String> metrics = new ArrayList<>();

  @Mixin TimeOptions times = new TimeOptions();

  @Option(
      names = "--since",
      paramLabel = "RUN|TIME",
      description = "Only what changed after that run or that time.")
  @Nullable String since;

  @Option(
      names = "--limit",
      paramLabel = "ROWS",
      description = "Keep only the newest. Default: 100 in a table, and otherwise all")
  @Nullable String limit;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    ZoneId zone = cairn.platform().settings().zone();
    Optional<Integer> most =
        Optional.ofNullable(limit)
            .map(BatchLine::limit)
            .or(() -> Optional.of(SHOWN).filter(unused -> format == OutputFormat.TABLE));
    Dataset<Row> changes =
        snapshot.changes(
            times.bound(RunOptions.of(selection.required(snapshot::graph)), zone),
            LocatedText.ofNames(metrics).stream()
                .map(name -> name.text().toLowerCase(Locale.ROOT))
                .toList(),
            Optional.ofNullable(since));
    ResultTable found = ResultTable.of(most.map(changes::limit).orElse(changes), zone);
    for (String column : List.of("dimensions", "old", "new")) {
      int index = found.columns().indexOf(column);
      found
          .rows()
          .forEach(
              row ->
                  row.set(index, row.get(index) instanceof String json ? Json.plain(json) : null));
    }
    if (limit == null && most.filter(rows -> rows == found.rows().size()).isPresent()) {
      err()
          .println("These are the newest %d. Narrow them down, or raise --limit.".formatted(SHOWN));
    }
    print(
        Json.object().set("changes", found.records()),
        found,
        () -> found.rows().isEmpty() ? "No stored value has changed.\n" : found.table());
    return 0;
  }
}
