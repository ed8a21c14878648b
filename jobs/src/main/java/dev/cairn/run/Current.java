package dev.cairn.run;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.Computation;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.graph.Target;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Lazy;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.ViewPlan;
import dev.cairn.resolve.Relations;
import dev.cairn.source.Sources;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import dev.cairn.view.Examination;
import dev.cairn.view.ViewQuery;
import dev.cairn.view.ViewRows;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * The sources of an answer as a run would leave them. Where one reads a stored view or a metric
 * table that is behind, the days that are due are computed in its place.
 */
public final class Current implements Relations {
  private final Engine engine;
  private final Graph graph;
  private final Preview preview;
  private final Sources patched;

  public Current(Engine engine, Graph graph) {
    this.engine = engine;
    this.graph = graph;
    this.preview = new Preview(engine, graph);
    this.patched =
        new Sources(
            engine,
            table -> graph.producer(table).filter(this::needsRows).map(node -> rows(node, table)));
  }

  /** Returns a materialization's state, with what is due upstream counted as stale in it. */
  public Assessment assess(Target target) {
    return (Assessment) preview.state(target);
  }

  /** Returns whether a source reads a table of the project that a run would write. */
  public boolean isBehind(Source source) {
    return graph.tablesOf(source).stream()
        .flatMap(table -> graph.producer(table).stream())
        .anyMatch(node -> !preview.state(node).written().isEmpty());
  }

  /** Returns what reads a source, at the versions that the assessments saw wherever it can. */
  public Sources sourcesOf(Source source) {
    return isBehind(source) ? patched : preview.sources();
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
  public TimeType timeType(Source source, String expr) {
    return sourcesOf(source).timeType(source, expr);
  }

  /** History that has piled up in a table is all that there is of it. */
  private boolean needsRows(Node node) {
    Planned planned = preview.state(node);
    return !planned.written().isEmpty()
        && !(planned instanceof ViewAssessment view && view.plan().design().mode().accumulates());
  }

  private Dataset<Row> rows(Node node, TableName name) {
    Planned planned = preview.state(node);
    Damage.requireRepairable(planned);
    if (planned instanceof ViewAssessment view) {
      ViewPlan plan = view.plan();
      ViewQuery query = new ViewQuery(engine, patched, graph.views(), view.node().view());
      Dataset<Row> due =
          new ViewRows(query, plan.design(), new Lazy<>(() -> new Examination(query)))
              .fast(plan.days(), UnaryOperator.identity())
              .drop(ViewRows.DAY);
      DaySet staying = plan.after().held().minus(plan.days());
      String day = plan.design().dependence().day();
      return beside(
          due, view.table(), staying, day.isEmpty() ? "TRUE" : ViewRows.within(day, staying));
    }
    Assessment assessment = (Assessment) planned;
    TablePlan plan =
        assessment.plan().tables().stream()
            .filter(one -> one.table().name().sameAs(name))
            .findFirst()
            .orElseThrow();
    TableDesign table = plan.table();
    Dataset<Row> due =
        Computation.asStored(
            plan.step(), engine.spark().sql(table.query().sql(plan.written(), this)));
    DaySet staying = plan.after().held().minus(plan.written());
    return plan.written().isEmpty() && assessment.exists(table.name())
        ? assessment.table(table.name()).orElseThrow().files()
        : beside(
            due,
            assessment.table(table.name()),
            staying,
            table
                .time()
                .map(time -> Arrangement.condition(time.name(), time.grain(), staying))
                .orElse("FALSE"));
  }

  private static Dataset<Row> beside(
      Dataset<Row> due, Optional<StoredTable> table, DaySet staying, String condition) {
    Column[] columns =
        Arrays.stream(due.columns()).map(name -> functions.col(quote(name))).toArray(Column[]::new);
    return table
        .filter(unused -> !staying.isEmpty())
        .map(stored -> due.unionByName(stored.files().where(condition), true).select(columns))
        .orElse(due);
  }
}
