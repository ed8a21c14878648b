package dev.cairn.server.engine;

import dev.cairn.answer.TableChoice;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.api.Query;
import dev.cairn.api.QueryResult;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.platform.Platform;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.ServeSettings;
import dev.cairn.server.auth.User;
import dev.cairn.server.live.DefinitionWatcher;
import dev.cairn.server.live.Epoch;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.Request;
import dev.cairn.server.live.Turns;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.QueryPlan;
import dev.cairn.server.sql.Question;
import dev.cairn.server.sql.Statement;
import dev.cairn.source.sql.Repeatability;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;

/**
 * Answers questions. An answer reflects every commit that had landed when its request came. Safe
 * for threads.
 */
public final class Engine implements AutoCloseable {
  /** A statement that makes long texts gets fewer rows. In characters. */
  private static final long LARGEST_ANSWER = 100_000_000;

  /** {@code project} counts by its identity. */
  private record Key(
      LiveProject project,
      Optional<String> rowFilter,
      Object question,
      List<Expr> parameters,
      LocalDate today) {}

  /** The columns of a statement, and the types that its parameters should have. */
  public record Description(List<DataType> parameters, List<Table.Column> columns) {}

  /** Why each stored table is used or not, and the SQL that defines an answer. */
  public record Explanation(List<String> tables, String sql) {
    public List<String> lines() {
      return Stream.concat(tables.stream().map(choice -> "-- " + choice), sql.lines()).toList();
    }
  }

  private final DefinitionWatcher definitions;
  private final ServeSettings settings;
  private final Turns turns;
  private final EpochCache<Table> answers;
  private final MemoryAnswers memory;

  public Engine(DefinitionWatcher definitions, ServeSettings settings) {
    Platform platform = definitions.current().cairn().platform();
    if (!platform.capabilities().sparkInternals()) {
      throw new UserError(
          ErrorCode.UNSUPPORTED,
          "The server needs Spark's driver in its own JVM, so it does not run over Spark Connect.");
    }
    this.definitions = definitions;
    this.settings = settings;
    this.turns = new Turns(settings.concurrency(), platform::contextIfStarted);
    this.answers = new EpochCache<>(settings.cacheBytes() / 4);
    this.memory = new MemoryAnswers(platform, settings.cacheBytes() - settings.cacheBytes() / 4);
  }

  public LiveProject project() {
    return definitions.current();
  }

  public Optional<String> definitionProblem() {
    return definitions.problem();
  }

  public Request request(User user) {
    return request(user, settings.timeout());
  }

  /** Takes a client's own time limit, if that is the shorter. */
  public Request request(User user, Duration limit) {
    return new Request(
        user, limit.compareTo(settings.timeout()) < 0 ? limit : settings.timeout(), turns);
  }

  /** Answers a SELECT over a virtual table. */
  public Table sql(Statement statement, List<Expr> parameters, Request request) {
    LiveProject defined = project();
    Key key =
        new Key(
            defined,
            request.user().rowFilter(),
            statement.text(),
            parameters,
            LocalDate.now(defined.zone()));
    Optional<EpochCache.Entry<Table>> kept = answers.find(key, request);
    if (kept.isPresent()) {
      return kept.get().value();
    }
    QueryPlan plan = plan(defined, statement, Optional.of(parameters), request);
    LiveProject project = defined.in(plan.question().table().zone());
    if (plan.hasNoRows()) {
      return Table.of(columns(project, plan, request), List.of());
    }
    int maxRows =
        (int) Math.min(settings.maxRows(), LARGEST_ANSWER / Math.max(1, plan.rowLength()));
    long keyBytes =
        2L * statement.text().length()
            + parameters.stream().mapToLong(value -> 2L * value.toString().length()).sum();
    TimeBounds bounds = memory.bounds(project, plan.question(), request);
    Optional<MemoryAnswers.Found> found = memory.answer(project, plan, bounds, maxRows, request);
    if (found.isPresent()) {
      return keep(key, keyBytes, found.get(), !plan.readsClock());
    }
    return bySpark(
        project,
        key,
        keyBytes,
        plan.readsClock(),
        request,
        () ->
            new SparkAnswers.Asked(
                SparkAnswers.query(project, plan.question(), plan.question().conditions(), request),
                TimeRange.OPEN),
        (open, snapshot) -> {
          SparkAnswers.Asked asked =
              SparkAnswers.narrowed(
                  project, plan.question(), bounds, open.query(), snapshot, request);
          QueryResult result = snapshot.query(asked.query(), asked.range(), project.zone());
          return SparkAnswers.collect(
              SparkAnswers.after(plan.steps(), RowGuard.fenced(result.dataFrame(), request)),
              plan.names(),
              result,
              maxRows);
        });
  }

  /** Answers a query as {@code cairn query} does. Its filters are a client's. */
  public Table query(Query query, Request request) {
    LiveProject project = projectOf(query);
    Key key =
        new Key(
            project, request.user().rowFilter(), query, List.of(), LocalDate.now(project.zone()));
    Optional<EpochCache.Entry<Table>> kept = answers.find(key, request);
    if (kept.isPresent()) {
      return kept.get().value();
    }
    long keyBytes = 2L * query.toString().length();
    Optional<MemoryAnswers.Found> found = fromMemory(project, query, request);
    if (found.isPresent()) {
      return keep(
          key,
          keyBytes,
          new MemoryAnswers.Found(
              found.get().table().inOrderOf(query.withOwnFilters(project.resolver())),
              found.get().epoch()),
          /* lasts= */ true);
    }
    return bySpark(
        project,
        key,
        keyBytes,
        Stream.of(
                query.where().stream(),
                query.having().stream(),
                query.savedFilters(project.resolver()).stream().map(LocatedText::text))
            .flatMap(filters -> filters)
            .anyMatch(Repeatability::variesWithinDay),
        request,
        () -> checked(project, query, request),
        (asked, snapshot) -> {
          QueryResult result = snapshot.query(asked.query(), asked.range(), project.zone());
          Dataset<Row> rows = result.dataFrame();
          return SparkAnswers.collect(rows, List.of(rows.columns()), result, settings.maxRows())
              .inOrderOf(asked.query());
        });
  }

  /** A range that ends after the complete days is left to the plain path, which refuses it. */
  private Optional<MemoryAnswers.Found> fromMemory(
      LiveProject project, Query query, Request request) {
    TimeRange range = query.range(project.zone());
    LocalDate last = range.end().map(LocalDateTime::toLocalDate).orElse(LocalDate.MIN);
    return new QueryTranslator(
            project,
            project.schema(request.user()),
            ofClient(project, query, request).under(query.savedFilters(project.resolver())))
        .plan(range)
        .flatMap(
            plan ->
                memory.answer(
                    project,
                    plan,
                    memory.bounds(project, plan.question(), request),
                    settings.maxRows(),
                    request))
        .filter(found -> found.table().completeThrough().filter(last::isAfter).isEmpty());
  }

  private Table keep(Key key, long keyBytes, MemoryAnswers.Found found, boolean lasts) {
    Table table = found.table();
    return answers
        .put(
            key,
            new EpochCache.Entry<>(table, found.epoch(), () -> lasts, keyBytes + table.bytes()))
        .value();
  }

  private Table bySpark(
      LiveProject project,
      Key key,
      long keyBytes,
      boolean readsClock,
      Request request,
      Supplier<SparkAnswers.Asked> ask,
      BiFunction<SparkAnswers.Asked, ProjectSnapshot, Table> answer) {

    return answers
        .get(
            key,
            request,
            () ->
                request.onSpark(
                    () -> {
                      SparkAnswers.Asked asked = ask.get();
                      AdHocQuery question =
                          project.resolver().question(asked.query(), asked.range());
                      boolean lasts = !readsClock && !project.catalog().varies(question);
                      Epoch epoch = project.epoch(question.sources(), request);
                      Table table = epoch.onSnapshot(snapshot -> answer.apply(asked, snapshot));
                      return new EpochCache.Entry<>(
                          table, epoch, () -> lasts, keyBytes + table.bytes());
                    }))
        .value();
  }

  private static SparkAnswers.Asked checked(LiveProject project, Query query, Request request) {
    return new SparkAnswers.Asked(
        RowGuard.guarded(project, ofClient(project, query, request), request)
            .under(query.savedFilters(project.resolver())),
        query.range(project.zone()));
  }

  /** Checks the filters of a query, and adds the user's own. */
  private static MetricQuery ofClient(LiveProject project, Query query, Request request) {
    MetricQuery own = query.withOwnFilters(project.resolver());
    return own.withWhere(ofClient(own.where()))
        .withHaving(ofClient(own.having()))
        .withRowFilter(request.user().rowFilter());
  }

  private static List<LocatedText> ofClient(List<LocatedText> filters) {
    return LocatedText.of(
        filters.stream().map(sql -> new ClientFilter(sql.text()).checked()).toList());
  }

  /** Returns the definitions in the zone in which a query is asked. */
  public LiveProject projectOf(Query query) {
    LiveProject defined = project();
    return defined.in(query.zone(defined.resolver()));
  }

  public Explanation explain(Query query, Request request) {
    LiveProject project = projectOf(query);
    return request.onSpark(
        () -> {
          SparkAnswers.Asked asked = checked(project, query, request);
          return project
              .epoch(project.resolver().question(asked.query(), asked.range()).sources(), request)
              .onSnapshot(snapshot -> explain(project, asked, snapshot));
        });
  }

  /** Explains the metric query under a statement. */
  public Explanation explain(Statement statement, List<Expr> parameters, Request request) {
    LiveProject defined = project();
    Question question = plan(defined, statement, Optional.of(parameters), request).question();
    LiveProject project = defined.in(question.table().zone());
    return request.onSpark(
        () -> {
          MetricQuery open = SparkAnswers.query(project, question, question.conditions(), request);
          return project
              .epoch(project.resolver().question(open, TimeRange.OPEN).sources(), request)
              .onSnapshot(
                  snapshot ->
                      explain(
                          project,
                          SparkAnswers.narrowed(
                              project,
                              question,
                              memory.bounds(project, question, request),
                              open,
                              snapshot,
                              request),
                          snapshot));
        });
  }

  private static Explanation explain(
      LiveProject project, SparkAnswers.Asked asked, ProjectSnapshot snapshot) {
    QueryResult result = snapshot.query(asked.query(), asked.range(), project.zone());
    return new Explanation(
        result.choices().stream().map(TableChoice::toString).toList(), result.sql());
  }

  /**
   * Describes a statement without running it. {@code given} has the types that the client has
   * declared.
   */
  public Description describe(
      Statement statement, List<Optional<DataType>> given, Request request) {
    LiveProject project = project();
    QueryPlan unbound = plan(project, statement, Optional.empty(), request);
    List<DataType> told =
        ParameterTypes.of(statement, unbound, value -> typeOf(project, unbound, value, request));
    List<DataType> types =
        IntStream.range(0, told.size())
            .mapToObj(i -> i < given.size() ? given.get(i).orElse(told.get(i)) : told.get(i))
            .toList();
    return new Description(
        types,
        columns(
            project,
            unbound.withParameters(types.stream().map(ParameterTypes::sample).toList()),
            request));
  }

  private static DataType typeOf(LiveProject project, QueryPlan plan, Expr value, Request request) {
    List<Expr> columns = plan.question().columns();
    Expr column =
        value instanceof Expr.Slot slot && plan.steps().size() == 1
            ? columns.get(slot.index())
            : value;
    if (column instanceof Expr.Dimension || column instanceof Expr.Metric) {
      return project.types().of(List.of(column), request).get(0);
    }
    return ParameterTypes.guess(column);
  }

  private static List<Table.Column> columns(LiveProject project, QueryPlan plan, Request request) {
    return request.onSpark(
        () -> {
          try (ProjectSnapshot snapshot = project.cairn().snapshot()) {
            return Table.columns(
                plan.names(),
                snapshot.call(
                    () ->
                        Table.types(
                            SparkAnswers.outline(
                                project, plan, snapshot.store().warehouse().session(), request))));
          }
        });
  }

  private static QueryPlan plan(
      LiveProject project, Statement statement, Optional<List<Expr>> parameters, Request request) {
    return QueryPlan.of(
        statement, parameters, project.schema(request.user()), ZonedDateTime.now(project.zone()));
  }

  /** Estimates the memory that answers and stored rows take. */
  public long cachedBytes() {
    return answers.bytes() + memory.bytes();
  }

  /** Returns how many requests wait for a turn with Spark. */
  public int waiting() {
    return turns.waiting();
  }

  @Override
  public void close() {
    definitions.close();
    memory.close();
  }
}
