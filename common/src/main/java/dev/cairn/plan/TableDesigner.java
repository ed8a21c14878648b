package dev.cairn.plan;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.model.TableName;
import dev.cairn.model.TableOptions;
import dev.cairn.resolve.Decomposition;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.QueryPart;
import dev.cairn.resolve.ResolvedMaterialization;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import dev.cairn.text.Spelling;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out a materialization's tables, and which of their columns come from states. */
final class TableDesigner {
  private final ResolvedMaterialization definition;
  private final ResolvedQuery wide;
  private final ZoneId zone;
  private final List<ResolvedQuery> queries;
  private final Map<Facts, Map<String, Field>> groups = new HashMap<>();
  private final Map<Facts, Map<String, Field>> groupsOfParts = new HashMap<>();
  private final boolean keepValues;
  private final boolean keepStates;

  TableDesigner(ResolvedMaterialization definition, ZoneId zone) {
    this.definition = definition;
    this.wide = definition.wide();
    this.zone = zone;
    this.queries = Stream.concat(Stream.of(wide), definition.rollups().stream()).toList();
    leaves(wide)
        .forEach(leaf -> groups.putIfAbsent(leaf.aggregate().facts(), leaf.aggregate().groups()));
    groupsOfParts.putAll(groups);
    TableOptions options = definition.options();
    boolean expires = inputs().anyMatch(input -> input.facts().source().retention().isPresent());
    boolean spansDays = queries.stream().anyMatch(TableDesigner::spansDays);
    boolean hasParts = wide.metrics().stream().anyMatch(metric -> metric.formula().isEmpty());
    this.keepStates =
        options.keepStates() || (options.closedThrough().isPresent() && (spansDays || hasParts));
    this.keepValues = keepStates || ((expires || options.keepDimensions()) && spansDays);
  }

  MaterializationDesign design(TableName name) {
    if (definition.options().closedThrough().isPresent()
        && (wide.whole().isPresent() || wide.times().isEmpty())) {
      throw new UserError(
          ErrorCode.INVALID_DEFINITION,
          "%s: '%s' is rebuilt whole, since it has a limit, a window function or no metric time, so it cannot close days. Remove closed_through, or close a table of the plain metrics by time."
              .formatted(definition.position(), definition.name()));
    }
    Set<String> metrics =
        wide.metrics().stream().map(ResolvedQuery.MetricColumn::name).collect(Collectors.toSet());
    for (TableOptions.Check check : definition.options().checks()) {
      check.previous().stream()
          .filter(column -> !metrics.contains(column))
          .findFirst()
          .ifPresent(
              column -> {
                throw new UserError(
                    ErrorCode.INVALID_DEFINITION,
                    "%s: Check '%s' has previous(%s), but '%s' has no such metric.%s"
                        .formatted(
                            check.position(),
                            check.name(),
                            column,
                            definition.name(),
                            Spelling.hint(column, metrics)));
              });
    }
    List<TableName> names = TableNames.all(name, definition);
    List<TableDesign> tables =
        IntStream.range(0, names.size())
            .mapToObj(i -> table(names.get(i), queries.get(i)))
            .toList();
    List<State> states =
        Stream.concat(
                tables.stream().flatMap(TableDesign::states),
                tables.stream().flatMap(table -> table.parts().storedStates()))
            .distinct()
            .toList();
    return new MaterializationDesign(
        definition,
        tables,
        states,
        Hashes.of(zone.getId(), Hashes.ofUnordered(wide.attributes().stream())),
        zone,
        trackedInputs());
  }

  /**
   * Change detection looks at changed rows alone, which says nothing about a function over other
   * rows.
   */
  private List<TrackedInput> trackedInputs() {
    List<TrackedInput> trackedInputs = TrackedInput.of(inputs().toList());
    for (TrackedInput tracked :
        trackedInputs.stream().filter(tracked -> tracked.join().isEmpty()).toList()) {
      Optional<String> windowed =
          Stream.concat(
                  Stream.of(tracked.facts().time()),
                  tracked.terms().stream().map(SourceExpression::expr))
              .filter(SqlTokens::hasWindowFunction)
              .findFirst();
      if (windowed.isPresent()) {
        throw new UserError(
            ErrorCode.INVALID_DEFINITION,
            "%s: Source '%s' has a window function in the expr '%s', which '%s' cannot store. Move it into a sql_query of the source."
                .formatted(
                    tracked.source().position(),
                    tracked.source().name(),
                    windowed.get().strip(),
                    definition.name()));
      }
    }
    return trackedInputs;
  }

  private TableDesign table(TableName name, ResolvedQuery query) {
    Optional<ResolvedQuery.TimeColumn> time =
        query.whole().isEmpty() ? query.times().stream().findFirst() : Optional.empty();
    boolean independent =
        query.whole().isEmpty()
            && query.metrics().stream().allMatch(ResolvedQuery.MetricColumn::standalone);
    boolean fromStates = independent && fitsStates(query);
    List<TableDesign.Column> columns =
        query.metrics().stream().map(metric -> column(metric, fromStates)).toList();
    // Where one metric's rows depend on the others, any change of metrics is a change of the table.
    String together =
        independent
            ? ""
            : Hashes.ofUnordered(columns.stream().map(TableDesign.Column::hash).distinct());
    String shape =
        Hashes.of(
            zone.getId(),
            Hashes.ofUnordered(
                query.dimensions().stream().map(column -> column + unusualWeek(query, column))),
            query.whole().orElse(""),
            together);
    return new TableDesign(
        name, query, time, shape, layout(query), columns, parts(name, query, columns));
  }

  /** A column of weeks has one name, whichever day they begin on. */
  private static String unusualWeek(ResolvedQuery query, String column) {
    return query.times().stream()
        .filter(time -> time.name().equals(column) && time.grain() != time.grain().standard())
        .map(time -> " " + time.grain().id())
        .findFirst()
        .orElse("");
  }

  /**
   * Takes the columns without a formula apart. The wide table comes first, and its parts say how
   * states are grouped.
   */
  private TableParts parts(TableName name, ResolvedQuery query, List<TableDesign.Column> columns) {
    Set<String> plain =
        columns.stream()
            .filter(column -> column.formula().isEmpty())
            .map(TableDesign.Column::name)
            .collect(Collectors.toSet());
    if (plain.isEmpty()
        || query.whole().isPresent()
        || wide.whole().isPresent()
        || wide.times().isEmpty()) {
      return TableParts.NONE;
    }
    Decomposition decomposition = query.decompose(plain);
    if (query.dimensions().equals(wide.dimensions())) {
      decomposition.parts().stream()
          .flatMap(part -> leaves(part.query()))
          .map(Formula.Leaf::aggregate)
          .filter(aggregate -> aggregate.groups().keySet().containsAll(wide.attributes()))
          .forEach(
              aggregate ->
                  groupsOfParts.putIfAbsent(
                      aggregate.facts(),
                      wide.attributes().stream()
                          .collect(
                              Collectors.toMap(
                                  column -> column,
                                  column -> requireNonNull(aggregate.groups().get(column))))));
    }
    return new TableParts(
        Optional.of(decomposition),
        decomposition.parts().stream().map(part -> part(name, part)).toList());
  }

  private TableParts.Part part(TableName name, QueryPart part) {
    ResolvedQuery query = part.query();

    boolean stored = leaves(query).allMatch(this::mayStore);
    List<TableDesign.Column> columns =
        query.metrics().stream()
            .map(
                metric ->
                    column(
                        metric,
                        metric.formula(),
                        leaf ->
                            stored
                                ? LeafStates.of(
                                    leaf,
                                    requireNonNull(groupsOfParts.get(leaf.aggregate().facts())),
                                    keepValues)
                                : LeafStates.of(
                                    leaf, leaf.aggregate().groups(), /* keepValues= */ false)))
            .toList();
    return new TableParts.Part(
        part,
        new TableDesign(
            name,
            query,
            query.times().stream().findFirst(),
            "",
            TableLayout.PLAIN,
            columns,
            TableParts.NONE),
        stored);
  }

  /**
   * A part reads no expired day and takes today's dimension values, as the plain path does. So it
   * can use no kept dimension values, and gives no cause to store every value of a measure.
   */
  private boolean mayStore(Formula.Leaf leaf) {
    TableOptions options = definition.options();
    boolean needsEveryValue = !LeafStates.of(leaf, Map.of(), /* keepValues= */ false).stored();
    return !options.keepDimensions()
        && (!needsEveryValue || keepValues == keepStates)
        && groupsLike(groupsOfParts, leaf);
  }

  /** A wide table without time also counts rows without a time, for which there are no states. */
  private boolean fitsStates(ResolvedQuery query) {
    List<ResolvedQuery.TimeColumn> times = query.times();
    boolean byDays =
        times.isEmpty()
            || times.get(0).grain() == Grain.DAY
            || (times.size() == 1 && Grain.DAY.finerThan(times.get(0).grain()));
    return byDays && !wide.times().isEmpty() && wide.attributes().containsAll(query.attributes());
  }

  private TableDesign.Column column(ResolvedQuery.MetricColumn metric, boolean fromStates) {
    return column(
        metric,
        metric
            .formula()
            .filter(
                known -> fromStates && known.leaves().allMatch(leaf -> groupsLike(groups, leaf))),
        leaf ->
            LeafStates.of(leaf, requireNonNull(groups.get(leaf.aggregate().facts())), keepValues));
  }

  private TableDesign.Column column(
      ResolvedQuery.MetricColumn metric,
      Optional<Formula> formula,
      Function<Formula.Leaf, LeafStates> states) {
    return new TableDesign.Column(
        metric.name(),
        Hashes.of(metric.hash(), zone.getId()),
        metric.inputs(),
        formula,
        formula.stream().flatMap(Formula::leaves).distinct().map(states).toList());
  }

  private static boolean groupsLike(Map<Facts, Map<String, Field>> ofWide, Formula.Leaf leaf) {
    Map<String, Field> all = ofWide.get(leaf.aggregate().facts());
    return all != null && all.entrySet().containsAll(leaf.aggregate().groups().entrySet());
  }

  /** A rollup takes over what it has the columns for. */
  private TableLayout layout(ResolvedQuery query) {
    Set<String> columns = new HashSet<>(query.dimensions());
    query.metrics().forEach(metric -> columns.add(metric.name()));
    TableOptions options = definition.options();
    return new TableLayout(
        options.partitionBy().filter(columns::contains).stream().toList(),
        options.clusterBy().stream().filter(columns::contains).toList());
  }

  private Stream<SourceUse> inputs() {
    return queries.stream()
        .flatMap(query -> query.metrics().stream())
        .flatMap(metric -> metric.inputs().stream());
  }

  private static boolean spansDays(ResolvedQuery query) {
    return query.times().isEmpty()
        || Grain.DAY.finerThan(query.times().get(0).grain())
        || leaves(query).anyMatch(leaf -> leaf.window().isPresent());
  }

  private static Stream<Formula.Leaf> leaves(ResolvedQuery query) {
    return query.metrics().stream()
        .flatMap(metric -> metric.formula().stream())
        .flatMap(Formula::leaves);
  }
}
