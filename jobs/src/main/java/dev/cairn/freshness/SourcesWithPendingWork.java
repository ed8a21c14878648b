package dev.cairn.freshness;

import dev.cairn.catalog.Catalog;
import dev.cairn.error.Refusal;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.model.Completeness;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The sources that an answer reads, with the work that is pending upstream already applied. Where
 * one reads a stored view or a metric table that is behind, the days that are due are computed in
 * its place, and so are those that are too early to store. Safe for threads.
 */
public final class SourcesWithPendingWork implements SourceRelations {
  private final Graph graph;
  private final Preview preview;
  private final Sources patched;

  public SourcesWithPendingWork(Graph graph, Sources stored) {
    this.graph = graph;
    this.preview = new Preview(graph, stored, Optional.of(this));
    this.patched = stored.with(table -> behind(table).map(node -> rows(node, graph.locate(table))));
  }

  private SourcesWithPendingWork(SourcesWithPendingWork other, ZoneId zone) {
    this.graph = other.graph.in(zone);
    this.preview = other.preview;
    this.patched = other.patched.in(zone);
  }

  /** Returns the same sources with their days cut in another zone. */
  public SourcesWithPendingWork in(ZoneId zone) {
    return new SourcesWithPendingWork(this, zone);
  }

  /** Returns a materialization's state, with what is due upstream counted as stale in it. */
  public MaterializationAssessment assess(MaterializationNode target) {
    return preview.held(target);
  }

  /** Returns the state of a node's days, as an answer sees them. */
  Map<TableName, DayStatuses> calendars(Node node) {
    return (node instanceof MaterializationNode target ? assess(target) : preview.state(node))
        .calendars();
  }

  /** Returns whether a source reads a table that is behind. */
  public boolean isBehind(Source source) {
    return graph.tablesOf(source).stream().anyMatch(this::isBehind);
  }

  /** Returns whether a table is one of the project's, and lacks rows or has outdated ones. */
  public boolean isBehind(TableName table) {
    return behind(table).isPresent();
  }

  /**
   * Returns SQL that names a table's rows. It is the table's own name while that gives just those.
   */
  public String sql(TableName table) {
    Source source = Source.of(table, behind(table).map(Node::position).orElse(Position.NOWHERE));
    Catalog catalog = graph.warehouse().catalogOf(graph.locate(table));
    boolean differs =
        isBehind(table)
            || (catalog.find(graph.locate(table)).flatMap(Catalog.Entry::table).isPresent()
                && patched.hasMoved(source));
    return differs ? patched.of(source) : catalog.sql(graph.locate(table));
  }

  /** Returns what reads a source, at the versions that the assessments saw wherever it can. */
  public Sources sourcesOf(Source source) {
    return isBehind(source) ? patched : preview.sources().in(patched.warehouse().zone());
  }

  @Override
  public String of(Source source) {
    return sourcesOf(source).of(source);
  }

  @Override
  public DaySet days(Source source, UnaryOperator<String> query) {
    return sourcesOf(source).days(source, query);
  }

  @Override
  public boolean decidesAlike(String filter) {
    return patched.decidesAlike(filter);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return sourcesOf(source).timeType(source, expr);
  }

  public LocalDate completeThrough(Completeness rule) {
    return sourcesOf(rule.query().orElse(rule.source())).completeThrough(rule);
  }

  private Optional<Node> behind(TableName table) {
    return graph.producer(table).filter(node -> !preview.changed(node, table).isEmpty());
  }

  private Dataset<Row> rows(Node node, TableName name) {
    Assessment planned = preview.state(node);
    if (!planned.repairs().isEmpty()) {
      // The table is read as a run would leave it, and damage may stop that run.
      Refusal.throwIfAny(planned.refusals(Long.MAX_VALUE));
    }
    Sources own = patched.in(node.zone());
    return planned instanceof ViewAssessment view
        ? new PendingView(own.session(), view)
            .rows(new ViewQuery(own, graph.views(), view.node().view()))
        : new PendingTable(own.session(), (MaterializationAssessment) planned, name)
            .rows(in(node.zone()));
  }
}
