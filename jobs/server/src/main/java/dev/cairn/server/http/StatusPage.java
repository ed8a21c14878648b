package dev.cairn.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Selection;
import dev.cairn.error.UserError;
import dev.cairn.graph.Node;
import dev.cairn.platform.RequestContext;
import dev.cairn.report.Report;
import dev.cairn.report.Reporter;
import dev.cairn.server.auth.User;
import dev.cairn.server.engine.Engine;
import dev.cairn.server.engine.Failure;
import dev.cairn.server.live.Request;
import dev.cairn.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The report as it is now, for one user. */
final class StatusPage {
  private static final int DAYS = 365;
  private static final String HIDDEN = "The details are not shown to a user with a row filter.";

  private StatusPage() {}

  static ObjectNode of(Engine engine, Refresher refresher, Request request) {
    User user = request.user();
    boolean restricted = user.rowFilter().isPresent();
    boolean refreshing = refresher.isRunning();
    Report report =
        request.onSpark(
            () -> {
              try (ProjectSnapshot snapshot = engine.project().cairn().snapshot()) {
                return snapshot.call(
                    () ->
                        new Reporter(
                                snapshot.graph(),
                                snapshot.sources(),
                                Optional.empty(),
                                /* withChanges= */ !restricted,
                                DAYS)
                            .report("Metrics", nodes(snapshot)));
              }
            });
    ObjectNode json = (ObjectNode) Json.tree(restricted ? withoutRows(report) : report);
    return json.put("user", user.name())
        .put("may_refresh", user.mayRefresh())
        .put("refreshing", refreshing)
        .put(
            "refresh_problem",
            refresher
                .failure()
                .map(failure -> Failure.of(failure, Optional.of(user)).message())
                .orElse(""))
        .put(
            "definitions_problem",
            engine.definitionProblem().map(problem -> restricted ? HIDDEN : problem).orElse(""));
  }

  /** A materialization with a mistake must not hide the others. */
  private static List<Node> nodes(ProjectSnapshot snapshot) {
    List<Node> nodes = new ArrayList<>();
    for (String name : snapshot.graph().names()) {
      try {
        nodes.addAll(snapshot.nodes(Selection.of(name)));
      } catch (UserError e) {
        RequestContext.checkNotCancelled();
      }
    }
    return nodes;
  }

  /** Messages may have example rows, and the counts of a run are of all rows. */
  private static Report withoutRows(Report report) {
    UnaryOperator<String> hide = text -> text.isEmpty() ? "" : HIDDEN;
    return new Report(
        report.title(),
        report.written(),
        report.zone(),
        report.environment(),
        report.days(),
        report.nodes().stream()
            .map(
                node ->
                    new Report.Node(
                        node.name(), node.kind(), node.detail(), hide.apply(node.problem())))
            .toList(),
        report.edges(),
        report.sections().stream()
            .map(
                section ->
                    new Report.Section(
                        section.name(),
                        section.description(),
                        section.notes().stream().map(hide).distinct().toList(),
                        section.blocked(),
                        section.tables(),
                        List.of()))
            .toList(),
        List.of(),
        report.runs().stream()
            .map(
                run ->
                    new Report.Run(
                        run.id(),
                        run.name(),
                        "",
                        run.started(),
                        run.seconds(),
                        run.reasons(),
                        run.days(),
                        null,
                        null,
                        null,
                        run.outcome(),
                        hide.apply(run.message())))
            .toList());
  }
}
