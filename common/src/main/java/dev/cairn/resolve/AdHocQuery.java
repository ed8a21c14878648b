package dev.cairn.resolve;

import dev.cairn.model.Source;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A query that is answered and not stored, with its time range, its order and its limit. */
public final class AdHocQuery {
  private final TimeScope scope;
  private final Optional<ResolvedQuery> resolved;
  private final Ordering ordering;
  private final Having having;
  private final DataBounds bounds;
  private final boolean settled;
  private final List<Source> sources;
  private final BiFunction<TimeScope, SourceRelations, String> sql;

  /** The range as it was asked for, which the SQL settles by the sources alone. */
  private final TimeScope asked;

  AdHocQuery(BoundQuery query, Having having, TimeScope scope) {
    this.having = having;
    this.asked = scope;
    this.scope = scope;
    this.ordering = query.ordering();
    this.resolved = Optional.of(query.unordered());
    this.bounds = query.bounds();
    this.settled = !bounds.affect(scope);
    this.sources = sourcesOf(query.metrics().stream().flatMap(metric -> metric.inputs().stream()));
    this.sql =
        (range, relations) -> {
          SqlBuilder script = new SqlBuilder(relations, query.dimensions());
          return script.finish(query.ordered(range, having, script));
        };
  }

  AdHocQuery(DistinctValues values, TimeScope scope) {
    this.having = Having.NONE;
    this.asked = scope;
    this.scope = scope;
    this.ordering = new Ordering(List.of(), Optional.empty());
    this.resolved = Optional.empty();
    this.bounds = values.bounds();
    this.settled = true;
    this.sources = sourcesOf(values.inputs());
    this.sql = values::sql;
  }

  private AdHocQuery(AdHocQuery unsettled, TimeScope asked, TimeScope scope, boolean settled) {
    this.asked = asked;
    this.scope = scope;
    this.ordering = unsettled.ordering;
    this.having = unsettled.having;
    this.resolved = unsettled.resolved;
    this.bounds = unsettled.bounds;
    this.settled = settled;
    this.sources = unsettled.sources;
    this.sql = unsettled.sql;
  }

  /**
   * Returns the query with its days known. Few queries have to read anything for that: those with a
   * range by a custom grain, and those whose open range would otherwise never end.
   */
  public AdHocQuery settled(SourceRelations relations) {
    return settled
        ? this
        : new AdHocQuery(this, asked, bounds.forTables(scope, relations), /* settled= */ true);
  }

  /** Returns the query up to a day, at which even a week or a month stops. */
  public AdHocQuery through(LocalDate last) {
    TimeScope cut = asked.through(last);
    return new AdHocQuery(this, cut, cut, resolved.isEmpty() || !bounds.affect(cut));
  }

  public boolean isSettled() {
    return settled;
  }

  /** Returns Spark SQL that computes the answer from the sources. */
  public String sql(SourceRelations relations) {
    return sql.apply(asked, relations);
  }

  /** Returns the sources that the SQL reads. */
  public List<Source> sources() {
    return sources;
  }

  private static List<Source> sourcesOf(Stream<SourceUse> inputs) {
    return inputs
        .flatMap(
            input ->
                Stream.concat(
                    Stream.of(input.facts().source()),
                    input.fields().stream().flatMap(Field::joins).map(Join::target)))
        .distinct()
        .toList();
  }

  /**
   * Returns the columns of {@link #resolved} to sort by, and whether descending. NULLs come last.
   */
  public Map<String, Boolean> order() {
    return ordering.descending(resolved.map(ResolvedQuery::dimensions).orElse(List.of()));
  }

  /** Returns what picks among the rows of {@link #resolved}. */
  public Having having() {
    return having;
  }

  public Optional<Integer> limit() {
    return ordering.limit();
  }

  /** Returns the days of the widened range, with those in which it starts or ends. */
  public DaySet touchedDays() {
    return scope.days();
  }

  /** Returns whether the answer counts the rows that have no time. */
  public boolean untimed() {
    return scope.untimed();
  }

  /**
   * Returns the query as stored tables describe theirs, without its limit, unless it has no
   * metrics.
   */
  public Optional<ResolvedQuery> resolved() {
    return resolved;
  }

  /**
   * Returns the days of the widened range, unless it starts or ends inside a day or is not {@link
   * #settled}. An open range gives all days, and its answer also counts the rows that have no time.
   */
  public Optional<DaySet> days() {
    return settled && scope.from().isEmpty() && scope.until().isEmpty()
        ? Optional.of(scope.days())
        : Optional.empty();
  }
}
