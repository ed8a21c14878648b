package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.Entity;
import dev.cairn.model.GapFilling;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A query without metrics: the combinations of its group-bys that occur.
 *
 * @param start the source that reaches all names with the fewest joins; none if only time is asked
 */
record DistinctValues(
    Optional<Source> start,
    Optional<Facts> spine,
    Map<String, RowValue> groups,
    List<SqlTemplate<RowValue>> filters,
    Ordering ordering,
    DataBounds bounds) {

  /** NULL on the rows that only a joined source has. */
  private static final RowValue IN_START = new RowValue.Of(Field.own(SourceExpression.of("TRUE")));

  static DistinctValues bind(ProjectIndex index, NameResolver names, MetricQuery query) {
    if (query.groupBy().isEmpty()) {
      throw new UserError(
          ErrorCode.INVALID_QUERY, "A query needs at least one metric or dimension.");
    }
    ErrorCollector ignored = new ErrorCollector();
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
        candidates.add(
            from(Optional.of(new LookupRoot(model, Optional.empty())), index, names, query));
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
      Optional<LookupRoot> start, ProjectIndex index, NameResolver names, MetricQuery query) {
    QueryBinder binder = new QueryBinder(index, names, query, start);
    SpineSelector spines = index.spines(/* withConventional= */ true);
    List<MetricContext.Filter> filters =
        binder.filters(
            new QueryPurpose(
                /* stored= */ false,
                /* anyRange= */ false,
                Set.of(),
                /* forHash= */ false,
                spines,
                query.rowFilter(),
                query.asTable()));
    Ordering ordering = binder.ordering();
    Function<FieldReference, RowValue> value =
        reference ->
            reference.isMetricTime()
                ? new RowValue.Time(reference.cut().orElseThrow())
                : names.value(reference, start.orElseThrow(), Optional.empty());
    Map<String, RowValue> groups = new LinkedHashMap<>();
    binder.groups().forEach((column, reference) -> groups.put(column, value.apply(reference)));
    Optional<Facts> spine =
        new MetricContext(binder.groups(), filters, List.of(), List.of())
            .cuts(filters)
            .map(TimeBucket::needs)
            .min(Comparator.naturalOrder())
            .map(grain -> spines.forEveryPeriod(grain, Position.NOWHERE));
    return new DistinctValues(
        start.map(base -> base.model().source()),
        spine,
        groups,
        filters.stream().map(filter -> filter.sql().map(value)).toList(),
        ordering,
        new DataBounds(
            spines.calendar(),
            spines.calendar().isEmpty() ? List.of() : timed(start, index),
            binder.rangeGrain(),
            binder.rangeCustoms()));
  }

  /** Returns the facts whose days the calendar covers: the start's if it has any, or else all. */
  private static List<Facts> timed(Optional<LookupRoot> start, ProjectIndex index) {
    List<SemanticModel> models =
        start
            .map(LookupRoot::model)
            .filter(model -> !model.measures().isEmpty())
            .map(List::of)
            .orElse(index.project().models());
    return models.stream()
        .flatMap(
            model ->
                model.measures().stream()
                    .map(
                        measure ->
                            new ProjectIndex.Measured(model, measure, GapFilling.KEEP, List.of())))
        .flatMap(measured -> new ErrorCollector().attempt(() -> measured.base().facts()).stream())
        .distinct()
        .toList();
  }

  String sql(TimeScope asked, SourceRelations relations) {
    TimeScope scope = bounds.forSources(asked, relations);
    SqlBuilder script = new SqlBuilder(relations, groups.keySet());
    List<String> sides = new ArrayList<>();
    List<RowValue> values =
        ProjectIndex.concat(values(value -> !(value instanceof RowValue.Time)), List.of(IN_START));
    start.ifPresent(
        source ->
            sides.add(
                distinct(
                    values,
                    scan(source).select(values, TimeScope.EVERYTHING, script, /* full= */ true),
                    script)));
    spine.ifPresent(
        facts ->
            sides.add(
                distinct(
                    values(RowValue.Time.class::isInstance),
                    new JoinedScan(facts, /* spine= */ true)
                        .select(values(RowValue.Time.class::isInstance), scope, script),
                    script)));
    List<String> columns =
        groups.entrySet().stream()
            .map(group -> SqlBuilder.as(script.column(group.getValue()), quote(group.getKey())))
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
        SqlBuilder.selectDistinct(columns, from)
            + SqlBuilder.where(script.conditions(filters))
            + ordering.sql(List.copyOf(groups.keySet())));
  }

  Stream<SourceUse> inputs() {
    return Stream.concat(
        start.stream()
            .flatMap(
                source ->
                    scan(source)
                        .inputs(
                            values(value -> !(value instanceof RowValue.Time)),
                            DayMapping.EVERY_DAY)),
        spine.stream()
            .flatMap(
                facts ->
                    new JoinedScan(facts, /* spine= */ true)
                        .inputs(values(RowValue.Time.class::isInstance), DayMapping.SAME_DAY)));
  }

  /** Returns a scan of all rows, which never looks at their time. */
  private static JoinedScan scan(Source source) {
    return new JoinedScan(new Facts(source, "NULL", Grain.DAY), /* spine= */ false);
  }

  private static String distinct(List<RowValue> values, String from, SqlBuilder script) {
    return script.step("values", SqlBuilder.selectDistinct(script.columns(values), from));
  }

  private long joins() {
    return inputs()
        .flatMap(input -> input.fields().stream())
        .flatMap(Field::joins)
        .distinct()
        .count();
  }

  private List<RowValue> values(Predicate<RowValue> wanted) {
    return ProjectIndex.<RowValue>concat(groups.values(), RowValue.in(filters)).stream()
        .filter(wanted)
        .toList();
  }
}
