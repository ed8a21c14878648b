package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.QueryResult;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.nio.file.Files;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Run a Spark SQL query, from stored tables wherever that gives the same.")
final class SqlCommand extends BaseCommand {
  @CommandLine.Parameters(
      paramLabel = "QUERY",
      description = "A SELECT over the warehouse's tables and the views.")
  String query = "";

  @Option(names = "--no-cache", description = "Rewrite no part of the query to use a stored table.")
  boolean noCache;

  @Option(
      names = "--explain",
      description = "Print which tables are used and why, and Spark's plan, instead of the rows.")
  boolean explain;

  @Option(
      names = "--metrics",
      description = "Take the server's SQL, over the virtual tables of the schema metrics.")
  boolean metrics;

  /** The default folder need not exist, since the warehouse can be queried without definitions. */
  @Override
  boolean usesDefinitions() {
    return metrics
        || commandLine().getParseResult().hasMatchedOption("--definitions")
        || Files.exists(java.nio.file.Path.of(definitions));
  }

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (metrics) {
      if (noCache) {
        throw new UserError(
            ErrorCode.INVALID_ARGUMENT,
            "--metrics does not go with --no-cache. Use cairn query --no-cache.");
      }
      ServerModule.Rows rows = ServerModule.load().sql(cairn, query, explain);
      print(rows.table().json().putPOJO("read", rows.read()), rows.table());
      return 0;
    }
    QueryResult result = noCache ? snapshot.sql(query).withoutCache() : snapshot.sql(query);
    if (explain) {
      explain(result.choices(), "plan", result.plan());
    } else {
      print(result);
    }
    return 0;
  }
}
