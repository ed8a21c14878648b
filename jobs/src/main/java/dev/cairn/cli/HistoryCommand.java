package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "history", description = "List the runs that had work to do, newest first.")
final class HistoryCommand extends BaseCommand {
  @Option(
      names = {"--name", "--materialization-name"},
      paramLabel = "NAME",
      description = "Only this materialization or view. Repeatable.")
  List<String> names = new ArrayList<>();

  @Option(names = "--all", description = "Every materialization, which is the default.")
  boolean all;

  @Option(names = "--limit", paramLabel = "N", description = "How many. Default: 20")
  int limit = 20;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (limit < 1) {
      throw new UserError(ErrorCode.INVALID_ARGUMENT, "--limit is a number above 0.");
    }
    Dataset<Row> runs = snapshot.store().history().runs();
    if (!names.isEmpty()) {
      Object[] wanted = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toArray();
      // A view also goes by its name without the schema.
      runs =
          runs.where(
              functions
                  .expr("lower(materialization)")
                  .isin(wanted)
                  .or(
                      functions
                          .expr("substring_index(lower(materialization), '.', -1)")
                          .isin(wanted)));
    }
    // A failure's message is too long for a table's cell; status --run shows it.
    ResultTable resultTable =
        ResultTable.of(
            (format == OutputFormat.TABLE
                    ? runs.drop("message", "environment", "bytes_read")
                    : runs)
                .limit(limit),
            cairn.platform().settings().zone());
    print(Json.object().set("runs", resultTable.records()), resultTable);
    return 0;
  }
}
