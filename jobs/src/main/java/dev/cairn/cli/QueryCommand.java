package dev.cairn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Query;
import dev.cairn.api.QueryResult;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.text.Json;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "query", description = "Compute metrics by dimensions.")
final class QueryCommand extends BaseCommand {
  enum Explain {
    SQL,
    PLAN
  }

  @Option(names = "--metrics", paramLabel = "NAMES", description = "Metrics, separated by commas.")
  List<String> metrics = new ArrayList<>();

  @Option(
      names = {"--dimensions", "--group-by"},
      paramLabel = "NAMES",
      description = "What to group by, such as metric_time__month,customer__country.")
  List<String> groupBy = new ArrayList<>();

  @Option(names = "--where", paramLabel = "SQL", description = "A filter on the rows. Repeatable.")
  List<String> where = new ArrayList<>();

  @Option(
      names = "--having",
      paramLabel = "SQL",
      description = "A filter on the values of metrics. Repeatable.")
  List<String> having = new ArrayList<>();

  @Option(
      names = "--saved-query",
      paramLabel = "NAME",
      description =
          "Take the metrics, group-bys and filters of a saved query or a materialization.")
  @Nullable String savedQuery;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "Where days begin. Default: cairn.time-zone")
  @Nullable String timeZone;

  @Mixin TimeOptions time = new TimeOptions();

  @Option(
      names = {"--order", "--order-by"},
      paramLabel = "NAMES",
      description = "Columns to sort by. A leading - sorts descending.")
  List<String> orderBy = new ArrayList<>();

  @Option(names = "--limit", paramLabel = "ROWS", description = "Keep only the first rows.")
  @Nullable String limit;

  @Option(
      names = "--no-cache",
      description = "Compute from the sources, and use no table of metrics.")
  boolean noCache;

  @Option(
      names = "--as-of",
      paramLabel = "RUN|TIME",
      description = "Answer as the stored tables held it after that run, or at that time.")
  @Nullable String asOf;

  @Option(
      names = "--batch",
      paramLabel = "FILE",
      description =
          "Answer one JSON request a line, with one JSON answer a line. A - reads standard input.")
  @Nullable String batch;

  @Option(
      names = "--explain",
      paramLabel = "WHAT",
      arity = "0..1",
      fallbackValue = "SQL",
      description =
          "Print which tables are used and why, with the sql (the default) or Spark's plan.")
  @Nullable Explain explain;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    Query query =
        new Query(
            metrics,
            groupBy,
            where,
            Optional.ofNullable(time.start),
            Optional.ofNullable(time.end),
            orderBy,
            Optional.ofNullable(limit).map(BatchLine::limit),
            having,
            Optional.ofNullable(timeZone).map(BatchLine::zone),
            Optional.ofNullable(savedQuery));
    if (batch != null) {
      if (explain != null || !query.equals(Query.of())) {
        throw new UserError(
            ErrorCode.INVALID_ARGUMENT,
            "--batch takes its queries from the file. Leave out the options of a single query.");
      }
      // A mistake in the definitions fails the command, and not each line.
      var unused = snapshot.graph();
      if (batch.equals("-")) {
        answerInput(cairn);
      } else {
        answerFile(batch, cairn, snapshot);
      }
      return 0;
    }
    QueryResult result = ask(snapshot, query);
    if (explain == null) {
      print(result);
    } else {
      explain(
          result.choices(),
          explain.name().toLowerCase(Locale.ROOT),
          explain == Explain.SQL ? result.sql() : result.plan());
    }
    return 0;
  }

  private QueryResult ask(ProjectSnapshot snapshot, Query query) {
    QueryResult result = asOf == null ? snapshot.query(query) : snapshot.queryAsOf(query, asOf);
    return noCache ? result.withoutCache() : result;
  }

  private void answerFile(String file, Cairn cairn, ProjectSnapshot snapshot) {
    requests(
            cairn
                .platform()
                .storage()
                .read(new Path(file))
                .orElseThrow(
                    () ->
                        new UserError(
                            ErrorCode.INVALID_ARGUMENT,
                            "--batch names %s, but there is no such file.".formatted(file)))
                .lines())
        .forEach(line -> answer(line, cairn, snapshot));
  }

  /**
   * A line may come long after the one before, so each sees the commits that have landed by then.
   */
  private void answerInput(Cairn cairn) {
    requests(new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines())
        .forEach(
            line -> {
              try (ProjectSnapshot snapshot = cairn.snapshot()) {
                answer(line, cairn, snapshot);
              }
            });
  }

  private static Stream<String> requests(Stream<String> lines) {
    return lines.map(line -> line.replaceFirst("^\uFEFF", "")).filter(line -> !line.isBlank());
  }

  /** A request that fails gets an error for its answer, and the batch goes on. */
  private void answer(String line, Cairn cairn, ProjectSnapshot snapshot) {
    JsonNode json;
    try {
      json = json(ask(snapshot, BatchLine.parse(line)));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      json = errorJson(e, cairn.platform().settings().secrets()::redact);
    }
    out().println(Json.write(json));
    out().flush();
  }
}
