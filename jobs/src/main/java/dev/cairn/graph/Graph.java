package dev.cairn.graph;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalog.Warehouse;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Dialect;
import dev.cairn.model.Materialization;
import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.model.TimeSpine;
import dev.cairn.model.View;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.Resolver;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.Sandbox;
import dev.cairn.store.Store;
import dev.cairn.text.Spelling;
import dev.cairn.text.Sql;
import dev.cairn.view.Views;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The views and materializations of a project, and what each reads. A definition is resolved when
 * something needs it, so a mistake in one does not stop work on the others. Safe for threads.
 */
public final class Graph {
  private final Store store;
  private final List<String> schema;
  private final Project written;
  private final Views views;
  private final Project project;
  private final Resolver resolver;
  private final Locations locations;
  private final boolean relocates;
  private final Map<String, Materialization> byTable;
  private final Set<String> words;
  private final Memo<String, MaterializationNode> targets;
  private final Memo<String, List<TableName>> inputs;

  public Graph(Store store, Project written) {
    this.byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    this.words = new HashSet<>();
    this.targets = new Memo<>();
    this.inputs = new Memo<>();
    this.store = store;
    this.schema = store.warehouse().settings().schema();
    this.written = written;
    this.views = new Views(written.inWeeks(store.warehouse().settings().week()), schema);
    this.project = views.project();
    this.resolver = new Resolver(project, store.warehouse().settings().week());
    Set<String> tables = Set.copyOf(resolver.materializationNames());
    for (Materialization one : project.materializations()) {
      if (tables.contains(one.name())) {
        byTable.put(key(one.table(schema)), one);
        words.add(one.table(schema).table().toLowerCase(Locale.ROOT));
      }
    }
    views.all().forEach(view -> words.add(view.name().table().toLowerCase(Locale.ROOT)));
    store.warehouse().names().expect(views::withCatalogs);
    store
        .warehouse()
        .names()
        .expectFromDbt(
            Stream.concat(
                    written.models().stream()
                        .filter(model -> model.dialect() == Dialect.DBT)
                        .map(SemanticModel::source),
                    written.spines().stream().map(TimeSpine::source))
                .flatMap(
                    source ->
                        source.origin() instanceof Origin.Table table
                            ? Stream.of(table.name())
                            : Stream.empty())
                .toList());
    List<TableName> mainTables =
        Stream.concat(
                byTable.values().stream().map(one -> one.table(schema)),
                views.all().stream()
                    .filter(view -> view.kind() != View.Kind.UNSTORED)
                    .map(views::nameOf))
            .toList();
    this.locations = new Locations(store.in(warehouse().settings().zone()), mainTables);
    this.relocates =
        warehouse().settings().sandbox().isPresent()
            || byTable.values().stream().anyMatch(one -> one.options().renamedFrom().isPresent());
    Sandbox.of(warehouse().settings())
        .ifPresent(
            sandbox ->
                sandbox.requireOwn(
                    warehouse(),
                    Stream.concat(mainTables.stream(), views.tablesIn(sandbox.schema()))));
    warehouse().locateBy(this::locate);
  }

  private Graph(Graph other, Store store) {
    this.store = store;
    this.schema = other.schema;
    this.written = other.written;
    this.views = other.views;
    this.project = other.project;
    this.resolver = other.resolver;
    this.locations = other.locations;
    this.relocates = other.relocates;
    this.byTable = other.byTable;
    this.words = other.words;
    this.targets = other.targets;
    this.inputs = other.inputs;
  }

  /** Returns the same nodes, for work that is done in another zone. Each node keeps its own. */
  public Graph in(ZoneId zone) {
    return zone.equals(warehouse().zone()) ? this : new Graph(this, store.in(zone));
  }

  /** Returns the same project, with the tables where they are now. */
  public Graph anew() {
    return new Graph(store, written);
  }

  /** Returns the table that a name stands for, which a sandbox or a rename makes another. */
  public TableName locate(TableName table) {
    return relocates
        ? producer(table)
            .filter(Node::stored)
            .map(
                node ->
                    node.tables()
                        .get(
                            node instanceof MaterializationNode target
                                ? indexOf(target, table)
                                : 0))
            .orElse(table)
        : table;
  }

  /** Returns where a run has to copy a node's tables before it writes them, if it has to. */
  public Optional<NodeStorage> destination(Node node) {
    return locations.destination(node.nodeStorage()).map(place -> place.in(node.zone()));
  }

  /** Returns the tables that a node has left under its {@code renamed_from}. */
  public Optional<NodeStorage> formerTables(Node node) {
    return node.options()
        .renamedFrom()
        .flatMap(locations::former)
        .map(place -> place.in(node.zone()));
  }

  /** Returns whether there is a sandbox, and a node's tables have not been copied there. */
  public boolean isOutsideSandbox(Node node) {
    return Sandbox.of(warehouse().settings())
        .filter(sandbox -> !sandbox.has(node.nodeStorage().wide()))
        .isPresent();
  }

  /** Returns the tables that a command may drop for a node, given its main table. */
  public NodeStorage ownTables(String name, TableName table, Optional<String> renamedFrom) {
    return warehouse().settings().sandbox().isPresent()
        ? locations.wanted(name, table)
        : locations.present(name, table, renamedFrom);
  }

  public Store store() {
    return store;
  }

  public Warehouse warehouse() {
    return store.warehouse();
  }

  public Views views() {
    return views;
  }

  /** Returns the project as metrics see it, with the views that have no table written out. */
  public Project project() {
    return project;
  }

  public Resolver resolver() {
    return resolver;
  }

  /** Returns the names of the materializations, and of the views that are kept in some form. */
  public List<String> names() {
    return Stream.concat(
            views.all().stream()
                .filter(view -> view.kind() != View.Kind.UNSTORED)
                .map(view -> views.nameOf(view).toString())
                .sorted(),
            resolver.materializationNames().stream())
        .toList();
  }

  /**
   * Returns the materializations whose definitions hold. A mistake in one is for its own runs to
   * report.
   */
  public List<MaterializationNode> materializations() {
    List<MaterializationNode> found = new ArrayList<>();
    for (String name : resolver.materializationNames()) {
      try {
        found.add(target(name));
      } catch (UserError e) {
        RequestContext.checkNotCancelled();
      }
    }
    return found;
  }

  /** Returns the materialization of this name, or else the view with this name or file name. */
  public Node node(String name, Optional<TableName> output) {
    Optional<View> view =
        project.materializations().stream().anyMatch(one -> one.name().equalsIgnoreCase(name))
            ? Optional.empty()
            : view(name);
    if (view.isPresent()) {
      return target(view.get(), output);
    }

    if (!views.all().isEmpty()
        && resolver.materializationNames().stream().noneMatch(name::equalsIgnoreCase)) {
      throw new UserError(
          ErrorCode.UNKNOWN_NAME,
          "Unknown materialization or view '%s'.%s".formatted(name, Spelling.hint(name, names())));
    }
    return output.isPresent() ? target(name, output) : target(name);
  }

  public Optional<View> view(String name) {
    Optional<View> named =
        TableName.parse(name).filter(parsed -> parsed.parts().size() > 1).flatMap(views::find);
    if (named.isPresent()) {
      return named;
    }
    List<View> found =
        views.all().stream()
            .filter(
                view ->
                    Stream.of(view.file(), view.file() + ".sql", view.name().table())
                        .anyMatch(name::equalsIgnoreCase))
            .toList();
    if (found.size() > 1) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "'%s' could be %s. Give the whole name."
              .formatted(
                  name,
                  found.stream()
                      .map(view -> views.nameOf(view).toString())
                      .collect(joining(" or "))));
    }
    return found.stream().findFirst();
  }

  public ViewNode target(View view, Optional<TableName> output) {
    TableName own = views.nameOf(view);
    Materialization rival = byTable.get(key(own));
    if (rival != null && view.kind() != View.Kind.UNSTORED) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: This view and '%s' both write %s. Give one another name."
              .formatted(view.position(), rival.name(), own));
    }
    TableName table = output.map(name -> name.orIn(schema)).orElse(own);
    return new ViewNode(
        view,
        view.stored()
            ? locations.present(own.toString(), table, Optional.empty())
            : locations.wanted(own.toString(), table));
  }

  /** Returns the view or the materialization that a table's name stands for. */
  public Optional<Node> producer(TableName table) {
    Optional<Node> view = views.find(table).map(found -> target(found, Optional.empty()));
    // A rollup's name is its wide table's, two underscores, and more.
    String key = key(table);
    return view.or(
        () ->
            IntStream.rangeClosed(1, key.length())
                .filter(end -> end == key.length() || key.startsWith("__", end))
                .mapToObj(end -> byTable.get(key.substring(0, end)))
                .filter(Objects::nonNull)
                .map(one -> target(one.name()))
                .filter(node -> indexOf(node, table) >= 0)
                .<Node>map(node -> node)
                .findFirst());
  }

  /** Returns the tables and views that a node names, as far as they may be the project's own. */
  public List<TableName> inputs(Node node) {
    return inputs.get(
        node.name(),
        () ->
            node instanceof ViewNode target
                ? views.namedBy(target.view())
                : writtenSources((MaterializationNode) node).stream()
                    .flatMap(source -> tablesOf(source).stream())
                    .distinct()
                    .toList());
  }

  /**
   * Returns what a node reads: each table that it names, and each of its sources that names none.
   */
  public List<Source> reads(Node node) {
    if (!(node instanceof MaterializationNode target)) {
      return inputs(node).stream().map(table -> Source.of(table, node.position())).toList();
    }
    List<Source> reads = new ArrayList<>();
    for (Source source : writtenSources(target)) {
      List<TableName> tables = views.namedBy(source, word -> true);
      reads.addAll(
          tables.isEmpty()
              ? List.of(source)
              : tables.stream().map(table -> Source.of(table, source.position())).toList());
    }
    return reads;
  }

  /** Returns the node that writes a source, if the source is just one of its tables. */
  public Optional<Node> producer(Source source) {
    return source.origin() instanceof Origin.Table table
        ? producer(table.name())
        : Optional.empty();
  }

  /** Returns the sources of a materialization as its definitions give them. */
  private List<Source> writtenSources(MaterializationNode target) {
    Set<String> read =
        target.design().trackedInputs().stream()
            .map(tracked -> tracked.source().name())
            .collect(Collectors.toSet());
    Set<Origin> origins =
        target.design().trackedInputs().stream()
            .map(tracked -> tracked.source().origin())
            .collect(Collectors.toSet());
    List<Source> asWritten = written.sources();
    List<Source> expanded = project.sources();
    return IntStream.range(0, asWritten.size())
        .filter(
            i ->
                read.contains(asWritten.get(i).name())
                    || origins.contains(expanded.get(i).origin()))
        .mapToObj(asWritten::get)
        .toList();
  }

  /** Returns the nodes that a node reads directly. */
  public List<Node> upstream(Node node) {
    Map<String, Node> found = new LinkedHashMap<>();
    inputs(node)
        .forEach(table -> producer(table).ifPresent(one -> found.putIfAbsent(one.name(), one)));
    return List.copyOf(found.values());
  }

  /** Returns these nodes and all that they read, each after what it reads. */
  public List<Node> withUpstream(List<Node> nodes) {
    Map<String, Node> chosen = new HashMap<>();
    nodes.forEach(node -> chosen.put(node.name(), node));
    Map<String, Node> ordered = new LinkedHashMap<>();
    nodes.forEach(node -> visit(node, new ArrayList<>(), ordered));
    return ordered.values().stream().map(node -> chosen.getOrDefault(node.name(), node)).toList();
  }

  private void visit(Node node, List<String> path, Map<String, Node> ordered) {
    int again = path.indexOf(node.name());
    path.add(node.name());
    if (again >= 0) {
      throw Views.cycle(node.position(), path.subList(again, path.size()));
    }
    if (!ordered.containsKey(node.name())) {
      upstream(node).forEach(input -> visit(input, path, ordered));
      ordered.put(node.name(), node);
    }
    path.remove(path.size() - 1);
  }

  public List<TableName> tablesOf(Source source) {
    return views.namedBy(source, word -> words.contains(word) || word.contains("__by_"));
  }

  /**
   * Returns whether a source's time is just the column by which a node replaces days of a table.
   */
  public boolean isDayOf(Source source, String time, Node producer, TableName table) {
    Optional<String> column = producer.dayColumn(locate(table));
    return source.origin() instanceof Origin.Table
        && column.map(Sql::quote).filter(name -> TimeSql.isDayOf(time, name)).isPresent();
  }

  private MaterializationNode target(String name) {
    return targets.get(name.toLowerCase(Locale.ROOT), () -> target(name, Optional.empty()));
  }

  private MaterializationNode target(String name, Optional<TableName> output) {
    ResolvedMaterialization definition = resolver.materialization(name);
    NodeStorage nodeStorage =
        locations.present(
            definition.name(),
            output.map(table -> table.orIn(schema)).orElse(definition.table(schema)),
            definition.options().renamedFrom().filter(unused -> output.isEmpty()));
    ZoneId zone = definition.zone().orElse(warehouse().settings().zone());
    return new MaterializationNode(
        MaterializationDesign.of(definition, nodeStorage.wide(), zone), nodeStorage.in(zone));
  }

  /**
   * Returns the place of a table among a materialization's, by the name that its definition gives
   * it.
   */
  private int indexOf(MaterializationNode target, TableName table) {
    List<TableName> defined =
        target.design().namesUnder(target.design().definition().table(schema));
    return IntStream.range(0, defined.size())
        .filter(i -> defined.get(i).sameAs(table))
        .findFirst()
        .orElse(-1);
  }

  private static String key(TableName table) {
    List<String> parts = table.orIn(List.of("default")).parts();
    return String.join(".", parts.subList(parts.size() - 2, parts.size()));
  }
}
