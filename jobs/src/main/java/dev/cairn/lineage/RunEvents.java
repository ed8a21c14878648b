package dev.cairn.lineage;

import dev.cairn.freshness.Assessment;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.Node;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.plan.TrackedInput;
import dev.cairn.plan.WorkItem;
import dev.cairn.platform.Lazy;
import dev.cairn.refresh.Outcome;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.store.RunId;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells OpenLineage of each node that a run has work for. */
public final class RunEvents implements AutoCloseable {
  private final Graph graph;
  private final RunId run;
  private final Lineage lineage;
  private final Map<String, Supplier<JobRun>> started = new ConcurrentHashMap<>();

  public RunEvents(Graph graph, RunId run, Consumer<String> warnings) {
    this.graph = graph;
    this.run = run;
    this.lineage = new Lineage(graph.warehouse().settings(), warnings);
  }

  public void start(Assessment planned) {
    if (!planned.idle()) {
      start(planned.node(), DaySet.ofRanges(planned.work().stream().map(WorkItem::days)));
    }
  }

  /** A node that failed before it had a plan starts and fails here. */
  public void end(Outcome outcome) {
    Node node = outcome.node();
    Optional<Supplier<JobRun>> job = Optional.ofNullable(started.get(node.name()));
    if (outcome.failure().isPresent()) {
      lineage.failed(job.orElseGet(() -> start(node, DaySet.NONE)), outcome.failure().get());
    } else if (job.isPresent()) {
      lineage.completed(
          job.get(),
          () ->
              outcome.rows().entrySet().stream()
                  .collect(
                      Collectors.toMap(
                          rows -> Asset.of(graph.warehouse(), rows.getKey()),
                          Map.Entry::getValue)));
    }
  }

  private Supplier<JobRun> start(Node node, DaySet days) {
    Supplier<JobRun> job =
        new Lazy<>(
            () ->
                new JobRun(
                    run.id(),
                    node.name(),
                    inputs(node),
                    node.tables().stream()
                        .map(table -> Asset.of(graph.warehouse(), table))
                        .toList(),
                    days));
    started.put(node.name(), job);
    lineage.started(job);
    return job;
  }

  private List<Asset> inputs(Node node) {
    Stream<Source> sources =
        node instanceof ViewNode target
            ? Stream.of(
                new Source(
                    node.name(),
                    new Origin.Query(
                        graph.views().expand(target.view(), target.view().sql().sample())),
                    Optional.empty(),
                    node.position()))
            : ((MaterializationNode) node)
                .design().trackedInputs().stream().map(TrackedInput::source);
    return sources
        .flatMap(
            source ->
                Asset.readBy(graph.warehouse(), source, sql -> new ParsedSql(sql).tables())
                    .stream())
        .distinct()
        .toList();
  }

  @Override
  public void close() {
    lineage.close();
  }
}
