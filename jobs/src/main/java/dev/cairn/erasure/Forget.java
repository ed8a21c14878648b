package dev.cairn.erasure;

import static java.util.Objects.requireNonNull;

import dev.cairn.catalog.TemporaryRows;
import dev.cairn.config.Settings;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.NodeRequest;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.TableNames;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.publish.Mirrors;
import dev.cairn.refresh.Progress;
import dev.cairn.refresh.Publisher;
import dev.cairn.source.Sources;
import dev.cairn.store.History;
import dev.cairn.store.Lease;
import dev.cairn.store.NodeStorage;
import dev.cairn.store.RunId;
import dev.cairn.store.Sandbox;
import dev.cairn.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Removes an entity's keys from the tables, snapshots, records, sandboxes and mirrors of a project.
 */
public final class Forget {
  private final Graph graph;
  private final Store store;
  private final Progress progress;
  private final RunId run = RunId.next();
  private final List<Receipt.Item> erased = new ArrayList<>();
  private final List<String> mirrors = new ArrayList<>();
  private final List<String> outOfReach = new ArrayList<>();

  public Forget(Graph graph, Progress progress) {
    this.graph = graph;
    this.store = graph.store();
    this.progress = progress;
  }

  /** One copy that is out of reach does not stop the others. No message holds a key. */
  public Receipt run(String entity, Collection<String> given) {
    Keys keys = new Keys(given);
    if (graph.warehouse().settings().sandbox().isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "forget erases every copy, those in sandboxes too, so it does not go with --sandbox.");
    }
    if (!graph.warehouse().session().capabilities().localDriver()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "forget follows columns through Spark's plans, which Spark Connect does not show. Run it with spark-submit or the launcher.");
    }
    try {
      forget(new KeyColumns(graph, entity), keys);
    } catch (UserError e) {
      throw e;
    } catch (Exception e) {
      // Spark's own message may quote the SQL, which has the keys.
      throw new UserError(Failures.code(e), keys.redact(Failures.message(e)));
    }
    return new Receipt(
        entity,
        keys.count(),
        Instant.now().truncatedTo(ChronoUnit.SECONDS),
        List.copyOf(erased),
        List.copyOf(mirrors),
        List.copyOf(outOfReach));
  }

  private void forget(KeyColumns columns, Keys keys) {
    Set<String> sources = columns.sourcesWith(keys);
    if (!sources.isEmpty()) {
      throw new UserError(
          ErrorCode.KEY_IN_SOURCE,
          "A key is still in %s, and the next run would bring it back, so nothing was changed. Delete it there first."
              .formatted(String.join(" and ", sources)));
    }
    List<Node> nodes =
        graph
            .withUpstream(
                graph.names().stream().map(name -> graph.node(name, Optional.empty())).toList())
            .stream()
            .filter(Node::stored)
            .toList();
    nodes.forEach(node -> node.nodeStorage().requireEnvironment());
    List<List<String>> sandboxes = store.findSandboxes().stream().map(Sandbox::schema).toList();
    List<NodeStorage> places = places(nodes, sandboxes);
    Map<TableName, Lease> leases = new LinkedHashMap<>();
    try {
      // Runs take their locks in the same order.
      places.stream()
          .sorted(Comparator.comparing(place -> place.wide().toString()))
          .forEach(place -> leases.put(place.wide(), place.lock().acquire(run, progress::line)));
      for (NodeStorage place : places) {
        progress.phase(place.wide() + ": erasing", 0, 0);
        NodeEraser eraser =
            new NodeEraser(
                columns,
                keys,
                place,
                definitionOf(place, nodes),
                requireNonNull(leases.get(place.wide())));
        eraser.run();
        erased.addAll(eraser.erased());
        outOfReach.addAll(eraser.outOfReach());
      }
    } finally {
      leases.values().forEach(Lease::close);
    }
    places.forEach(
        place ->
            eraseMirrors(
                place,
                definitionOf(place, nodes)
                    .filter(node -> node.nodeStorage().wide().sameAs(place.wide())),
                keys));
    Stream.concat(Stream.of(graph.warehouse().settings().schema()), sandboxes.stream())
        .map(store::history)
        .forEach(history -> eraseMessages(history, keys));
    TemporaryRows.dropAbandoned(graph.warehouse());
  }

  /**
   * Returns every node that has tables beside the project's, also if its definition is gone, and
   * those of the sandboxes.
   */
  private List<NodeStorage> places(List<Node> nodes, List<List<String>> sandboxes) {
    Stream<List<String>> schemas =
        Stream.of(
                Stream.of(graph.warehouse().settings().schema()),
                nodes.stream().map(node -> node.nodeStorage().wide().namespace()),
                sandboxes.stream())
            .flatMap(each -> each);
    Map<String, NodeStorage> places = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    nodes.stream()
        .map(Node::nodeStorage)
        .filter(place -> !place.tables().isEmpty() || !place.lostTables().isEmpty())
        .forEach(place -> places.put(place.wide().toString(), place));
    schemas
        .distinct()
        .flatMap(schema -> store.nodesBeside(new TableName(List.of("any")).orIn(schema)).stream())
        .forEach(
            place -> {
              String environment = place.owner().environment();
              if (environment.equals(graph.warehouse().settings().environment())
                  || environment.startsWith(Settings.SANDBOX_ENVIRONMENT)) {
                places.putIfAbsent(
                    place.wide().toString(),
                    definitionOf(place, nodes).map(node -> place.in(node.zone())).orElse(place));
              } else if (definitionOf(place, nodes).isPresent()) {
                outOfReach.add(
                    "%s belongs to the environment '%s'. Run forget there too."
                        .formatted(place.wide(), environment));
              }
            });
    return List.copyOf(places.values());
  }

  private static Optional<Node> definitionOf(NodeStorage place, List<Node> nodes) {
    String owner = place.owner().materialization();
    return nodes.stream()
        .filter(
            node ->
                node.name().equalsIgnoreCase(owner)
                    || node.options().renamedFrom().filter(owner::equalsIgnoreCase).isPresent())
        .findFirst();
  }

  private void eraseMirrors(NodeStorage place, Optional<Node> node, Keys keys) {
    if (!new Mirrors(store, place.owner().materialization(), place.wide()).exist()
        || erased.stream()
            .noneMatch(
                item ->
                    TableName.parse(item.name())
                        .filter(table -> TableNames.mayBelongTo(place.wide(), table))
                        .isPresent())) {
      return;
    }
    if (node.isEmpty()) {
      outOfReach.add(
          "%s has mirrors, and no definition to write them from. Drop it with drop-materialization."
              .formatted(place.wide()));
      return;
    }
    try {
      Assessment assessment =
          Assessment.of(
              graph,
              new Sources(graph.warehouse()),
              node.get(),
              NodeRequest.of(PlanRequest.everything(graph.warehouse().today())));
      Mirrors.Result result = new Publisher(store, run, progress).purge(assessment);
      mirrors.addAll(result.written().keySet());
      result.failures().forEach(failure -> outOfReach.add(keys.redact(Failures.message(failure))));
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      outOfReach.add(
          keys.redact(
              "The mirrors of %s may still have a key: %s"
                  .formatted(place.wide(), e.getMessage())));
    }
  }

  /** A failed check or a duplicate key puts examples into a run's message. */
  private void eraseMessages(History history, Keys keys) {
    OptionalLong changed = history.redact(keys.pattern());
    if (changed.isEmpty()) {
      outOfReach.add(
          "The old versions of %s are out of reach, and their messages may have a key."
              .formatted(history.name()));
    } else if (changed.getAsLong() > 0) {
      erased.add(new Receipt.Item(history.name().toString(), 0, changed.getAsLong()));
    }
  }
}
