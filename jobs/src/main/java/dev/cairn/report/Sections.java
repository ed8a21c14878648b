package dev.cairn.report;

import static java.util.Objects.requireNonNull;

import dev.cairn.config.Secrets;
import dev.cairn.error.Refusal;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.Status;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.platform.Failures;
import dev.cairn.source.Sources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a section for each node that has tables. What goes wrong with one becomes a note there. */
final class Sections {
  private final Graph graph;
  private final Sources sources;
  private final Optional<Charts> charts;

  Sections(Graph graph, Sources sources, Optional<Charts> charts) {
    this.sources = sources;
    this.graph = graph;
    this.charts = charts;
  }

  /** Materializations come before views, since they have more to show. */
  List<Report.Section> of(List<Node> nodes) {
    List<Node> stored =
        nodes.stream()
            .filter(Node::stored)
            .sorted(Comparator.comparing(ViewNode.class::isInstance))
            .toList();
    // Planning all at once shares the work. If that fails, each is planned alone to find out which.
    Map<String, Status> plans = new HashMap<>();
    attempt(
        () ->
            Status.of(graph, sources, stored)
                .forEach(status -> plans.put(status.planned().node().name(), status)));
    return stored.stream()
        .map(node -> section(node, Optional.ofNullable(plans.get(node.name()))))
        .toList();
  }

  private Report.Section section(Node node, Optional<Status> known) {
    List<String> notes = new ArrayList<>();
    List<Report.Table> tables = new ArrayList<>();
    List<Report.Series> series = new ArrayList<>();
    List<Refusal> refusals = new ArrayList<>();
    attempt(
            () -> {
              Status status =
                  known.orElseGet(() -> Status.of(graph, sources, List.of(node)).get(0));
              Assessment planned = status.planned();
              status.note().ifPresent(notes::add);
              refusals.addAll(planned.refusals(Long.MAX_VALUE));
              refusals.forEach(
                  refusal -> notes.add("The next run will be refused. " + refusal.message()));
              node.nodeStorage()
                  .lock()
                  .holder()
                  .ifPresent(holder -> notes.add("Locked by " + holder.describe() + "."));
              Map<TableName, DayStatuses> calendars = status.calendars();
              calendars.forEach(
                  (table, days) ->
                      tables.add(
                          new Report.Table(
                              table.toString(),
                              detail(node, table),
                              DayStates.of(days, planned.complete(), redefined(planned, table)))));
              if (planned instanceof MaterializationAssessment assessment && charts.isPresent()) {
                series.addAll(
                    charts
                        .get()
                        .of(assessment, requireNonNull(calendars.get(node.nodeStorage().wide()))));
              }
            })
        .ifPresent(notes::add);
    Secrets secrets = graph.warehouse().settings().secrets();
    return new Report.Section(
        node.name(),
        secrets.redact(node.description().orElse("").strip()),
        notes.stream().map(secrets::redact).toList(),
        tables.isEmpty() || !refusals.isEmpty(),
        tables,
        series);
  }

  private static List<String> redefined(Assessment planned, TableName table) {
    return planned instanceof MaterializationAssessment metrics
        ? metrics.plan().tables().stream()
            .filter(plan -> plan.table().name().equals(table))
            .flatMap(plan -> plan.migration().stream())
            .flatMap(migration -> migration.step().columns().stream())
            .map(column -> column.name())
            .toList()
        : List.of();
  }

  private static String detail(Node node, TableName table) {
    if (node instanceof ViewNode target) {
      return target.view().kind().label()
          + target.view().incrementalKey().map(key -> " by " + key).orElse("");
    }
    List<String> dimensions = ((MaterializationNode) node).table(table).query().dimensions();
    return dimensions.isEmpty() ? "one row of totals" : "by " + String.join(", ", dimensions);
  }

  /** Returns the message of the user's error that stopped the work, if one did. */
  static Optional<String> attempt(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Optional.of(
          Failures.explain(e).orElseThrow(() -> new IllegalStateException(e)).getMessage());
    }
  }
}
