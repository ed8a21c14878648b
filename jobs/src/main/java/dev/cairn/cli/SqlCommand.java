package dev.cairn.cli;

import dev.cairn.definitions.Definitions;
import dev.cairn.graph.Graph;
import dev.cairn.lake.Engine;
import dev.cairn.rewrite.PlainSql;
import dev.cairn.serve.Answer;
import dev.cairn.serve.Answers;
import java.nio.file.Files;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Run a Spark SQL query, from stored tables wherever that gives the same.")
final class SqlCommand extends ProjectCommand {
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

  @Override
  int run(Engine engine) {
    // The default folder need not exist, since the warehouse can be queried without definitions.
    boolean defined =
        commandLine().getParseResult().hasMatchedOption("--definitions")
            || Files.exists(java.nio.file.Path.of(definitions));
    Graph graph = defined ? readGraph(engine) : new Graph(engine, Definitions.read(List.of(), ""));
    Answer answer = PlainSql.answer(engine, graph, query, !noCache);
    if (explain) {
      explain(
          answer.choices(),
          "plan",
          engine.settings().secrets().redact(Answers.plan(engine, answer.rows())));
    } else {
      Grid grid = Grid.of(answer.rows(), engine.settings().zone());
      print(grid.json().putPOJO("read", answer.read()), grid);
    }
    return 0;
  }
}
