package dev.cairn.api;

import dev.cairn.answer.Answer;
import dev.cairn.answer.QueryAnswerer;
import dev.cairn.answer.RowOrder;
import dev.cairn.audit.AsOf;
import dev.cairn.audit.Changes;
import dev.cairn.audit.Differ;
import dev.cairn.audit.Difference;
import dev.cairn.catalog.Warehouse;
import dev.cairn.check.Verifier;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.Preview;
import dev.cairn.freshness.RunScope;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.freshness.Status;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Project;
import dev.cairn.platform.Failures;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.rewrite.PlainSql;
import dev.cairn.rewrite.SqlCandidates;
import dev.cairn.source.Sources;
import dev.cairn.store.Store;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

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
  private final Lazy<SourcesWithPendingWork> current;
  private final Lazy<QueryAnswerer> answers;
  private final Lazy<SqlCandidates> sqlCandidates =
      new Lazy<>(() -> new SqlCandidates(graph(), sources()));
  private volatile boolean closed;

  ProjectSnapshot(Warehouse warehouse, Supplier<Project> project) {
    this.store = new Store(warehouse);
    this.sources = new Sources(warehouse);
    this.graph = new Lazy<>(() -> new Graph(store, project.get()));
    this.current = new Lazy<>(() -> new SourcesWithPendingWork(graph(), sources()));
    this.answers = new Lazy<>(() -> new QueryAnswerer(graph(), current.get()));
  }

  /** Resolves a metric query, and throws if that has a mistake. */
  public QueryResult query(Query query) {
    ZoneId zone = zoneOf(query);
    return query(call(() -> query.metricQuery(graph().resolver())), query.range(zone), zone);
  }

  /** Does the same for Cairn's own front ends. It may change in any release. */
  public QueryResult query(MetricQuery query, TimeRange range, ZoneId zone) {
    AdHocQuery asked = call(() -> graph().resolver().question(query, range));
    QueryAnswerer own = answers().in(zone);
    Lazy<Optional<CompleteThrough>> complete = new Lazy<>(() -> own.complete(asked));
    Predicate<CompleteThrough> isExceeded =
        known -> range.end().filter(end -> end.toLocalDate().isAfter(known.day())).isPresent();
    Lazy<AdHocQuery> question =
        new Lazy<>(
            () ->
                complete
                    .get()
                    .filter(isExceeded.negate())
                    .map(known -> asked.through(known.day()))
                    .orElse(asked));
    Supplier<AdHocQuery> served =
        () -> {
          complete
              .get()
              .filter(isExceeded)
              .ifPresent(
                  known -> {
                    throw new UserError(
                        ErrorCode.NOT_COMPLETE,
                        "%s, and the query ends later. Leave out --end-time to stop there, or get the incomplete numbers with --no-cache."
                            .formatted(known));
                  });
          return question.get();
        };
    return new QueryResult(
        this,
        zone,
        rows -> RowOrder.unlessAsked(query, rows),
        new QueryResult.Ways(
            () -> own.cached(served.get()),
            () -> own.answer(served.get()),
            () -> own.fromSources(question.get()),
            () -> own.explain(question.get()),
            complete));
  }

  /** Answers a query as the stored tables held it after a run, or at a time. It reads no source. */
  public QueryResult queryAsOf(Query query, String runOrTime) {
    ZoneId zone = zoneOf(query);
    MetricQuery asked = call(() -> query.metricQuery(graph().resolver()));
    Lazy<Answer> answer =
        new Lazy<>(() -> new AsOf(graph().in(zone), runOrTime).answer(asked, query.range(zone)));
    Supplier<Answer> fromSources =
        () -> {
          throw new UserError(
              ErrorCode.INVALID_ARGUMENT,
              "--as-of reads stored tables alone, so it does not go with --no-cache.");
        };
    return new QueryResult(
        this,
        zone,
        rows -> RowOrder.unlessAsked(asked, rows),
        new QueryResult.Ways(
            Optional::empty,
            answer,
            fromSources,
            () -> "-- The rows of those tables, with the later changes undone.",
            Optional::empty));
  }

  /**
   * Returns the stored values that later runs changed, newest first, with the columns of {@code
   * cairn changes}.
   *
   * @param options the nodes and the days
   * @param metrics all, if there are none
   * @param since a run or a time
   */
  public Dataset<Row> changes(RunOptions options, List<String> metrics, Optional<String> since) {
    return call(
        () ->
            Changes.of(
                graph(),
                options.selection().requireNodes(graph()),
                metrics,
                options.request(store.warehouse().today()).range(),
                since));
  }

  /**
   * Returns the months in which today's definitions and sources give other rows than are stored.
   */
  public List<Difference> diff(RunOptions options) {
    return call(
        () -> {
          RunScope scope = options.scope(graph());
          Memo<ZoneId, Differ> differs = new Memo<>();
          return options.selection().requireNodes(graph()).stream()
              .flatMap(
                  node ->
                      differs
                          .get(node.zone(), () -> differIn(node.zone()))
                          .of(node, scope.request().range(), scope.maxScan())
                          .stream())
              .toList();
        });
  }

  private Differ differIn(ZoneId zone) {
    return new Differ(
        graph().in(zone), sources.in(zone), current.get().in(zone), answers().in(zone));
  }

  private ZoneId zoneOf(Query query) {
    return call(() -> query.zone(graph().resolver())).orElse(store.warehouse().zone());
  }

  /** Takes a SELECT over the warehouse's tables and the project's views. */
  public QueryResult sql(String select) {
    PlainSql plain = call(() -> new PlainSql(graph(), current.get(), sqlCandidates()));
    return new QueryResult(
        this,
        store.warehouse().zone(),
        UnaryOperator.identity(),
        new QueryResult.Ways(
            Optional::empty,
            () -> plain.answer(select),
            () -> plain.asWritten(select),
            () -> select,
            Optional::empty));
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
            return store.warehouse().session().adapting(work);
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
