package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.graph.Graph;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Memo;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.source.UniqueKeyCheck;
import dev.cairn.store.Store;
import dev.cairn.text.Sql;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Answers queries from stored tables where those are fresh, and from the sources for the rest. Safe
 * for threads.
 */
public final class QueryAnswerer {
  private final SourcesWithPendingWork sources;
  private final Store store;
  private final Session session;
  private final ServingCandidates servingCandidates;
  private final ServingCandidates mirrored;
  private final Graph graph;
  private final Memo<ZoneId, QueryAnswerer> elsewhere = new Memo<>();

  public QueryAnswerer(Graph graph, SourcesWithPendingWork sources) {
    this.store = graph.store();
    this.graph = graph;
    this.session = graph.warehouse().session();
    this.sources = sources;
    this.servingCandidates =
        new ServingCandidates(graph, target -> FreshCoverage.forMetrics(sources, target));
    this.mirrored = servingCandidates.mirrored();
  }

  /** Returns what answers the queries whose days begin in some zone. */
  public QueryAnswerer in(ZoneId zone) {
    return zone.equals(session.zone())
        ? this
        : elsewhere.get(zone, () -> new QueryAnswerer(graph.in(zone), sources.in(zone)));
  }

  /** Returns the last day that is complete in all of a query's sources, if any declares one. */
  public Optional<CompleteThrough> complete(AdHocQuery question) {
    return CompleteThrough.of(
        question.sources().stream(),
        rule ->
            servingCandidates.targets().stream()
                .filter(
                    target ->
                        target
                            .design()
                            .awaited()
                            .anyMatch(source -> source.completeness().contains(rule)))
                .flatMap(
                    target ->
                        servingCandidates
                            .find(target)
                            .flatMap(coverage -> coverage.dateOf(rule))
                            .stream())
                .findFirst()
                .orElseGet(() -> sources.completeThrough(rule)));
  }

  /**
   * Returns what one materialization holds of a query, stale or not, if its tables alone can tell.
   */
  public Optional<Dataset<Row>> asStored(
      MaterializationAssessment assessment, AdHocQuery question) {
    ServingCandidates own =
        ServingCandidates.only(graph, FreshCoverage.asStored(assessment), assessment.node());
    try {
      Route route = match(own, question);
      return route.readsSources()
          ? Optional.empty()
          : Optional.of(served(question, route, Optional.empty()));
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      return Optional.empty();
    }
  }

  /** Returns the answer if the fast cache has it. */
  public Optional<CachedAnswer> cached(AdHocQuery question) {
    // A sandbox writes no mirror, and opens none.
    if (!question.isSettled()
        || !question.having().conditions().isEmpty()
        || store.warehouse().settings().sandbox().isPresent()) {
      return Optional.empty();
    }
    return route(mirrored, question)
        .exact()
        .filter(exact -> exact.coverage().table(exact.table()).isPresent())
        .flatMap(exact -> CachedAnswer.of(store, question, exact));
  }

  public Answer answer(AdHocQuery asked) {
    AdHocQuery question = asked.settled(sources);
    return answer(question, route(servingCandidates, question));
  }

  /**
   * Returns the rows of an answer, also from days that a check rejects, unless no table has what it
   * needs.
   */
  public Optional<Dataset<Row>> ifAnswerable(AdHocQuery asked) {
    AdHocQuery question = asked.settled(sources);
    try {
      return Optional.of(answer(question, match(servingCandidates, question)).rows());
    } catch (UserError e) {
      if (e.code() != ErrorCode.CANNOT_ANSWER) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /**
   * Returns a query's groups as a cube, if that gives what filtered queries would, and comes mostly
   * from stored rows.
   */
  public Optional<Cube> cube(AdHocQuery question, Cube.Use use) {
    Optional<ResolvedQuery> query =
        question.resolved().filter(own -> question.isSettled() && use.suits(own));
    if (query.isEmpty()) {
      return Optional.empty();
    }
    MetricMatcher matcher = matcher(servingCandidates, question);
    Route route = use.merged() ? matcher.byStates() : matcher.route();
    if (!route.isMostlyStored() || route.bytes() > Cube.LARGEST_TABLES) {
      return Optional.empty();
    }
    new RejectedDays(servingCandidates, sources, session).requireNone(question, route);
    Answer answer = answer(question, route);
    return Cube.filtersAlike(query.get(), answer.rows(), sources)
        ? Optional.of(
            use.merged()
                ? new StateAnswer(
                        session,
                        sources,
                        query.get(),
                        question.days().orElseThrow(),
                        route.stateScans())
                    .cube(answer.read())
                : Cube.finished(query.get(), answer))
        : Optional.empty();
  }

  /** Returns the columns of an answer, and computes none of it. */
  public StructType schema(AdHocQuery question) {
    return session.sql(question.sql(sources)).schema();
  }

  /** Returns the type of SQL over a source's columns. */
  public DataType typeOf(Source source, String expr) {
    return sources.sourcesOf(source).typeOf(source, expr);
  }

  /** Uses no table of a materialization. */
  public Answer fromSources(AdHocQuery asked) {
    return answer(asked.settled(sources), Route.SOURCES);
  }

  private Answer answer(AdHocQuery question, Route route) {
    Optional<Dataset<Row>> emptyGroups = emptyGroups(question, route);
    boolean readsSources = route.readsSources() || emptyGroups.isPresent();
    List<String> read =
        Stream.concat(
                route.tables().map(TableName::toString),
                (readsSources ? question.sources().stream() : Stream.<Source>empty())
                    .map(
                        source ->
                            source.origin() instanceof Origin.Table table
                                ? table.name().toString()
                                : source.name()))
            .distinct()
            .sorted()
            .toList();
    Dataset<Row> rows =
        route.tables().findAny().isPresent()
            ? served(question, route, emptyGroups)
            : session.sql(question.sql(sources));
    // Tables that are fresh have had their own SQL and their keys checked, at these versions.
    if (route.readsSources() || route.filtersStoredRows()) {
      Supplier<Dataset<Row>> plain = new Lazy<>(() -> session.sql(question.sql(sources)));
      question.sources().stream()
          .map(sources::sourcesOf)
          .distinct()
          .forEach(each -> each.checkTextOrder(plain));
    }
    if (route.readsSources()) {
      requireUniqueKeys(question);
    }
    return new Answer(rows, read, route.choices());
  }

  /** Returns the SQL that defines a query's answer, with sources named as their definitions do. */
  public String explain(AdHocQuery question) {
    return question.sql(
        new ForwardingRelations(sources) {
          @Override
          public String of(Source source) {
            if (source.origin() instanceof Origin.Table table) {
              return table.name().sql();
            }
            return source.origin() instanceof Origin.Query query
                ? Sql.enclose(query.sql())
                : quote(source.name());
          }
        });
  }

  private void requireUniqueKeys(AdHocQuery question) {
    UniqueKeyCheck keys = new UniqueKeyCheck(sources::sourcesOf);
    question.resolved().stream()
        .flatMap(query -> query.metrics().stream())
        .flatMap(metric -> metric.inputs().stream())
        .forEach(
            input ->
                input.fields().stream()
                    .flatMap(Field::joins)
                    .forEach(join -> keys.requireUnique(input.facts(), join)));
  }

  private Route route(ServingCandidates known, AdHocQuery question) {
    Route route = match(known, question);
    new RejectedDays(known, sources, session).requireNone(question, route);
    return route;
  }

  private Route match(ServingCandidates known, AdHocQuery question) {
    return matcher(known, question).route();
  }

  private MetricMatcher matcher(ServingCandidates known, AdHocQuery question) {
    return new MetricMatcher(
        known, question, new FilterTypes(session, sources), store.warehouse().today());
  }

  /**
   * Asks the sources for the groups without values, where neither a table nor its states can tell.
   */
  private Optional<Dataset<Row>> emptyGroups(AdHocQuery question, Route route) {
    return route
        .exact()
        .filter(exact -> !exact.knowsGroups() && route.stateScans().isEmpty())
        .map(exact -> exact.emptyRows(session, question.resolved().orElseThrow(), sources))
        .filter(empty -> !empty.isEmpty())
        .map(empty -> empty.of(question.resolved().orElseThrow(), sources));
  }

  private Dataset<Row> served(
      AdHocQuery question, Route route, Optional<Dataset<Row>> emptyGroups) {
    ResolvedQuery query = question.resolved().orElseThrow();
    Dataset<Row> rows =
        route
            .exact()
            .map(exact -> exact(query, exact, route.stateScans()))
            .map(known -> emptyGroups.map(empty -> known.unionByName(empty, true)).orElse(known))
            .orElseGet(
                () ->
                    new StateAnswer(
                            session,
                            sources,
                            query,
                            question.days().orElseThrow(),
                            route.stateScans())
                        .rows(StateMatch.Use.VALUES));
    return RowOrder.finish(rows, question.having(), question.order(), question.limit());
  }

  private Dataset<Row> exact(
      ResolvedQuery query, RollupScan exact, List<StateAnswer.StateScan> counts) {
    Dataset<Row> rows = exact.rows(query, sources);
    if (!counts.isEmpty()) {
      rows =
          GroupBy.align(
              List.of(
                  rows,
                  new StateAnswer(session, sources, query, exact.stored(), counts)
                      .rows(StateMatch.Use.GROUPS)),
              query.dimensions());
    }
    return exact.rest().isEmpty()
        ? rows
        : rows.unionByName(session.sql(query.sql(exact.rest(), sources)));
  }
}
