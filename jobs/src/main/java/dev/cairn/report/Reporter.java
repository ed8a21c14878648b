package dev.cairn.report;

import static dev.cairn.text.Sql.literal;

import dev.cairn.answer.QueryAnswerer;
import dev.cairn.audit.Changes;
import dev.cairn.graph.Graph;
import dev.cairn.graph.GraphOutline;
import dev.cairn.model.View;
import dev.cairn.plan.Reason;
import dev.cairn.source.Sources;
import dev.cairn.store.History;
import dev.cairn.time.DaySet;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Gathers a project's report. It takes no lock and changes no table. */
public final class Reporter {
  private static final int MOST_RUNS = 100;
  private static final int MOST_CHANGES = 50;

  private final Graph graph;
  private final Sources sources;
  private final int days;
  private final boolean withChanges;
  private final Sections sections;

  /**
   * Calendars and charts cover the last {@code days} of each table. {@code charts} gives the
   * numbers to draw, if any are wanted.
   */
  public Reporter(
      Graph graph, Sources sources, Optional<QueryAnswerer> charts, boolean withChanges, int days) {
    this.sources = sources;
    this.graph = graph;
    this.days = days;
    this.withChanges = withChanges;
    this.sections =
        new Sections(graph, sources, charts.map(answers -> new Charts(graph, answers, days)));
  }

  /** Reports on some nodes. The graph also has what they read. */
  public Report report(String title, List<dev.cairn.graph.Node> nodes) {
    ZoneId zone = graph.warehouse().session().zone();
    GraphOutline outline = GraphOutline.of(graph, nodes);
    List<GraphOutline.Item> items = outline.items();

    return new Report(
        title,
        LocalDateTime.now(zone).toString(),
        zone.getId(),
        environment(nodes),
        days,
        items.stream().map(item -> node(item, problem(outline, item))).toList(),
        items.stream()
            .flatMap(
                item -> item.reads().stream().map(input -> new Report.Edge(input, item.name())))
            .toList(),
        sections.of(nodes),
        changes(nodes),
        runs(items));
  }

  /** Any environment may report on the tables of another. */
  private String environment(List<dev.cairn.graph.Node> nodes) {
    Set<String> owners = new TreeSet<>();
    nodes.stream()
        .filter(node -> node.stored())
        .forEach(
            node ->
                Sections.attempt(
                    () ->
                        node.nodeStorage()
                            .actualOwner()
                            .ifPresent(owner -> owners.add(owner.environment()))));
    return owners.isEmpty()
        ? graph.warehouse().settings().environment()
        : String.join(" and ", owners);
  }

  private String problem(GraphOutline outline, GraphOutline.Item item) {
    return Optional.ofNullable(outline.sources().get(item.name()))
        .flatMap(source -> Sections.attempt(() -> sources.version(source)))
        .map(graph.warehouse().settings().secrets()::redact)
        .orElse("");
  }

  private static Report.Node node(GraphOutline.Item item, String problem) {
    return switch (item.kind()) {
      case GraphOutline.SOURCE ->
          new Report.Node(
              item.name(),
              "source",
              problem.isEmpty() ? "source" : "source that cannot be read",
              problem);
      case GraphOutline.METRICS ->
          new Report.Node(item.name(), "materialization", "materialization", "");
      default ->
          new Report.Node(
              item.name(),
              "view",
              item.kind().equals(View.Kind.CATALOG.label())
                  ? "view in the catalog"
                  : "view, " + item.kind(),
              "");
    };
  }

  /** A record that cannot be read has none to show. */
  private List<Report.Change> changes(List<dev.cairn.graph.Node> nodes) {
    List<Report.Change> changes = new ArrayList<>();
    if (withChanges) {
      Sections.attempt(
          () ->
              Changes.of(graph, nodes, List.of(), DaySet.ALL, Optional.empty())
                  .where("reason != " + literal(Reason.MISSING.label()))
                  .na()
                  .fill("")
                  .takeAsList(MOST_CHANGES)
                  .forEach(
                      row ->
                          changes.add(
                              new Report.Change(
                                  row.getAs("run"),
                                  LocalDateTime.ofInstant(
                                          row.<Instant>getAs("at"),
                                          graph.warehouse().session().zone())
                                      .toString(),
                                  row.getAs("table"),
                                  row.getAs("dimensions"),
                                  row.getAs("metric"),
                                  row.getAs("old"),
                                  row.getAs("new"),
                                  row.getAs("reason")))));
    }
    return changes;
  }

  private List<Report.Run> runs(List<GraphOutline.Item> items) {
    History history = graph.store().history();
    if (!history.exists()) {
      return List.of();
    }
    Object[] names = items.stream().map(GraphOutline.Item::name).toArray();
    // A run has at most one entry for each item, so the last run is always whole.
    return history
        .runs()
        .where(functions.col("materialization").isin(names))
        .limit(Math.max(MOST_RUNS, names.length))
        .collectAsList()
        .stream()
        .map(this::run)
        .toList();
  }

  private Report.Run run(Row row) {
    return new Report.Run(
        row.getAs("run"),
        row.getAs("materialization"),
        row.getAs("who"),
        LocalDateTime.ofInstant(row.<Instant>getAs("started"), graph.warehouse().session().zone())
            .toString(),
        row.<Double>getAs("seconds"),
        row.getAs("reasons"),
        row.<Long>getAs("days"),
        List.of(row.schema().fieldNames()).contains("rows_read")
            ? row.<Long>getAs("rows_read")
            : null,
        row.<Long>getAs("bytes_read"),
        row.<Long>getAs("rows"),
        row.getAs("outcome"),
        graph.warehouse().settings().secrets().redact(row.getAs("message")));
  }
}
