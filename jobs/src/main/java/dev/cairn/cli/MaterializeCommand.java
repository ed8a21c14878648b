package dev.cairn.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.RunOptions;
import dev.cairn.api.RunResult;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.ChangeWatcher;
import dev.cairn.platform.RequestContext;
import dev.cairn.store.RunId;
import dev.cairn.text.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "materialize", description = "Bring tables up to date.")
final class MaterializeCommand extends BaseCommand {
  @Mixin RunFlags flags = new RunFlags();

  @Option(
      names = {"-t", "--timeout"},
      paramLabel = "SECONDS",
      description = "Cancel the run after this long, and exit 4. With --watch, each refresh.")
  @Nullable Long timeout;

  @Option(
      names = "--detach",
      arity = "0..1",
      paramLabel = "true|false",
      description = "Print a run id and return. Follow it with status --run.")
  boolean detach;

  @Option(names = "--watch", description = "Stay up, and refresh whenever a source commits.")
  boolean watch;

  @Option(
      names = "--adopt",
      description = "The changed definitions mean the same: compare, and keep every stored row.")
  boolean adopt;

  /** Set in the process that {@code --detach} starts. */
  @Option(names = "--run-id", hidden = true)
  @Nullable String detachedAs;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {

    if (timeout != null && timeout <= 0) {
      throw new UserError(ErrorCode.INVALID_ARGUMENT, "--timeout is a number of seconds above 0.");
    }
    if (watch && flags.force) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--watch refreshes what changed. Run --force once, without it.");
    }
    if (watch && adopt) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--watch refreshes what changed. Run --adopt once, without it.");
    }
    RunOptions options =
        adopt ? flags.options(snapshot).with(RunOptions.Flag.ADOPT) : flags.options(snapshot);
    if (detach && detachedAs == null) {
      // A mistake shows now, and not in the other process's log.
      var unused = snapshot.nodes(options);
      return detach(RunId.next());
    }
    if (!watch) {
      return refresh(cairn, options, request(), Optional.ofNullable(detachedAs).map(RunId::new));
    }
    new WatchLoop(
            new ChangeWatcher(snapshot.graph(), snapshot.nodes(options))::state,
            cairn.platform().settings().watchInterval(),
            new StopSignal(),
            err())
        .run(
            this::request,
            request -> refresh(cairn, options, request, Optional.empty()),
            failure -> fail(cairn, List.of(failure)));
    return 0;
  }

  private RequestContext request() {
    return timeout == null
        ? new RequestContext()
        : new RequestContext().withTimeout(Duration.ofSeconds(timeout));
  }

  private int refresh(
      Cairn cairn, RunOptions options, RequestContext request, Optional<RunId> announced) {
    RunResult result;
    try (ProgressDisplay terminal = new ProgressDisplay(err(), cairn.platform())) {
      result = request.run(() -> cairn.tryMaterialize(options, terminal, announced));
    }
    RunReport report = new RunReport(result, cairn.platform().settings().secrets());
    report.notes().forEach(err()::println);
    err().flush();
    print(report.json(), report.resultTable(), report::text);
    return fail(cairn, result.failures());
  }

  private int detach(RunId run) {
    BackgroundProcess.start(commandLine().getParent().getParseResult().originalArgs(), run);
    err()
        .println(
            "Started. Follow it with: cairn status --run "
                + run.id()
                + "\nIts output goes to "
                + BackgroundProcess.logOf(run));
    ObjectNode json =
        Json.object().put("run", run.id()).put("log", BackgroundProcess.logOf(run).toString());
    print(
        json,
        new ResultTable(List.of("run"), List.of(ResultTable.row(run.id()))),
        () -> run.id() + "\n");
    return 0;
  }
}
