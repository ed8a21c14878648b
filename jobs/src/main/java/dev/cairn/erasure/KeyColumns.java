package dev.cairn.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.catalyst.ValueFlow;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.Outlines;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.Entity;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.State;
import dev.cairn.platform.Session;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.source.Sources;
import dev.cairn.text.Spelling;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the columns and states that are computed from an entity's columns, by Spark's plans of the
 * project's SQL.
 */
final class KeyColumns {
  private final Graph graph;
  private final String entity;
  private final Sources stored;
  private final Sources marked;
  private final List<SemanticModel> models;
  private final Map<String, String> seeds = new HashMap<>();
  private final Map<String, TableName> tables = new ConcurrentHashMap<>();
  private final Set<ValueFlow.Trace> origins = new HashSet<>();
  private final Map<String, ValueFlow> flows = new HashMap<>();

  KeyColumns(Graph graph, String name) {
    this.graph = graph;
    this.entity = name.strip().toLowerCase(Locale.ROOT);
    this.stored = new Sources(graph.warehouse());
    this.models =
        graph.project().models().stream()
            .filter(model -> model.entity(entity).isPresent())
            .toList();
    requireSimple();
    // Outlines stand for their SQL, so that a value is followed to where it came in.
    this.marked = Outlines.ofAll(graph, stored, this::origin);
    graph.project().models().stream()
        .map(SemanticModel::source)
        .filter(source -> !(source.origin() instanceof Origin.Table))
        .forEach(source -> seeds.put(marked.of(source), source.origin().hash()));
    models.forEach(model -> origins.addAll(traces(model.source(), exprOf(model))));
    for (String node : graph.names()) {
      if (graph.node(node, Optional.empty()) instanceof ViewNode view && view.stored()) {
        flows.put(
            view.name(),
            new ValueFlow(new ViewQuery(marked, graph.views(), view.view()).sample(), seeds));
      }
    }
    addEqual();
  }

  /** Returns how to seek in each column of a node's main table, by its name in lower case. */
  Map<String, Search> of(Node node) {
    ValueFlow flow =
        node instanceof MaterializationNode target
            ? new ValueFlow(
                graph
                    .warehouse()
                    .session()
                    .sql(
                        target
                            .design()
                            .wide()
                            .query()
                            .sql(DaySet.of(List.of(LocalDate.EPOCH)), marked)),
                seeds)
            : requireNonNull(flows.get(node.name()));
    Map<String, Search> columns = new HashMap<>();
    flow.columns()
        .forEach(
            (name, traces) ->
                columns.put(
                    name,
                    search(traces)
                        .or(
                            node instanceof ViewNode
                                    || isDimension((MaterializationNode) node, name)
                                ? byName(name)
                                : Search.NONE)));
    return columns;
  }

  Search of(State state) {
    return state.kind() == StateKind.VALUES
            || state.kind() == StateKind.MIN
            || state.kind() == StateKind.MAX
        ? of(state.aggregate().facts().source(), state.aggregate().expr())
        : Search.NONE;
  }

  /** Returns how to seek in the values of SQL over a source. */
  Search of(Source source, String expr) {
    boolean same =
        models.stream()
            .anyMatch(
                model ->
                    model.source().origin().equals(source.origin())
                        && SourceExpression.of(exprOf(model))
                            .hash()
                            .equals(SourceExpression.of(expr).hash()));
    return same ? Search.EXACT : search(traces(source, expr));
  }

  /** Returns how to seek in a column that no definition explains. */
  Search guess(String column) {
    boolean named =
        origins.stream()
            .anyMatch(
                trace ->
                    trace.exact()
                        && trace.path().equals(List.of(column))
                        && column.contains(entity));
    return Search.GUESSED.or(named ? Search.EXACT : byName(column));
  }

  /**
   * Returns the sources and tables outside Cairn that still have a key, from which a run would
   * bring it back.
   */
  Set<String> sourcesWith(Keys keys) {
    Set<String> found = new TreeSet<>();
    Set<ValueFlow.Trace> underViews = new HashSet<>();
    flows.values().forEach(flow -> flow.columns().values().forEach(underViews::addAll));
    for (SemanticModel model : models) {
      if (graph.tablesOf(model.source()).stream()
              .noneMatch(table -> graph.producer(table).isPresent())
          && has(model.source(), exprOf(model), Search.EXACT, keys)) {
        found.add("source '%s'".formatted(model.name()));
      }
    }
    for (ValueFlow.Trace origin : origins) {
      TableName table = tables.get(origin.origin());
      if (table != null
          && underViews.stream().anyMatch(origin::overlaps)
          && has(
              Source.of(table, Position.NOWHERE),
              origin.path().stream().map(Sql::quote).collect(joining(".")),
              origin.exact() ? Search.EXACT : Search.WITHIN,
              keys)) {
        found.add("table " + table);
      }
    }
    return found;
  }

  private boolean has(Source source, String expr, Search search, Keys keys) {
    return !graph
        .warehouse()
        .session()
        .sql(
            "SELECT 1 FROM %s WHERE %s"
                .formatted(
                    stored.of(source),
                    keys.match(Sql.enclose(expr), stored.typeOf(source, expr), search)))
        .isEmpty();
  }

  private void requireSimple() {
    if (models.isEmpty()) {
      throw new UserError(
          ErrorCode.UNKNOWN_NAME,
          "No source has an entity '%s'.%s"
              .formatted(
                  entity,
                  Spelling.hint(
                      entity,
                      graph.project().models().stream()
                          .flatMap(model -> model.entities().stream())
                          .map(Entity::name)
                          .distinct()
                          .toList())));
    }
    if (models.stream().anyMatch(model -> model.entity(entity).orElseThrow().parts().size() > 1)) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "The key of '%s' has several columns. Declare the one that names a person as an entity of its own, and forget that."
              .formatted(entity));
    }
  }

  private String exprOf(SemanticModel model) {
    return model.entity(entity).orElseThrow().parts().get(0).expr();
  }

  /** A column that a view joins to the entity's has its keys too. */
  private void addEqual() {
    for (int known = -1; known < origins.size(); ) {
      known = origins.size();
      flows.values().stream()
          .flatMap(flow -> flow.equalities().stream())
          .filter(equal -> !Collections.disjoint(equal, origins))
          .toList()
          .forEach(origins::addAll);
    }
  }

  private Dataset<Row> origin(TableName table) {
    tables.put(table.sql().toLowerCase(Locale.ROOT), table);
    Metadata mark =
        new MetadataBuilder()
            .putString(ValueFlow.ORIGIN, table.sql().toLowerCase(Locale.ROOT))
            .build();
    Session session = graph.warehouse().session();
    StructField[] columns =
        session.spark().table(stored.of(Source.of(table, Position.NOWHERE))).schema().fields();
    return session
        .spark()
        .createDataFrame(
            List.<Row>of(),
            new StructType(
                Stream.of(columns)
                    .map(column -> new StructField(column.name(), column.dataType(), true, mark))
                    .toArray(StructField[]::new)));
  }

  private Set<ValueFlow.Trace> traces(Source source, String expr) {
    return requireNonNull(
        new ValueFlow(
                graph
                    .warehouse()
                    .session()
                    .sql(
                        "SELECT %s AS value FROM %s"
                            .formatted(Sql.enclose(expr), marked.of(source))),
                seeds)
            .columns()
            .get("value"));
  }

  private Search search(Set<ValueFlow.Trace> traces) {
    return traces.stream()
        .flatMap(
            trace ->
                origins.stream()
                    .filter(trace::overlaps)
                    .map(
                        origin ->
                            trace.exact() && trace.equals(origin) ? Search.EXACT : Search.WITHIN))
        .reduce(Search.NONE, Search::or);
  }

  private Search byName(String column) {
    return column.equals(entity) || column.endsWith("__" + entity) ? Search.EXACT : Search.NONE;
  }

  private static boolean isDimension(MaterializationNode target, String column) {
    return target.design().wide().query().dimensions().contains(column);
  }
}
