package dev.cairn.api;

import dev.cairn.answer.QueryAnswerer;
import dev.cairn.catalog.Warehouse;
import dev.cairn.check.Verifier;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.Preview;
import dev.cairn.freshness.RunScope;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.freshness.Status;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.Project;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.rewrite.PlainSql;
import dev.cairn.rewrite.SqlCandidates;
import dev.cairn.source.Sources;
import dev.cairn.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The project as it is at one time. Each table is pinned when the snapshot first reads it, and
 * today's date when the snapshot is opened, so asking again gives the same. Take a new snapshot to
 * see later commits.
 *
 * <p>Any number of threads may use it at once, and what one has worked out serves the others. It
 * takes no lock and changes no table.
 */
public final class ProjectSnapshot implements AutoCloseable {
  private final Store store;
  private final Sources sources;
  private final Lazy<Graph> graph;
  private final Lazy<SourcesWithPendingWork> current =
      new Lazy<>(() -> new SourcesWithPendingWork(graph(), sources()));
  private final Lazy<QueryAnswerer> answers =
      new Lazy<>(() -> new QueryAnswerer(graph(), current.get()));
  private final Lazy<SqlCandidates> sqlCandidates =
      new Lazy<>(() -> new SqlCandidates(graph(), sources()));
  private volatile boolean closed;

  ProjectSnapshot(Warehouse warehouse, Supplier<Project> project) {
    this.store = new Store(warehouse);
    this.sources = new Sources(warehouse);
    this.graph = new Lazy<>(() -> new Graph(store, project.get()));
  }

  /** Resolves a metric query, and throws if that has a mistake. */
  public QueryResult query(Query query) {
    AdHocQuery question =
        call(() -> query.resolve(graph().resolver(), store.warehouse().session().zone()));
    QueryAnswerer own = answers();
    return new QueryResult(
        this,
        new QueryResult.Ways(
            () -> own.cached(question),
            () -> own.answer(question),
            () -> own.fromSources(question),
            () -> own.explain(question)));
  }

  /** Takes a SELECT over the warehouse's tables and the project's views. */
  public QueryResult sql(String select) {
    PlainSql plain = call(() -> new PlainSql(graph(), current.get(), sqlCandidates()));
    return new QueryResult(
        this,
        new QueryResult.Ways(
            Optional::empty,
            () -> plain.answer(select),
            () -> plain.asWritten(select),
            () -> select));
  }

  /** Returns the fresh, stale, frozen and missing days of each selected node's tables. */
  public List<Status> status(Selection selection) {
    return call(() -> Status.of(graph(), sources, nodes(selection)));
  }

  /** Returns what a run would do, with each node after those that it reads. */
  public RunPlan plan(RunOptions options) {
    return call(
        () -> {
          RunScope scope = options.scope(graph());
          List<Assessment> nodes =
              Preview.plan(graph(), sources, scope).stream()
                  .filter(one -> options.selection().reports(one.node()))
                  .toList();
          return new RunPlan(
              nodes,
              nodes.stream().flatMap(one -> one.refusals(scope.maxScan()).stream()).toList());
        });
  }

  /**
   * Recomputes the stored rows of a range by the plain path, and compares. A node that cannot be
   * compared does not stop the others.
   */
  public List<Verifier.Result> verify(RunOptions options) {
    return call(
        () ->
            new Verifier(graph(), sources)
                .verify(
                    options.selection().requireNodes(graph()),
                    options.request(store.warehouse().today())));
  }

  /** Frees its Spark session and what that has cached. */
  @Override
  public void close() {
    closed = true;
    RequestContext.uncancellable(
        () -> {
          store.warehouse().close();
          return this;
        });
  }

  // What follows is for Cairn's own front ends, and may change in any release.

  /**
   * Does some work on this snapshot as part of a request. If it fails on a damaged file of one of
   * Cairn's tables, later readers are told.
   */
  public <T> T call(Supplier<T> work) {
    if (closed) {
      throw new IllegalStateException("The snapshot is closed");
    }
    return RequestContext.within(
        () -> {
          try {
            return work.get();
          } catch (Exception e) {
            if (RequestContext.cancellation().isEmpty()) {
              store.damageMarkers().markDamaged(e);
            }
            // Spark wraps a failure many times, and some of its own are no bugs.
            Optional<UserError> known = Failures.explain(e);
            if (known.isPresent()) {
              throw known.get();
            }
            throw e;
          }
        });
  }

  public Store store() {
    return store;
  }

  public Graph graph() {
    return graph.get();
  }

  public Sources sources() {
    return sources;
  }

  public QueryAnswerer answers() {
    return answers.get();
  }

  public SqlCandidates sqlCandidates() {
    return sqlCandidates.get();
  }

  public List<Node> nodes(Selection selection) {
    return selection.nodes(graph());
  }

  /** Returns the nodes of a run, those upstream included, and throws if the options are unsound. */
  public List<Node> nodes(RunOptions options) {
    return options.scope(graph()).nodes();
  }
}
