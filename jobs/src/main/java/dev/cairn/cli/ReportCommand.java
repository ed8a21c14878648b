package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.platform.storage.Storage;
import dev.cairn.report.Report;
import dev.cairn.report.ReportPage;
import dev.cairn.report.Reporter;
import dev.cairn.text.Json;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Write one HTML page with the graph, calendars, metrics and runs.")
final class ReportCommand extends BaseCommand {
  private static final int MOST_DAYS = 3660;

  @Mixin SelectionFlags selection = new SelectionFlags();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write it. Default: cairn-report.html")
  String output = "cairn-report.html";

  @Option(
      names = "--title",
      paramLabel = "TEXT",
      description = "The page's heading. Default: Metric tables")
  String title = "Metric tables";

  @Option(
      names = "--days",
      paramLabel = "N",
      description = "How many of each table's last days to draw. Default: 365")
  int days = 365;

  @Option(
      names = "--no-charts",
      description = "Leave out the metrics' values, and the queries for them.")
  boolean noCharts;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (days < 1 || days > MOST_DAYS) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT, "--days is a number from 1 to %d.".formatted(MOST_DAYS));
    }
    Path file = new Path(output);
    if (cairn.platform().storage().exists(file) && !isReport(cairn.platform().storage(), file)) {
      throw new UserError(
          ErrorCode.NOT_OWNER,
          "%s exists and is not a report of Cairn's, so it was left alone. Choose another --output."
              .formatted(output));
    }
    Graph graph = snapshot.graph();
    Report report =
        new Reporter(
                graph,
                snapshot.sources(),
                noCharts ? Optional.empty() : Optional.of(snapshot.answers()),
                /* withChanges= */ !noCharts,
                days)
            .report(title, snapshot.nodes(selection.orAll()));
    cairn.platform().storage().replace(file, ReportPage.html(report));
    report
        .sections()
        .forEach(
            section ->
                section.notes().forEach(note -> err().println(section.name() + ": " + note)));
    print(
        Json.object().put("file", output),
        new ResultTable(List.of("file"), List.of(ResultTable.row(output))),
        () -> "Wrote " + output + "\n");
    return 0;
  }

  /** An empty file, as mktemp makes one, has nothing to lose either. */
  private static boolean isReport(Storage storage, Path file) {
    return storage.on(file, files -> files.getFileStatus(file).isFile())
        && storage
            .read(file)
            .filter(text -> text.isEmpty() || text.contains(ReportPage.TITLE))
            .isPresent();
  }
}
