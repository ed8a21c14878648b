package dev.cairn.freshness;

import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.Completeness;
import dev.cairn.model.Source;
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
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Inspects a node's inputs as they will be once the nodes upstream have been brought up to date.
 */
final class UpstreamChanges implements InputInspector {
  /** Tells the days on which some facts will have rows, among those that change upstream. */
  interface Arrivals {
    DaySet days(TrackedInput tracked, DaySet changed);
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
    this.graph = graph.in(node.zone());
    this.preview = preview;
    this.stored = stored.in(node.zone());
    this.inspector = inspector;
    this.arrivals = arrivals;
    this.asStored =
        new Lazy<>(
            () ->
                new SourceInspector(
                    this.stored,
                    SnapshotStore.readOnly(node.nodeStorage().snapshotStore()),
                    () -> true));
  }

  @Override
  public Observation observe(TrackedInput tracked, Optional<InputCheckpoint> before, DaySet days) {
    DaySet changed =
        DaySet.union(
            graph.tablesOf(tracked.source()).stream().map(table -> reached(tracked, table)));
    boolean timed = tracked.join().isEmpty() && !tracked.spine();
    DaySet coming = timed && !changed.isEmpty() ? arrivals.days(tracked, changed) : DaySet.NONE;
    Observation now =
        !isBuilt(tracked) || producers(tracked).anyMatch(Assessment::redefined)
            ? new Observation(
                "unbuilt",
                before.map(InputCheckpoint::days).orElse(DaySet.NONE),
                before.map(InputCheckpoint::count).orElse(0L),
                0,
                StaleDays.NONE)
            : inspector.observe(tracked, before, days);
    Reason reason = tracked.join().isPresent() ? Reason.DIMENSION_CHANGED : Reason.SOURCE_CHANGED;
    return new Observation(
        now.version(),
        now.days().plus(coming),
        now.count(),
        now.keysLost(),
        now.changed().plus(StaleDays.of(reason, tracked.source().name(), changed)));
  }

  @Override
  public Optional<DaySet> written(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return isBuilt(tracked) ? inspector.written(tracked, before, days) : Optional.empty();
  }

  @Override
  public DaySet lostToExpiry(TrackedInput tracked, InputCheckpoint before, DaySet days) {
    return isBuilt(tracked) ? inspector.lostToExpiry(tracked, before, days) : DaySet.NONE;
  }

  @Override
  public Optional<String> alteration(TrackedInput tracked, InputCheckpoint before) {
    return due(tracked)
        .filter(Assessment::redefined)
        .findFirst()
        .map(upstream -> "reads %s, whose definition has changed".formatted(upstream.node().name()))
        .or(() -> inspector.alteration(tracked, before));
  }

  @Override
  public Optional<DaySet> differing(TrackedInput tracked, InputCheckpoint before) {
    if (due(tracked).findAny().isEmpty()) {
      return inspector.differing(tracked, before);
    }
    return differing.get(
        List.of(tracked.key(), before.version()),
        () ->
            asStored
                .get()
                .differing(
                    tracked,
                    before,
                    () -> new SourcesWithPendingWork(graph, stored).sourcesOf(tracked.source())));
  }

  @Override
  public LocalDate completeThrough(Completeness rule) {
    Source read = rule.query().orElse(rule.source());
    return graph.tablesOf(read).stream().anyMatch(table -> graph.producer(table).isPresent())
        ? new SourcesWithPendingWork(graph, stored).completeThrough(rule)
        : inspector.completeThrough(rule);
  }

  /** Returns the days of some facts that the work due in one of their tables reaches. */
  private DaySet reached(TrackedInput tracked, TableName table) {
    Optional<Node> producer = preview.producer(table).map(Assessment::node);
    DaySet changed = producer.map(node -> preview.changed(node, table)).orElse(DaySet.NONE);
    if (changed.isEmpty()) {
      return changed;
    }
    boolean sameDays =
        tracked.join().isEmpty()
            && graph.isDayOf(
                tracked.source(), tracked.facts().time(), producer.orElseThrow(), table);
    // Monthly facts count for the first of their month.
    return sameDays
        ? producer
            .orElseThrow()
            .overlapping(changed, stored.warehouse().zone())
            .widen(tracked.facts().day().grain().orElseThrow())
        : DaySet.ALL;
  }

  private boolean isBuilt(TrackedInput tracked) {
    return graph.tablesOf(tracked.source()).stream()
        .allMatch(
            table ->
                preview.producer(table).isEmpty()
                    || graph.warehouse().catalog().find(graph.locate(table)).isPresent());
  }

  private Stream<Assessment> producers(TrackedInput tracked) {
    return graph.tablesOf(tracked.source()).stream()
        .flatMap(table -> preview.producer(table).stream());
  }

  /** Returns the nodes that are going to write a table which a tracked input reads. */
  private Stream<Assessment> due(TrackedInput tracked) {
    return graph.tablesOf(tracked.source()).stream()
        .flatMap(
            table ->
                preview
                    .producer(table)
                    .filter(upstream -> !preview.changed(upstream.node(), table).isEmpty())
                    .stream());
  }
}
