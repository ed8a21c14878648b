package dev.cairn.freshness;

import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.source.SnapshotStore;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Inspects a node's inputs as they will be once the nodes upstream have been brought up to date.
 */
final class UpstreamChanges implements InputInspector {
  /** Tells the days on which some facts will have rows, among those that change upstream. */
  interface Arrivals {
    DaySet days(TrackedInput watch, DaySet changed);
  }

  private final Graph graph;
  private final Preview preview;
  private final Sources stored;
  private final InputInspector inspector;
  private final Arrivals arrivals;
  private final Lazy<SourceInspector> asStored;
  private final Memo<List<Object>, Optional<DaySet>> differing = new Memo<>();

  UpstreamChanges(
      Graph graph,
      Preview preview,
      Node node,
      Sources stored,
      InputInspector inspector,
      Arrivals arrivals) {
    this.graph = graph;
    this.preview = preview;
    this.stored = stored;
    this.inspector = inspector;
    this.arrivals = arrivals;
    this.asStored =
        new Lazy<>(
            () ->
                new SourceInspector(
                    stored, SnapshotStore.readOnly(node.site().records()), () -> true));
  }

  @Override
  public Observation observe(TrackedInput watch, Optional<InputCheckpoint> before, DaySet days) {
    DaySet changed =
        DaySet.union(graph.tablesOf(watch.source()).stream().map(table -> reached(watch, table)));
    boolean timed = watch.join().isEmpty() && !watch.spine();
    DaySet coming = timed && !changed.isEmpty() ? arrivals.days(watch, changed) : DaySet.NONE;
    Observation now =
        !isBuilt(watch) || producers(watch).anyMatch(Assessment::redefined)
            ? new Observation(
                "unbuilt",
                before.map(InputCheckpoint::days).orElse(DaySet.NONE),
                before.map(InputCheckpoint::count).orElse(0L),
                0,
                StaleDays.NONE)
            : inspector.observe(watch, before, days);
    Reason reason = watch.join().isPresent() ? Reason.DIMENSION_CHANGED : Reason.SOURCE_CHANGED;
    return new Observation(
        now.version(),
        now.days().plus(coming),
        now.count(),
        now.keysLost(),
        now.changed().plus(StaleDays.of(reason, watch.source().name(), changed)));
  }

  @Override
  public Optional<DaySet> written(TrackedInput watch, InputCheckpoint before, DaySet days) {
    return isBuilt(watch) ? inspector.written(watch, before, days) : Optional.empty();
  }

  @Override
  public DaySet lostToExpiry(TrackedInput watch, InputCheckpoint before, DaySet days) {
    return isBuilt(watch) ? inspector.lostToExpiry(watch, before, days) : DaySet.NONE;
  }

  @Override
  public Optional<String> alteration(TrackedInput watch, InputCheckpoint before) {
    return due(watch)
        .filter(Assessment::redefined)
        .findFirst()
        .map(upstream -> "reads %s, whose definition has changed".formatted(upstream.node().name()))
        .or(() -> inspector.alteration(watch, before));
  }

  @Override
  public Optional<DaySet> differing(TrackedInput watch, InputCheckpoint before) {
    if (due(watch).findAny().isEmpty()) {
      return inspector.differing(watch, before);
    }
    return differing.get(
        List.of(watch.key(), before.version()),
        () ->
            asStored
                .get()
                .differing(
                    watch,
                    before,
                    () -> new SourcesWithPendingWork(graph, stored).sourcesOf(watch.source())));
  }

  /** Returns the days of some facts that the work due in one of their tables reaches. */
  private DaySet reached(TrackedInput watch, TableName table) {
    Optional<Node> producer = preview.producer(table).map(Assessment::node);
    DaySet changed = producer.map(node -> preview.changed(node, table)).orElse(DaySet.NONE);
    if (changed.isEmpty()) {
      return changed;
    }
    boolean sameDays =
        watch.join().isEmpty()
            && graph.isDayOf(watch.source(), watch.facts().time(), producer.orElseThrow(), table);
    // Monthly facts count for the first of their month.
    return sameDays ? changed.widen(watch.facts().day().grain().orElseThrow()) : DaySet.ALL;
  }

  private boolean isBuilt(TrackedInput watch) {
    return graph.tablesOf(watch.source()).stream()
        .allMatch(
            table ->
                preview.producer(table).isEmpty()
                    || graph.warehouse().catalog().find(table).isPresent());
  }

  private Stream<Assessment> producers(TrackedInput watch) {
    return graph.tablesOf(watch.source()).stream()
        .flatMap(table -> preview.producer(table).stream());
  }

  /** Returns the nodes that are going to write a table which a watch reads. */
  private Stream<Assessment> due(TrackedInput watch) {
    return graph.tablesOf(watch.source()).stream()
        .flatMap(
            table ->
                preview
                    .producer(table)
                    .filter(upstream -> !preview.changed(upstream.node(), table).isEmpty())
                    .stream());
  }
}
