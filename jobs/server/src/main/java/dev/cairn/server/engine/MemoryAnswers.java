package dev.cairn.server.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.cairn.answer.Cube;
import dev.cairn.error.UserError;
import dev.cairn.model.CompleteThrough;
import dev.cairn.model.LocatedText;
import dev.cairn.model.MetricQuery;
import dev.cairn.platform.Platform;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.TimeRange;
import dev.cairn.server.live.Epoch;
import dev.cairn.server.live.LiveProject;
import dev.cairn.server.live.Request;
import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.QueryPlan;
import dev.cairn.server.sql.Question;
import dev.cairn.server.sql.Step;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;

/**
 * Answers a statement without a Spark job. It keeps the unfiltered groups of its metrics, by all
 * that it groups or filters by, and picks and merges among those. The selector decides where those
 * groups come from, as for any query.
 */
final class MemoryAnswers implements AutoCloseable {
  /** {@code project} counts by its identity. */
  private record Key(
      LiveProject project,
      Optional<String> rowFilter,
      List<LocatedText> filters,
      List<Expr.Dimension> dimensions,
      List<Expr.Metric> metrics,
      Cube.Use use) {}

  private final LoadingCache<ZoneId, Evaluator> evaluators;
  private final EpochCache<Optional<LoadedCube>> cubes;
  private final long largestCube;

  MemoryAnswers(Platform platform, long bytes) {
    this.evaluators =
        Caffeine.newBuilder()
            .maximumSize(LiveProject.MOST_ZONES)
            .<ZoneId, Evaluator>evictionListener(
                (zone, evaluator, cause) ->
                    Optional.ofNullable(evaluator).ifPresent(Evaluator::close))
            .build(zone -> new Evaluator(platform, zone));
    this.cubes = new EpochCache<>(bytes);
    this.largestCube = bytes / 4;
  }

  /** An answer, and the epoch in which it holds. */
  record Found(Table table, Epoch epoch) {}

  TimeBounds bounds(LiveProject project, Question question, Request request) {
    return TimeBounds.of(
        question.conditions(),
        project.zone(),
        project.resolver().week(),
        value -> evaluators.get(project.zone()).constant(value, request));
  }

  /** Returns the answer, if it is sure to be the one that Spark would give. */
  Optional<Found> answer(
      LiveProject project, QueryPlan plan, TimeBounds bounds, int maxRows, Request request) {
    Question question = plan.question();
    Set<Expr.Dimension> needed = new HashSet<>(question.dimensions());
    Stream.concat(question.expressions().stream(), bounds.rest().stream())
        .forEach(value -> value.collect(Expr.Dimension.class, needed));
    if (finestTime(needed).filter(bounds::fit).isEmpty()) {
      bounds.column().ifPresent(needed::add);
    }
    boolean inMemory =
        plan.steps().stream().allMatch(Step.Projection.class::isInstance)
            && plan.expressions().noneMatch(value -> value.has(Expr.Window.class::isInstance));
    if (largestCube == 0
        || !inMemory
        || needed.isEmpty()
        || question.metrics().isEmpty()
        || (bounds.column().isPresent() && finestTime(needed).filter(bounds::fit).isEmpty())) {
      return Optional.empty();
    }
    List<Expr.Dimension> dimensions =
        needed.stream().sorted(Comparator.comparing(Expr.Dimension::name)).toList();
    for (Cube.Use use : uses(question, bounds, dimensions)) {
      Key key =
          new Key(
              project,
              request.user().rowFilter(),
              question.table().filters(),
              dimensions,
              question.metrics(),
              use);
      EpochCache.Entry<Optional<LoadedCube>> entry =
          cubes.get(key, request, () -> request.onSpark(() -> load(key, request)));
      if (entry.value().isPresent()) {
        return answer(
                evaluators.get(project.zone()),
                entry.value().get(),
                dimensions,
                plan,
                bounds,
                maxRows,
                request)
            .map(table -> new Found(table, entry.epoch()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Expr.Dimension> finestTime(Collection<Expr.Dimension> dimensions) {
    return dimensions.stream()
        .filter(one -> one.base().equals(Expr.Dimension.METRIC_TIME) && one.isDate())
        .min(Comparator.comparing(one -> one.grain().orElseThrow()));
  }

  /** Rows that cannot merge still serve where each further dimension is held to one value. */
  private static List<Cube.Use> uses(
      Question question, TimeBounds bounds, List<Expr.Dimension> dimensions) {
    List<Expr.Dimension> dropped =
        dimensions.stream().filter(one -> !question.dimensions().contains(one)).toList();
    boolean dropsTime = dropped.stream().anyMatch(one -> one.finest().isPresent());
    boolean total = question.dimensions().isEmpty() && question.expressions().isEmpty();
    Cube.Use finished = new Cube.Use(/* merged= */ false, dropsTime, total);
    Cube.Use merged = new Cube.Use(/* merged= */ true, dropsTime, /* total= */ false);
    if (dropped.isEmpty()) {
      return List.of(finished);
    }
    return question.expressions().isEmpty()
            && dropped.stream().allMatch(one -> hasOneValue(one, bounds))
        ? List.of(merged, finished)
        : List.of(merged);
  }

  private static boolean hasOneValue(Expr.Dimension dimension, TimeBounds bounds) {
    if (bounds.column().equals(Optional.of(dimension))
        && bounds.first().isPresent()
        && bounds
            .last()
            .filter(
                dimension.grain().orElseThrow().in(bounds.week()).last(bounds.first().get())
                    ::equals)
            .isPresent()) {
      return true;
    }
    return bounds.rest().stream()
        .anyMatch(
            condition ->
                condition instanceof Expr.Call call
                    && call.arguments().size() == 2
                    && (call.name().equals("=") || call.name().equals("in"))
                    && call.arguments().contains(dimension)
                    && call.arguments().stream().anyMatch(Expr::isConstant));
  }

  private static Optional<Table> answer(
      Evaluator evaluator,
      LoadedCube cube,
      List<Expr.Dimension> dimensions,
      QueryPlan plan,
      TimeBounds bounds,
      int maxRows,
      Request request) {
    Question question = plan.question();
    List<Expr> values = new ArrayList<>(question.dimensions());
    values.addAll(question.expressions());
    values.add(bounds.rest().isEmpty() ? Expr.Literal.TRUE : new Expr.Call("and", bounds.rest()));
    List<InternalRow> candidates = cube.within(bounds.days());
    Optional<Rows> rows;
    try {
      rows =
          (Rows.isLittleWork(values, candidates.size())
                  ? evaluator.compile(values, cube.dimensionTypes(), dimensions::indexOf, request)
                  : Optional.<List<Expression>>empty())
              .filter(all -> all.get(all.size() - 1).dataType().equals(DataTypes.BooleanType))
              .flatMap(
                  all ->
                      cube.group(
                          candidates, all.get(all.size() - 1), all.subList(0, all.size() - 1)));
      for (Step step : plan.steps()) {
        rows = rows.flatMap(before -> before.after(step, evaluator, request));
      }
    } catch (Exception e) {
      // Spark names the mistake, or never meets it.
      request.check();
      return Optional.empty();
    }
    rows.ifPresent(all -> Table.requireAtMost(maxRows, all.list().size()));
    return rows.map(
        all ->
            new Table(
                Table.columns(plan.names(), all.types()),
                all.collect(),
                cube.read(),
                cube.completeThrough()));
  }

  /** That there is no cube holds only until a run writes the tables. */
  private EpochCache.Entry<Optional<LoadedCube>> load(Key key, Request request) {
    LiveProject project = key.project();
    MetricQuery query =
        SparkAnswers.query(key.metrics(), key.dimensions(), List.of(), key.filters(), request);
    Optional<AdHocQuery> question =
        attempt(() -> Optional.of(project.resolver().question(query, TimeRange.OPEN)), request)
            .filter(own -> !project.catalog().varies(own));
    Epoch epoch = project.epoch(question.map(AdHocQuery::sources).orElse(List.of()), request);
    BooleanSupplier sameTables = epoch.sameTables();
    int time = finestTime(key.dimensions()).map(key.dimensions()::indexOf).orElse(-1);
    Optional<LoadedCube> cube =
        question.flatMap(
            asked ->
                attempt(
                    () ->
                        epoch.onSnapshot(
                            snapshot -> {
                              Optional<LocalDate> complete =
                                  snapshot
                                      .answers()
                                      .in(project.zone())
                                      .complete(asked)
                                      .map(CompleteThrough::day);
                              return snapshot
                                  .answers()
                                  .in(project.zone())
                                  .cube(complete.map(asked::through).orElse(asked), key.use())
                                  .flatMap(
                                      found ->
                                          LoadedCube.load(
                                              found,
                                              snapshot
                                                  .store()
                                                  .warehouse()
                                                  .in(project.zone())
                                                  .session(),
                                              time,
                                              largestCube,
                                              complete));
                            }),
                    request));
    return new EpochCache.Entry<>(
        cube,
        epoch,
        cube.isPresent() ? () -> true : sameTables,
        1000 + cube.map(LoadedCube::bytes).orElse(0L));
  }

  /** All days may be refused, or fail, where the question's own would not. */
  private static <T> Optional<T> attempt(Supplier<Optional<T>> work, Request request) {
    try {
      return work.get();
    } catch (UserError e) {
      request.check();
      RequestContext.checkNotCancelled();
      return Optional.empty();
    }
  }

  long bytes() {
    return cubes.bytes();
  }

  @Override
  public void close() {
    evaluators.asMap().values().forEach(Evaluator::close);
  }
}
