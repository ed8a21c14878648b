package dev.cairn.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.Cairn;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.Status;
import dev.cairn.graph.Node;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.store.History;
import dev.cairn.store.Lock;
import dev.cairn.store.RunId;
import dev.cairn.text.Json;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Show each table's fresh, stale and frozen days, the lock and the last run.")
final class StatusCommand extends BaseCommand {
  private static final List<String> COLUMNS =
      List.of("table", "held", "fresh", "stale", "frozen", "closed", "missing", "calendar");

  @Mixin SelectionFlags selection = new SelectionFlags();

  @Option(names = "--run", paramLabel = "ID", description = "Show one run instead.")
  @Nullable String runId;

  @Option(
      names = "--check",
      description = "Exit with 1 if a run has work to do, or would be refused.")
  boolean check;

  @Override
  int run(Cairn cairn, ProjectSnapshot snapshot) {
    if (runId != null && check) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT, "--check is about tables, so it does not go with --run.");
    }
    if (runId != null) {
      return showRun(snapshot, new RunId(runId));
    }
    List<Status> all = snapshot.status(selection.orAll());
    Map<String, JsonNode> lastRuns = lastRuns(snapshot);
    ObjectNode json = Json.object();
    ArrayNode reports = json.putArray("materializations");
    List<List<@Nullable Object>> rows = new ArrayList<>();
    StringJoiner text =
        new StringJoiner(
            "\n",
            "",
            "\n# fresh   ! stale   * frozen   = closed   % closed, and differs   ~ waiting   . missing\n");
    for (Status status : all.stream().filter(one -> !one.calendars().isEmpty()).toList()) {
      Assessment planned = status.planned();
      Node target = planned.node();
      List<Refusal> refusals = planned.refusals(Long.MAX_VALUE);
      Optional<JsonNode> last = Optional.ofNullable(lastRuns.get(target.name()));
      Optional<String> holder = target.nodeStorage().lock().holder().map(Lock.Claim::describe);
      ObjectNode report =
          reports
              .addObject()
              .put("name", target.name())
              .put("lock", holder.orElse(null))
              .putPOJO("last_run", last.orElse(null))
              .putPOJO("refusals", refusals.stream().map(Refusal::message).toList())
              .putPOJO("refusal_codes", refusals.stream().map(Refusal::code).toList())
              .putPOJO("waiting", PlanReport.ranges(status.waiting()))
              .put(
                  "complete_through",
                  planned.complete().map(complete -> complete.day().toString()).orElse(null))
              .put("waits_for", planned.complete().map(CompleteThrough::source).orElse(null));
      List<DayStatuses> calendars = List.copyOf(status.calendars().values());
      DaySet span =
          calendars
              .get(0)
              .held()
              .plus(calendars.get(0).missing())
              .plus(calendars.get(0).waiting())
              .hull();
      List<List<@Nullable Object>> own = new ArrayList<>();
      for (int i = 0; i < calendars.size(); i++) {
        own.add(
            describe(
                target.tables().get(i),
                calendars.get(i),
                span,
                report.withArray("tables").addObject()));
      }
      rows.addAll(own);

      StringBuilder part =
          new StringBuilder(
              target.name()
                  + (span.isEmpty() ? "" : ", " + span)
                  + "\n"
                  + new ResultTable(COLUMNS, own).table());
      calendars
          .get(0)
          .stale()
          .list()
          .forEach(
              mark ->
                  part.append(
                      "Stale: %s (%s).\n"
                          .formatted(
                              mark.days(),
                              PlanReport.because(mark.reason(), List.of(mark.source())))));
      if (!calendars.get(0).drift().isEmpty()) {
        part.append(
            "The sources differ from what was closed: %s. cairn diff shows by how much.\n"
                .formatted(calendars.get(0).drift()));
      }
      planned
          .complete()
          .ifPresent(
              complete ->
                  part.append(complete)
                      .append(
                          calendars.get(0).waiting().isEmpty()
                              ? ""
                              : ", so these days wait: " + calendars.get(0).waiting())
                      .append(".\n"));
      status.note().ifPresent(note -> part.append(note).append('\n'));
      refusals.forEach(
          refusal ->
              part.append("The next run will be refused. ").append(refusal.message()).append('\n'));
      holder.ifPresent(who -> part.append("Locked by ").append(who).append(".\n"));
      last.ifPresent(
          run ->
              part.append(
                  "Last run: %s, %s, at %s.\n"
                      .formatted(
                          run.path("run").asText(),
                          run.path("outcome").asText(),
                          run.path("started").asText())));
      text.add(part);
    }
    print(json, new ResultTable(COLUMNS, rows), text::toString);
    List<String> behind =
        all.stream()
            .filter(status -> check && status.isBehind())
            .map(status -> status.planned().node().name())
            .toList();
    if (!behind.isEmpty()) {
      throw new UserError(
          ErrorCode.STALE,
          "Not up to date: %s. cairn plan shows the work.".formatted(String.join(", ", behind)));
    }
    return 0;
  }

  private static List<@Nullable Object> describe(
      TableName table, DayStatuses days, DaySet span, ObjectNode json) {
    String line = span.isEmpty() ? "" : days.draw(span.ranges().get(0));
    json.put("table", table.toString())
        .putPOJO("held", PlanReport.ranges(days.held()))
        .putPOJO("fresh", PlanReport.ranges(days.fresh()))
        .putPOJO("stale", PlanReport.marks(days.stale()))
        .putPOJO("frozen", PlanReport.ranges(days.frozen()))
        .putPOJO("missing", PlanReport.ranges(days.missing()))
        .putPOJO("closed", PlanReport.ranges(days.closed()))
        .putPOJO("drift", PlanReport.ranges(days.drift()))
        .putPOJO("waiting", PlanReport.ranges(days.waiting()))
        .put("calendar", line);
    return ResultTable.row(
        table.toString(),
        days.held().size(),
        days.fresh().size(),
        days.stale().days().size(),
        days.frozen().size(),
        days.closed().size(),
        days.missing().size(),
        line);
  }

  private static Map<String, JsonNode> lastRuns(ProjectSnapshot snapshot) {
    History history = snapshot.store().history();
    Map<String, JsonNode> last = new HashMap<>();
    if (history.exists()) {
      Json.tree(
              ResultTable.of(history.lastRuns(), snapshot.store().warehouse().settings().zone())
                  .records())
          .forEach(run -> last.put(run.path("materialization").asText(), run));
    }
    return last;
  }

  private int showRun(ProjectSnapshot snapshot, RunId run) {
    // Asked first: a process that ends after this has not died, whatever the history said before.
    boolean ended = BackgroundProcess.hasEnded(run);
    ResultTable resultTable =
        ResultTable.of(
            snapshot.store().history().runs().where(functions.col("run").equalTo(run.id())),
            snapshot.store().warehouse().settings().zone());
    if (resultTable.rows().isEmpty() && !BackgroundProcess.logOf(run).exists()) {
      throw new UserError(
          ErrorCode.RUN_NOT_FOUND,
          "There is no run %s. cairn history lists the runs that had work to do."
              .formatted(run.id()));
    }
    List<String> outcomes = Json.tree(resultTable.records()).findValuesAsText("outcome");
    String recorded =
        outcomes.isEmpty()
            ? "starting"
            : outcomes.stream()
                .filter(label -> !label.equals(History.DONE))
                .findFirst()
                .orElse(History.DONE);
    String outcome = ended && Set.of("starting", "running").contains(recorded) ? "died" : recorded;
    ObjectNode json = Json.object().put("run", run.id()).put("outcome", outcome);
    json.set("materializations", resultTable.records());
    String log =
        BackgroundProcess.logOf(run).exists()
            ? "Its output is in " + BackgroundProcess.logOf(run) + "\n"
            : "";
    print(
        json,
        resultTable,
        () ->
            "Run %s: %s\n%s%s"
                .formatted(run.id(), outcome, outcomes.isEmpty() ? "" : resultTable.table(), log));
    return 0;
  }
}
