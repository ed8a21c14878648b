package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import dev.cairn.audit.Difference;
import dev.cairn.error.ErrorCode;
import dev.cairn.text.Json;
import dev.cairn.text.NumberFormats;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "diff",
    description =
        "Show what today's definitions and sources give against what is stored. Writes nothing.")
final class DiffCommand extends BaseCommand {
  /** A comment on a pull request holds 65,536 characters. */
  private static final int MOST_IN_MARKDOWN = 200;

  private static final List<String> COLUMNS =
      List.of("table", "metric", "period", "old", "new", "change", "closed");

  @Mixin SelectionFlags selection = new SelectionFlags();
  @Mixin TimeOptions times = new TimeOptions();

  @Option(names = "--allow-large", description = "Go ahead even above cairn.max-scan.")
  boolean allowLarge;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    RunOptions options =
        times.bound(
            RunOptions.of(selection.required(snapshot::graph)), cairn.platform().settings().zone());
    List<Difference> differences =
        snapshot.diff(allowLarge ? options.with(RunOptions.Flag.ALLOW_LARGE) : options);
    List<String> refusals =
        snapshot.plan(options).refusals().stream()
            .filter(refusal -> refusal.code() != ErrorCode.SCAN_TOO_LARGE)
            .map(refusal -> cairn.platform().settings().secrets().redact(refusal.message()))
            .toList();
    ResultTable table =
        new ResultTable(
            COLUMNS,
            differences.stream()
                .map(
                    one ->
                        ResultTable.row(
                            one.table(),
                            one.metric(),
                            one.period() == null ? null : one.period().toString(),
                            one.old(),
                            one.now(),
                            change(one),
                            one.closed()))
                .toList());
    ObjectNode json = Json.object();
    json.set("differences", table.records());
    json.putPOJO("refusals", refusals);
    if (format != OutputFormat.MARKDOWN) {
      refusals.forEach(refusal -> err().println("The next run will be refused. " + refusal));
    }
    print(
        json,
        table,
        () -> differences.isEmpty() ? "No stored number differs.\n" : table.table(),
        () -> markdown(differences, table, refusals));
    return 0;
  }

  private static @Nullable String change(Difference difference) {
    if (difference.old() instanceof Number old && difference.now() instanceof Number now) {
      double share = (now.doubleValue() - old.doubleValue()) / Math.abs(old.doubleValue());
      return Double.isFinite(share) ? String.format(Locale.ROOT, "%+.2f%%", 100 * share) : null;
    }
    return null;
  }

  private static String markdown(
      List<Difference> differences, ResultTable table, List<String> refusals) {
    StringBuilder text = new StringBuilder("### Cairn: ");
    if (differences.isEmpty()) {
      text.append("no stored number differs\n");
    } else {
      text.append(
          "%s in %s\n\n"
              .formatted(
                  NumberFormats.count(differences.size(), "difference"),
                  NumberFormats.count(
                      differences.stream().map(Difference::metric).distinct().count(), "metric")));
      text.append(
          new ResultTable(COLUMNS, table.rows().stream().limit(MOST_IN_MARKDOWN).toList())
              .markdown());
    }
    if (differences.size() > MOST_IN_MARKDOWN) {
      text.append(
          "\nThese are the first %d. `cairn diff` lists them all.\n".formatted(MOST_IN_MARKDOWN));
    }
    refusals.forEach(
        refusal ->
            text.append("\n**The next run will be refused.** ")
                .append(ResultTable.escaped(refusal.replaceAll("\\s+", " ")))
                .append('\n'));
    return text.toString();
  }
}
