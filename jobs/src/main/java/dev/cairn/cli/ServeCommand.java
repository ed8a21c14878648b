package dev.cairn.cli;

import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import dev.cairn.api.RunResult;
import dev.cairn.api.Selection;
import dev.cairn.error.UserError;
import dev.cairn.graph.ChangeWatcher;
import dev.cairn.graph.Node;
import dev.cairn.platform.RequestContext;
import dev.cairn.refresh.Progress;
import dev.cairn.text.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Answer BI tools, programs and a browser, until SIGTERM.")
final class ServeCommand extends BaseCommand {
  /**
   * A long query must not hold up the others, and Spark would keep the plans of a thousand that are
   * over.
   */
  static final Map<String, String> SPARK_DEFAULTS =
      Map.of(
          "spark.scheduler.mode", "FAIR",
          "spark.sql.ui.retainedExecutions", "20",
          "spark.ui.retainedJobs", "50",
          "spark.ui.retainedStages", "50");

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "Where to listen. Any but loopback needs TLS. Default: 127.0.0.1")
  String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "For HTTP and the page. 0 picks a free one. Default: 5480")
  int port = 5480;

  @Option(
      names = "--pg-port",
      paramLabel = "PORT",
      description = "For PostgreSQL's protocol. 0 picks a free one. Default: 5433")
  int postgresPort = 5433;

  @Option(names = "--refresh", description = "Also do the work of materialize --all --watch.")
  boolean refresh;

  private record Watched(Cairn cairn, ProjectSnapshot snapshot, ChangeWatcher watcher) {}

  private @Nullable Watched watched;
  private int edits;

  @Override
  Map<String, String> sparkDefaults() {
    return SPARK_DEFAULTS;
  }

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (refresh) {
      var unused = snapshot.nodes(RunOptions.of(Selection.all()));
    }
    StopSignal stop = new StopSignal();
    try (ServerModule.Running server =
        ServerModule.load()
            .serve(cairn, new ServerModule.Address(host, port, postgresPort), err())) {
      print(
          Json.object().put("http", server.url()).put("pg_port", server.postgresPort()),
          new ResultTable(
              List.of("http", "pg_port"),
              List.of(ResultTable.row(server.url(), server.postgresPort()))),
          () ->
              "The page and the API are at %s\nFor SQL: psql -h %s -p %d -U <user> cairn\n"
                  .formatted(server.url(), host, server.postgresPort()));
      if (refresh) {
        new WatchLoop(
                () -> inputs(server.cairn()),
                cairn.platform().settings().watchInterval(),
                stop,
                err())
            .run(
                RequestContext::new,
                request -> refresh(server.cairn(), request),
                failure -> fail(cairn, List.of(failure)));
      }
      while (!stop.comesWithin(Duration.ofMillis(200))) {
        server.cairn().takeDamageReport().forEach(err()::println);
      }
    } finally {
      Optional.ofNullable(watched).ifPresent(last -> last.snapshot().close());
    }
    return 0;
  }

  /** An edit of the definitions is a change too. */
  private List<String> inputs(Cairn current) {
    if (watched == null || watched.cairn() != current) {
      Optional.ofNullable(watched).ifPresent(last -> last.snapshot().close());
      ProjectSnapshot own = current.snapshot();
      watched = new Watched(current, own, new ChangeWatcher(own.graph(), nodesOf(own)));
      edits++;
    }
    return Stream.concat(Stream.of(String.valueOf(edits)), watched.watcher().state().stream())
        .toList();
  }

  private static List<Node> nodesOf(ProjectSnapshot snapshot) {
    try {
      return snapshot.nodes(RunOptions.of(Selection.all()));
    } catch (UserError e) {
      // The refresh that the edit sets off says what is wrong.
      return List.of();
    }
  }

  private int refresh(Cairn cairn, RequestContext request) {
    RunResult result =
        request.run(() -> cairn.tryMaterialize(RunOptions.of(Selection.all()), Progress.NONE));
    RunReport report = new RunReport(result, cairn.platform().settings().secrets());
    report.notes().forEach(err()::println);
    err().print(report.text());
    return fail(cairn, result.failures());
  }
}
