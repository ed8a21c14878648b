package dev.cairn.freshness;

import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.Outlines;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.SourceUse;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewAnalyzer;
import dev.cairn.view.ViewQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out what a run asks of each node. A window or a month at either end of a range reads days
 * beyond it, which whatever is upstream has to hold.
 */
public final class NodeRequests {
  private final Graph graph;
  private final RunScope scope;
  private final Sources outlines;
  private final Map<String, DaySet> outside = new HashMap<>();

  public NodeRequests(Graph graph, RunScope scope) {
    this.graph = graph;
    this.scope = scope;
    this.outlines = Outlines.ofAll(graph);
    if (!scope.request().range().equals(DaySet.ALL)) {
      List<Node> nodes = new ArrayList<>(scope.nodes());
      Collections.reverse(nodes);
      nodes.stream().filter(node -> !graph.upstream(node).isEmpty()).forEach(this::passUp);
    }
  }

  public NodeRequest of(Node node) {
    return new NodeRequest(
            scope.requestFor(node),
            outside.getOrDefault(node.name(), DaySet.NONE),
            scope.adopt() && scope.forced().contains(node.name()))
        .in(node);
  }

  private void passUp(Node node) {
    DaySet range = scope.request().range().plus(of(node).outside());
    if (node instanceof MaterializationNode target) {
      MaterializationDesign design = target.design();
      DaySet periods =
          DaySet.union(design.tables().stream().map(table -> covered(design, table, range)));
      for (SourceUse input : design.inputs()) {
        ask(node, input.facts().source(), input.facts().time(), input.reach().reads(periods));
        input.fields().stream()
            .flatMap(Field::joins)
            .forEach(join -> ask(node, join.target(), "", DaySet.ALL));
      }
    } else if (node instanceof ViewNode target && target.view().stored()) {
      ViewQuery query = new ViewQuery(outlines, graph.views(), target.view());
      try {
        for (ViewDependencies.Read read : new ViewAnalyzer(query).dependencies().reads()) {
          boolean timed = read.role() == ViewDependencies.Role.TIMED;
          ask(node, query.source(read.name()), timed ? read.time() : "", read.reach().reads(range));
        }
      } catch (UserError e) {
        // The view fails in its turn, and says why.
        RequestContext.checkNotCancelled();
      }
    }
  }

  /** The periods of a custom grain are not known before its spine is up to date. */
  private static DaySet covered(MaterializationDesign design, TableDesign table, DaySet range) {
    return design.wide().time().isEmpty() || !design.customGrains(table).isEmpty()
        ? DaySet.ALL
        : table.widen(range);
  }

  private void ask(Node reader, Source source, String time, DaySet days) {
    List<TableName> tables = graph.tablesOf(source);
    for (TableName table : tables) {
      graph
          .producer(table)
          .ifPresent(
              producer -> {
                boolean sameDays =
                    tables.size() == 1 && graph.isDayOf(source, time, producer, table);
                DaySet needed =
                    sameDays && !days.isEmpty()
                        ? reader.overlapping(days.hull(), producer.zone())
                        : DaySet.ALL;
                outside.merge(producer.name(), needed.minus(scope.request().range()), DaySet::plus);
              });
    }
  }
}
