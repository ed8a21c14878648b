package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.EmptyRows;
import dev.cairn.compute.SourceTypes;
import dev.cairn.model.TableName;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Session;
import dev.cairn.resolve.AdHocQuery;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.resolve.SourceUse;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * An answer from the rows of a table that matches the query.
 *
 * @param stored the periods that come from the table
 * @param rest the periods that come from the sources
 */
record RollupScan(RollupMatch match, FreshCoverage coverage, DaySet stored, DaySet rest)
    implements TableSelector.Candidate {
  /** Returns the answer, or throws {@link TableRejected} with why the table is of no use now. */
  static RollupScan of(AdHocQuery question, RollupMatch match, FreshCoverage coverage) {
    TableDesign table = match.table();
    ResolvedQuery query = question.resolved().orElseThrow();
    DaySet asked = question.days().orElseThrow();
    List<SourceUse> inputs =
        query.metrics().stream().flatMap(metric -> metric.inputs().stream()).toList();
    DaySet cut = coverage.cutAt(table, asked);
    DaySet usable =
        match.read().stream()
            .map(column -> coverage.usable(table, column, cut))
            .reduce(DaySet.ALL, DaySet::intersect);
    DaySet held = coverage.held(table);
    if (usable.isEmpty() || !asked.overlaps(usable)) {
      throw new TableRejected(
          held.isEmpty()
              ? "it is not built"
              : "none of the days that are asked for is fresh in it");
    }
    // Only a table that totals all days has the rows without a time.
    if (question.untimed() != held.equals(DaySet.ALL)
        && inputs.stream().anyMatch(input -> coverage.hasUntimedRows(input.facts()))) {
      throw new TableRejected(
          "the source may have rows without a time, which only a query with a range leaves out");
    }
    if (table.time().isPresent()) {
      DaySet withRows =
          DaySet.union(
              inputs.stream()
                  .map(input -> input.reach().affects(coverage.daysWithRows(input.facts()))));
      // A stored row is of a whole period, so one that the range cuts is left to the sources.
      DaySet stored = table.narrow(asked.plus(cut).intersect(usable)).minus(cut);
      if (stored.isEmpty()) {
        throw new TableRejected("the range has none of its fresh periods whole");
      }
      // A spine has rows of its own, on any day.
      DaySet rest =
          asked
              .minus(stored)
              .intersect(table.hasRowsWithoutFacts() ? DaySet.ALL : table.widen(withRows));
      return new RollupScan(match, coverage, stored, rest);
    }
    DaySet differing = asked.minus(held).plus(held.minus(asked));
    boolean sameRows =
        inputs.stream()
            .allMatch(
                input ->
                    input.reach().reads(differing).equals(differing)
                        && !differing.overlaps(coverage.daysThatCount(input.facts())));
    if (!held.minus(usable).isEmpty() || !sameRows) {
      throw new TableRejected(sameRows ? "its total is stale" : "it totals other days: " + held);
    }
    return new RollupScan(match, coverage, held, DaySet.NONE);
  }

  @Override
  public TableName table() {
    return match.table().name();
  }

  @Override
  public boolean isFinished() {
    return true;
  }

  @Override
  public long bytes() {
    return coverage.bytes(table());
  }

  /** Returns whether the table's own columns tell which of its rows the query has. */
  boolean knowsGroups() {
    return knownPresence().isPresent();
  }

  /** Unless it {@link #knowsGroups}, this leaves out the groups in which the query has no value. */
  GroupExistsPredicate presence() {
    return knownPresence().orElseGet(() -> GroupExistsPredicate.anyOf(match.metrics()));
  }

  private Optional<GroupExistsPredicate> knownPresence() {
    return match
        .groupExists()
        .or(() -> hasNoOtherRows() ? Optional.of(GroupExistsPredicate.ALWAYS) : Optional.empty());
  }

  /** Until the next run, the table also has the rows of a metric that was removed. */
  private boolean hasNoOtherRows() {
    TableDesign table = match.table();
    Collection<Ledger.Column> defined = table.emptyLedger().columns().values();
    return table.hasOnlyGroupsOf(match.metrics())
        && coverage
            .table(table.name())
            .flatMap(StoredTable::ledger)
            .filter(ledger -> hashes(defined).containsAll(hashes(ledger.columns().values())))
            .isPresent();
  }

  private static List<String> hashes(Collection<Ledger.Column> columns) {
    return columns.stream().map(Ledger.Column::hash).toList();
  }

  /** Returns the rows of the stored periods that {@link #rows} leaves out. */
  EmptyRows emptyRows(Session session, ResolvedQuery query, SourceRelations sources) {
    Dataset<Row> keys =
        storedRows(query, "NOT " + presence().sql(this::column), sources)
            .selectExpr(dimensions(query).toArray(String[]::new));
    return new EmptyRows(session, query, keys, stored);
  }

  /** Returns the rows of the stored periods, with the query's columns. */
  Dataset<Row> rows(ResolvedQuery query, SourceRelations sources) {
    List<String> columns = new ArrayList<>(dimensions(query));
    for (int i = 0; i < query.metrics().size(); i++) {
      ResolvedQuery.MetricColumn metric = query.metrics().get(i);
      String value = column(match.metrics().get(i));
      if (query.dimensions().isEmpty()) {
        // A total has its one row even where the table has none.
        boolean counts =
            metric.formula().orElse(null) instanceof Formula.Leaf leaf
                && leaf.aggregate().aggregation().zeroWhenEmpty();
        value = (counts ? "coalesce(max(%s), 0L)" : "max(%s)").formatted(value);
      }
      columns.add(value + " AS " + quote(metric.name()));
    }
    return storedRows(query, presence().sql(this::column), sources)
        .selectExpr(columns.toArray(String[]::new));
  }

  private Dataset<Row> storedRows(ResolvedQuery query, String condition, SourceRelations sources) {
    List<String> conditions = new ArrayList<>(match.filters());
    conditions.add(condition);
    match
        .table()
        .time()
        .ifPresent(
            time ->
                conditions.add(TimeSql.within("CAST(" + quote(time.name()) + " AS DATE)", stored)));
    Dataset<Row> rows = coverage.table(table()).orElseThrow().files();
    if (!match.filters().isEmpty()) {
      Formula first = query.metrics().get(0).formula().orElseThrow();
      rows =
          SourceTypes.restore(rows, first.leaves().findFirst().orElseThrow().aggregate(), sources);
    }
    return rows.where(String.join(" AND ", conditions));
  }

  private List<String> dimensions(ResolvedQuery query) {
    return query.dimensions().stream()
        .map(own -> quote(match.dimensions().getOrDefault(own, own)) + " AS " + quote(own))
        .toList();
  }

  private String column(TableDesign.Column column) {
    return quote(coverage.column(match.table(), column));
  }
}
