package dev.cairn.check;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.compute.RowComparison;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.Preview;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.freshness.Status;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.source.Sources;
import dev.cairn.store.RowFilter;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewAnalyzer;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.ViewRows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Recomputes stored rows by the plain path, and compares. A table upstream that is behind is read
 * as an answer reads it, with the rows that are due.
 */
public final class Verifier {

  private final Graph graph;
  private final Preview alone;
  private final Preview chained;
  private final SourcesWithPendingWork current;

  /**
   * One table's verdict.
   *
   * @param skipped held days that cannot be compared: they are closed, their source has expired,
   *     their dimensions are kept, or they wait for rows upstream that are too early to store
   * @param differing how many rows differ
   * @param days the days of those rows
   */
  public record Verdict(
      TableName table,
      DaySet compared,
      DaySet skipped,
      long differing,
      DaySet days,
      List<String> examples) {
    static Verdict outdated(TableName table, DaySet held) {
      return new Verdict(
          table,
          DaySet.NONE,
          DaySet.NONE,
          0,
          held,
          List.of("It was built from another definition."));
    }

    public boolean equal() {
      return examples.isEmpty();
    }
  }

  /** The verdict on each table of a node, or why there is none. */
  public record Result(Node node, List<Verdict> verdicts, Optional<UserError> failure) {}

  public Verifier(Graph graph, Sources sources) {
    this.graph = graph;
    this.alone = new Preview(graph, sources);
    this.chained = new Preview(graph, sources);
    this.current = new SourcesWithPendingWork(graph, sources);
  }

  /** Returns a result for each node. It throws only for a cycle, or for what looks like a bug. */
  public List<Result> verify(List<Node> nodes, PlanRequest request) {
    // This finds a cycle before anything is read.
    graph.withUpstream(nodes);
    List<Result> results = new ArrayList<>();
    for (Node node : nodes) {
      try {
        results.add(new Result(node, verify(node, request), Optional.empty()));
      } catch (Exception e) {
        RequestContext.checkNotCancelled();
        Optional<UserError> known = Failures.explain(e);
        if (known.isEmpty()) {
          throw e;
        }
        results.add(
            new Result(
                node,
                List.of(),
                Optional.of(
                    new UserError(
                        known.get().code(),
                        "%s was not verified: %s".formatted(node.name(), known.get().getMessage()),
                        e))));
      }
    }
    return results;
  }

  private List<Verdict> verify(Node node, PlanRequest request) {
    if (!node.stored()) {
      return List.of();
    }
    Assessment planned = alone.alone(node, request);
    boolean behind = graph.withUpstream(graph.upstream(node)).stream().anyMatch(this::isBehind);
    DaySet waiting =
        graph.upstream(node).isEmpty()
            ? DaySet.NONE
            : Status.of(graph, chained, current, node).waiting();
    if (planned instanceof ViewAssessment view) {
      ViewRows rows = behind ? dueRows(view) : view.rows();
      return List.of(ViewVerifier.verify(view, rows, waiting, node.nodeStorage().warehouse()));
    }
    MaterializationAssessment assessment = (MaterializationAssessment) planned;
    SourceRelations sources = behind ? current.in(node.zone()) : alone.sources().in(node.zone());
    return assessment.plan().tables().stream()
        .map(table -> verify(assessment, table, sources, waiting))
        .toList();
  }

  private boolean isBehind(Node node) {
    return node.tables().stream().anyMatch(table -> !chained.changed(node, table).isEmpty());
  }

  private ViewRows dueRows(ViewAssessment view) {
    Sources sources =
        view.query().tables().stream()
            .map(view.query()::source)
            .filter(current::isBehind)
            .findFirst()
            .map(current::sourcesOf)
            .orElseGet(alone::sources);
    ViewQuery query = new ViewQuery(sources, graph.views(), view.node().view());
    return new ViewRows(query, view.plan().design(), new Lazy<>(() -> new ViewAnalyzer(query)));
  }

  private Verdict verify(
      MaterializationAssessment assessment,
      TablePlan plan,
      SourceRelations sources,
      DaySet waiting) {
    TableDesign table = plan.table();
    Ledger ledger = plan.ledger();
    if (plan.migration()
        .filter(
            migration ->
                !migration.after().columns().keySet().equals(ledger.columns().keySet())
                    || !migration.step().columns().isEmpty())
        .isPresent()) {
      return Verdict.outdated(table.name(), ledger.held());
    }
    DaySet expired = assessment.plan().expired();
    DaySet beyond =
        DaySet.union(
            table.columns().stream()
                .flatMap(column -> column.inputs().stream())
                .map(input -> input.reach().affects(expired)));
    StaleDays kept = assessment.node().design().keeping(ledger.stale());
    DaySet asked =
        table.time().isPresent()
            ? ledger.covered().intersect(table.widen(assessment.plan().request().range()))
            : ledger.held();
    DaySet skipped =
        asked.intersect(
            table
                .widen(
                    beyond.plus(kept.days()).plus(waiting).plus(assessment.plan().closed().stale()))
                .plus(table.narrow(assessment.plan().closed().days())));
    DaySet days = table.time().isEmpty() && !skipped.isEmpty() ? DaySet.NONE : asked.minus(skipped);
    if (days.isEmpty()) {
      return new Verdict(table.name(), days, asked, 0, days, List.of());
    }

    // Rows on days that the ledger does not hold are a difference too.
    DaySet shown =
        days.plus(ledger.held().complement().intersect(assessment.plan().request().range()));
    Dataset<Row> stored = assessment.table(table.name()).orElseThrow().rows();
    stored =
        stored.where(
            table
                .time()
                .map(time -> RowFilter.onDays(time.name(), time.grain(), shown).sql())
                .orElse("TRUE"));
    Warehouse warehouse = assessment.node().nodeStorage().warehouse();
    Dataset<Row> rebuilt = warehouse.session().sql(table.query().sql(days, sources));
    try (TemporaryRows scratch = new TemporaryRows(warehouse)) {
      Dataset<Row> differing =
          scratch.cache(
              RowComparison.differences(
                  table.query().dimensions(), table.metrics(), stored, rebuilt));
      String day =
          table.time().map(time -> "date(" + quote(time.name()) + ")").orElse("date(NULL)");
      Row summary = differing.selectExpr("count(*)", "collect_set(" + day + ")").first();
      List<String> examples =
          summary.getLong(0) == 0
              ? List.of()
              : RowComparison.examples(table.query().dimensions(), differing, warehouse.zone());
      return new Verdict(
          table.name(),
          days,
          skipped,
          summary.getLong(0),
          DaySet.of(summary.<LocalDate>getList(1)),
          examples);
    }
  }
}
