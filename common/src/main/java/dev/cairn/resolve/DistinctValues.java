package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Entity;
import dev.cairn.model.Gaps;
import dev.cairn.model.MetricQuery;
import dev.cairn.model.Position;
import dev.cairn.model.SemanticModel;
import dev.cairn.model.Source;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A query without metrics: the combinations of its group-bys that occur.
 *
 * @param start the source that reaches all names with the fewest joins; none if only time is asked
 */
record DistinctValues(
    Optional<Source> start,
    Optional<Facts> spine,
    Map<String, Value> groups,
    List<Template<Value>> filters,
    Ordering ordering,
    Bounds bounds) {

  /** NULL on the rows that only a joined source has. */
  private static final Value IN_START = new Value.Of(Field.own(Term.of("TRUE")));

  static DistinctValues bind(Index index, Names names, MetricQuery query) {
    if (query.groupBy().isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_QUERY, "A query needs at least one metric or dimension.");
    }
    Mistakes ignored = new Mistakes();
    Optional<DistinctValues> timeAlone =
        ignored.attempt(() -> from(Optional.empty(), index, names, query));
    if (timeAlone.isPresent()) {
      return timeAlone.get();
    }
    List<DistinctValues> candidates = new ArrayList<>();
    List<UserError> refusals = new ArrayList<>();
    // Among equals, an entity is listed from a source that holds all its values.
    Comparator<SemanticModel> ownersFirst =
        Comparator.comparing(
            model ->
                query.groupBy().stream()
                    .flatMap(name -> model.entity(name.text().toLowerCase(Locale.ROOT)).stream())
                    .noneMatch(entity -> entity.type() == Entity.Type.PRIMARY));
    for (SemanticModel model :
        index.project().models().stream()
            .sorted(ownersFirst.thenComparing(SemanticModel::name))
            .toList()) {
      try {
        candidates.add(from(Optional.of(new Base(model, Optional.empty())), index, names, query));
      } catch (UserError e) {
        refusals.add(e);
      }
    }
    return candidates.stream()
        .min(Comparator.comparingLong(DistinctValues::joins))
        .orElseThrow(
            () ->
                refusals.stream()
                    .min(
                        Comparator.comparingLong((UserError e) -> e.getMessage().lines().count())
                            .thenComparing(e -> e.getMessage().contains("list-dimensions")))
                    .orElse(
                        new UserError(
                            ErrorCode.INVALID_QUERY, String.join("\n", ignored.lines()))));
  }

  private static DistinctValues from(
      Optional<Base> start, Index index, Names names, MetricQuery query) {
    QueryBinder binder = new QueryBinder(index, names, query, start);
    Spines spines = index.spines(true);
    List<Context.Filter> filters =
        binder.filters(new Purpose(false, false, Set.of(), false, spines));
    Ordering ordering = binder.ordering();
    Function<Reference, Value> value =
        reference ->
            reference.isMetricTime()
                ? new Value.Time(reference.cut().orElseThrow())
                : names.value(reference, start.orElseThrow(), Optional.empty());
    Map<String, Value> groups = new LinkedHashMap<>();
    binder.groups().forEach((column, reference) -> groups.put(column, value.apply(reference)));
    Optional<Facts> spine =
        new Context(binder.groups(), filters, List.of(), List.of())
            .cuts(filters)
            .map(Cut::needs)
            .min(Comparator.naturalOrder())
            .map(grain -> spines.forEveryPeriod(grain, Position.NOWHERE));
    return new DistinctValues(
        start.map(base -> base.model().source()),
        spine,
        groups,
        filters.stream().map(filter -> filter.sql().map(value)).toList(),
        ordering,
        new Bounds(
            spines.calendar(),
            spines.calendar().isEmpty() ? List.of() : timed(start, index),
            binder.rangeGrain(),
            binder.rangeCustoms()));
  }

  /** Returns the facts whose days the calendar covers: the start's if it has any, or else all. */
  private static List<Facts> timed(Optional<Base> start, Index index) {
    List<SemanticModel> models =
        start
            .map(Base::model)
            .filter(model -> !model.measures().isEmpty())
            .map(List::of)
            .orElse(index.project().models());
    return models.stream()
        .flatMap(
            model ->
                model.measures().stream()
                    .map(measure -> new Index.Measured(model, measure, Gaps.KEEP, List.of())))
        .flatMap(measured -> new Mistakes().attempt(() -> measured.base().facts()).stream())
        .distinct()
        .toList();
  }

  String sql(Scope asked, Relations relations) {
    Scope scope = bounds.forSources(asked, relations);
    Script script = new Script(relations, groups.keySet());
    List<String> sides = new ArrayList<>();
    List<Value> values = Index.both(pick(false), List.of(IN_START));
    start.ifPresent(
        source ->
            sides.add(
                distinct(
                    values, scan(source).select(values, Scope.EVERYTHING, script, true), script)));
    spine.ifPresent(
        facts ->
            sides.add(
                distinct(
                    pick(true), new Scan(facts, true).select(pick(true), scope, script), script)));
    List<String> columns =
        groups.entrySet().stream()
            .map(group -> Script.as(script.column(group.getValue()), quote(group.getKey())))
            .toList();
    // Only the start's rows get times. The others have none, so a time range leaves them out.
    String from =
        sides.size() == 1
            ? sides.get(0)
            : "%s %s %s ON %s"
                .formatted(
                    sides.get(0),
                    scope.untimed() ? "LEFT JOIN" : "JOIN",
                    sides.get(1),
                    script.column(IN_START));
    return script.finish(
        Script.selectDistinct(columns, from)
            + Script.where(script.conditions(filters))
            + ordering.sql(List.copyOf(groups.keySet())));
  }

  Stream<Input> inputs() {
    return Stream.concat(
        start.stream().flatMap(source -> scan(source).inputs(pick(false), Reach.EVERY_DAY)),
        spine.stream().flatMap(facts -> new Scan(facts, true).inputs(pick(true), Reach.SAME_DAY)));
  }

  /** Returns a scan of all rows, which never looks at their time. */
  private static Scan scan(Source source) {
    return new Scan(new Facts(source, "NULL", Grain.DAY), false);
  }

  private static String distinct(List<Value> values, String from, Script script) {
    return script.step("values", Script.selectDistinct(script.columns(values), from));
  }

  private long joins() {
    return inputs()
        .flatMap(input -> input.fields().stream())
        .flatMap(Field::joins)
        .distinct()
        .count();
  }

  private List<Value> pick(boolean times) {
    return Index.<Value>both(groups.values(), Value.in(filters)).stream()
        .filter(value -> (value instanceof Value.Time) == times)
        .toList();
  }
}
