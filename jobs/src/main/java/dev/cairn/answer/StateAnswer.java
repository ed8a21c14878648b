package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.CumulativeWindows;
import dev.cairn.compute.SourceTypes;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.freshness.SourcesWithPendingWork;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.platform.Session;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;

/** An answer from states, merged to the query's groups along with the source rows of other days. */
final class StateAnswer {
  private static final String DAY = GroupingLevel.DAY;

  /**
   * One part of the query, with the days that come from states and those that come from the source.
   *
   * @param untimed whether the source's rows without a time are read too
   */
  record StateScan(
      StateMatch part, FreshCoverage coverage, DaySet stored, DaySet rest, boolean untimed)
      implements TableSelector.Candidate {
    static StateScan of(
        AdHocQuery question, DaySet asked, StateMatch part, FreshCoverage coverage) {
      Formula.Leaf leaf = part.first();
      Facts facts = leaf.aggregate().facts();
      DaySet read = leaf.window().map(window -> window.reach().reads(asked)).orElse(asked);
      DaySet usable = part.usable(coverage);
      if (!read.overlaps(usable)) {
        throw new TableRejected("none of the days that are asked for is fresh in it");
      }
      return new StateScan(
          part,
          coverage,
          read.intersect(usable),
          read.minus(usable).intersect(coverage.daysWithRows(facts)),
          question.untimed() && leaf.window().isEmpty() && coverage.hasUntimedRows(facts));
    }

    @Override
    public TableName table() {
      return part.table();
    }

    @Override
    public boolean isFinished() {
      return false;
    }

    @Override
    public long bytes() {
      return coverage.bytes(table());
    }

    boolean readsSource() {
      return untimed || !rest.isEmpty();
    }
  }

  private final Session session;
  private final SourcesWithPendingWork sources;
  private final ResolvedQuery query;
  private final DaySet asked;
  private final List<StateScan> stateScans;
  private final List<Formula.Leaf> leaves = new ArrayList<>();
  private final List<String> groups;

  StateAnswer(
      Session session,
      SourcesWithPendingWork sources,
      ResolvedQuery query,
      DaySet asked,
      List<StateScan> stateScans) {
    this.session = session;
    this.sources = sources;
    this.query = query;
    this.asked = asked;
    this.stateScans = stateScans;
    this.groups = IntStream.range(0, query.dimensions().size()).mapToObj(i -> "k" + i).toList();
    stateScans.forEach(stateScan -> leaves.addAll(stateScan.part().statesByLeaf().keySet()));
  }

  /** Returns the query's rows. For {@link StateMatch.Use#GROUPS} they have the dimensions alone. */
  Dataset<Row> rows(StateMatch.Use use) {
    List<String> columns = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      columns.add(groups.get(i) + " AS " + quote(query.dimensions().get(i)));
    }
    List<String> present = new ArrayList<>();
    for (ResolvedQuery.MetricColumn metric : query.metrics()) {
      present.add("nullif(" + present(metric.formula().orElseThrow()) + ", FALSE)");
      if (use == StateMatch.Use.VALUES) {
        columns.add(
            value(metric.formula().orElseThrow(), leaf -> "leaf" + leaves.indexOf(leaf))
                + " AS "
                + quote(metric.name()));
      }
    }
    return GroupBy.align(
            stateScans.stream().map(stateScan -> aggregate(stateScan, use)).toList(), groups)
        .where(Sql.anyNotNull(present.stream().distinct().toList()))
        .selectExpr(columns.toArray(String[]::new));
  }

  /** Returns the query's groups with their states, which merge into coarser groups. */
  Cube cube(List<String> read) {
    List<String> counts = new ArrayList<>();
    Map<String, StateKind> states = new LinkedHashMap<>();
    Map<Formula, String> finished = new HashMap<>();
    List<Dataset<Row>> parts = new ArrayList<>();
    for (StateScan stateScan : stateScans) {
      List<Formula.Leaf> own = List.copyOf(stateScan.part().statesByLeaf().keySet());
      StateMerger merge = merger(stateScan, own);
      String part = "part" + counts.size();
      counts.add(part);
      List<String> columns = new ArrayList<>(groups);
      columns.add(StateMerger.ROWS + " AS " + part);
      for (int i = 0; i < own.size(); i++) {
        List<String> names = new ArrayList<>();
        for (String state : merge.states(i)) {
          columns.add(state + " AS " + part + state);
          states.put(part + state, own.get(i).aggregate().aggregation().states().get(names.size()));
          names.add(part + state);
        }
        finished.put(own.get(i), need(own.get(i), stateScan).finish().apply(names));
      }
      parts.add(
          merge
              .unfinished(inGroups(stateScan, own, merge), groups)
              .selectExpr(columns.toArray(String[]::new)));
    }
    List<Formula> formulas =
        query.metrics().stream().map(metric -> metric.formula().orElseThrow()).toList();
    return new Cube(
        GroupBy.align(parts, groups)
            .selectExpr(
                Stream.of(groups, counts, states.keySet())
                    .flatMap(Collection::stream)
                    .toArray(String[]::new)),
        groups.size(),
        counts.size(),
        List.copyOf(states.values()),
        formulas.stream()
            .map(formula -> value(formula, leaf -> requireNonNull(finished.get(leaf))))
            .toList(),
        Sql.anyNotNull(
            formulas.stream()
                .map(formula -> "nullif(" + present(formula) + ", FALSE)")
                .distinct()
                .toList()),
        read);
  }

  private String value(Formula formula, Function<Formula, String> ofLeaf) {
    return formula instanceof Formula.Derived derived
        ? "CASE WHEN %s THEN %s END"
            .formatted(present(derived), derived.expr().render(input -> value(input, ofLeaf)))
        : ofLeaf.apply(formula);
  }

  private String present(Formula formula) {
    if (formula instanceof Formula.Derived derived) {
      return derived.inputs().stream()
          .map(this::present)
          .distinct()
          .collect(joining(derived.needsAll() ? " AND " : " OR ", "(", ")"));
    }
    int part =
        IntStream.range(0, stateScans.size())
            .filter(i -> stateScans.get(i).part().statesByLeaf().containsKey(formula))
            .findFirst()
            .orElseThrow();
    return "(part" + part + " IS NOT NULL)";
  }

  private Dataset<Row> aggregate(StateScan stateScan, StateMatch.Use use) {
    List<Formula.Leaf> own =
        use == StateMatch.Use.VALUES
            ? List.copyOf(stateScan.part().statesByLeaf().keySet())
            : List.of();
    StateMerger merge = merger(stateScan, own);
    List<String> columns = new ArrayList<>(groups);
    columns.add("TRUE AS part" + stateScans.indexOf(stateScan));
    for (int i = 0; i < own.size(); i++) {
      columns.add(StateMerger.column(i) + " AS leaf" + leaves.indexOf(own.get(i)));
    }
    return merge
        .finish(inGroups(stateScan, own, merge), groups)
        .selectExpr(columns.toArray(String[]::new));
  }

  private StateMerger merger(StateScan stateScan, List<Formula.Leaf> own) {
    List<String> keys = new ArrayList<>(List.of(DAY));
    query.attributes().forEach(name -> keys.add(group(name)));
    return new StateMerger(keys, own.stream().map(leaf -> need(leaf, stateScan)).toList());
  }

  /**
   * Returns the states and the source rows of one part, with a column for each of the query's
   * groups.
   */
  private Dataset<Row> inGroups(StateScan stateScan, List<Formula.Leaf> own, StateMerger merge) {
    StateMatch part = stateScan.part();
    Dataset<Row> rows = fromStates(stateScan, merge);
    if (stateScan.readsSource()) {
      rows = rows.unionByName(merge.ofRows(fromSource(stateScan, own)), true);
    }
    Optional<Formula.Window> window = part.first().window();
    if (window.isPresent()) {
      DaySet points = asked.minus(DaySet.UNTIMED);
      rows =
          CumulativeWindows.onSpine(
              CumulativeWindows.spread(merge.condensed(rows), window.get(), points),
              window.get(),
              session,
              sources);
      rows = rows.where(TimeSql.within(DAY, points));
    }
    for (ResolvedQuery.TimeColumn time : query.times()) {
      rows = rows.withColumn(group(time.name()), functions.expr(TimeSql.period(DAY, time.grain())));
    }
    return rows;
  }

  private Dataset<Row> fromStates(StateScan stateScan, StateMerger merge) {
    StateMatch part = stateScan.part();
    FreshCoverage coverage = stateScan.coverage();
    List<String> states =
        part.statesByLeaf().values().stream()
            .flatMap(leafStates -> leafStates.storedStates().stream())
            .map(coverage::column)
            .distinct()
            .toList();
    List<String> columns = new ArrayList<>(states);
    columns.add(quote(MaterializationDesign.STATE_DAY) + " AS " + DAY);
    part.first()
        .aggregate()
        .groups()
        .forEach(
            (name, field) ->
                columns.add(part.columns().of(field).orElseThrow() + " AS " + group(name)));
    List<String> conditions =
        new ArrayList<>(
            List.of(
                TimeSql.within(quote(MaterializationDesign.STATE_DAY), stateScan.stored()),
                Sql.anyNotNull(states)));
    conditions.addAll(part.filters());
    Dataset<Row> files = coverage.table(part.table()).orElseThrow().files();
    State count = part.statesByLeaf().values().iterator().next().rows();
    Dataset<Row> rows =
        (part.filters().isEmpty() ? files : SourceTypes.restore(files, count.aggregate(), sources))
            .where(String.join(" AND ", conditions))
            .selectExpr(columns.toArray(String[]::new));
    return merge.ofStates(rows, coverage.column(count));
  }

  private Dataset<Row> fromSource(StateScan stateScan, List<Formula.Leaf> own) {
    Aggregate first = stateScan.part().first().aggregate();
    RowsSql rows = new RowsSql(first.facts(), sources);
    List<String> columns = new ArrayList<>(List.of(rows.day() + " AS " + DAY));
    first.groups().forEach((name, field) -> columns.add(rows.column(field) + " AS " + group(name)));
    List<String> filters =
        first.filters().stream().map(filter -> filter.render(rows::column)).toList();
    for (int i = 0; i < own.size(); i++) {
      Aggregate aggregate = own.get(i).aggregate();
      columns.add(
          rows.guarded(aggregate.expr(), aggregate.aggregation(), filters)
              + " AS "
              + StateMerger.column(i));
    }
    List<String> conditions = new ArrayList<>(List.of("TRUE"));
    conditions.addAll(filters);
    if (stateScan.untimed()) {
      conditions.add(
          "(%s OR %s IS NULL)".formatted(TimeSql.within(rows.day(), stateScan.rest()), rows.day()));
    }
    String from = stateScan.untimed() ? rows.fromAll() : rows.from(stateScan.rest());
    return session.sql(
        "SELECT %s FROM %s WHERE %s"
            .formatted(String.join(", ", columns), from, String.join(" AND ", conditions)));
  }

  private StateMerger.Need need(Formula.Leaf leaf, StateScan stateScan) {
    Aggregate aggregate = leaf.aggregate();

    Source source = aggregate.facts().source();
    DataType type = sources.sourcesOf(source).typeOf(source, aggregate.sql());
    List<String> stored =
        requireNonNull(stateScan.part().statesByLeaf().get(leaf)).parts().stream()
            .map(stateScan.coverage()::column)
            .toList();
    return StateMerger.Need.of(session, aggregate.aggregation(), stored, type);
  }

  private String group(String dimension) {
    return groups.get(query.dimensions().indexOf(dimension));
  }
}
