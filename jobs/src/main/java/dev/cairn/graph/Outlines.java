package dev.cairn.graph;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.TableName;
import dev.cairn.plan.TableDesign;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.time.LocalDate;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Sources in which a table of the project is an outline: the columns that its definition gives it,
 * and no rows. SQL over a table can so be checked before the table is built.
 */
public final class Outlines {
  private Outlines() {}

  /** Returns the sources with an outline for each of the project's tables. */
  public static Sources ofAll(Graph graph) {
    return of(graph, new Sources(graph.warehouse()), node -> true);
  }

  /** Returns the same, where {@code others} gives the rows of every other table. */
  public static Sources ofAll(
      Graph graph, Sources stored, Function<TableName, Dataset<Row>> others) {
    return replacing(
        stored,
        (self, table) ->
            Optional.of(
                graph
                    .producer(table)
                    .map(node -> columns(graph, node, table, self))
                    .orElseGet(() -> others.apply(table))));
  }

  /**
   * Returns the sources with outlines for the nodes that are unbuilt or {@code outdated}. A view
   * that has no table is never behind, so it keeps its rows.
   */
  public static Sources of(Graph graph, Sources stored, Predicate<Node> outdated) {
    return replacing(
        stored,
        (self, table) ->
            graph
                .producer(table)
                .filter(
                    node ->
                        outdated.test(node)
                            || graph.warehouse().catalog().find(graph.locate(table)).isEmpty())
                .map(
                    node ->
                        columns(graph, node, table, self).where(node.stored() ? "FALSE" : "TRUE")));
  }

  /**
   * An outline's own SQL reads outlines too, so {@code rows} is given the sources that it is part
   * of.
   */
  private static Sources replacing(
      Sources stored, BiFunction<Sources, TableName, Optional<Dataset<Row>>> rows) {
    AtomicReference<Sources> self = new AtomicReference<>();
    self.set(stored.with(table -> rows.apply(requireNonNull(self.get()), table)));
    return requireNonNull(self.get());
  }

  private static Dataset<Row> columns(Graph graph, Node node, TableName table, Sources sources) {
    if (node instanceof ViewNode target) {
      return new ViewQuery(sources, graph.views(), target.view()).sample();
    }
    TableDesign design = ((MaterializationNode) node).table(graph.locate(table));
    return sources
        .session()
        .sql(design.query().sql(DaySet.between(LocalDate.EPOCH, LocalDate.EPOCH), sources));
  }
}
