package dev.cairn.compute;

import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.catalog.ComputedRows;
import dev.cairn.compute.kernel.BatchCache;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.compute.kernel.GroupingLevel;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.plan.StateReuse;
import dev.cairn.platform.Fallback;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.text.NumberFormats;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.view.SignedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Carries out one {@link Maintenance}: merges the changed rows of some facts into their stored
 * states.
 */
final class StateMaintainer {
  private static final String LEVEL = GroupingLevel.LEVEL;
  private static final String DAY = GroupingLevel.DAY;

  private final Sources sources;
  private final BatchCache batchCache;
  private final ColumnAliases columnAliases;
  private final StoredStates stored;
  private final Maintenance maintenance;
  private final List<State> states;
  private final List<String> keys = new ArrayList<>(List.of(DAY));

  StateMaintainer(
      BatchComputation.Resources tools,
      MaterializationDesign design,
      ColumnAliases columnAliases,
      StoredStates stored,
      Maintenance maintenance) {
    this.sources = tools.sources();
    this.batchCache = tools.batchCache();
    this.columnAliases = columnAliases;
    this.stored = stored;
    this.maintenance = maintenance;
    this.states = design.statesOf(maintenance.facts());
    columnAliases.attributes().forEach(name -> keys.add(columnAliases.attribute(name)));
  }

  /**
   * Returns the states of as many of some days as it can. Reading the others again always works.
   */
  MaintainedStates run(DaySet replaced) {
    StateReuse days = maintenance.days().within(replaced);
    if (days.changed().isEmpty()) {
      return unchanged(days.unchanged(), List.of());
    }
    return Fallback.attemptOptional(() -> maintained(days))
        .orElseGet(
            () ->
                unchanged(
                    days.unchanged(),
                    note(days.changed(), "its changed rows could not be applied")));
  }

  private MaintainedStates unchanged(DaySet days, List<String> notes) {
    if (!days.overlaps(stored.days())) {
      return new MaintainedStates(days, Optional.empty(), notes);
    }
    return finished(batchCache.keep(certain(stored.of(states, days))), days, notes);
  }

  private Optional<MaintainedStates> maintained(StateReuse days) {
    Dataset<Row> old = stored.of(states, days.changed());
    Dataset<Row> changes = netChanges(days.changed());
    if (!fits(old, changes)) {
      return Optional.empty();
    }
    List<Dataset<Row>> parts = new ArrayList<>(List.of(folded(old, changes)));
    states.stream()
        .filter(state -> state.kind() == StateKind.VALUES)
        .forEach(state -> parts.add(counted(state, old, changes)));
    if (days.unchanged().overlaps(stored.days())) {
      parts.add(certain(stored.of(states, days.unchanged())));
    }
    BatchCache.Kept kept =
        batchCache.keep(GroupBy.stack(parts).where(LEVEL + " = 1 OR " + Sql.anyNotNull(names())));
    DaySet doubted =
        kept.counts().containsKey(1)
            ? DaySet.of(
                kept.rows().where(LEVEL + " = 1").select(DAY).distinct().collectAsList().stream()
                    .map(row -> row.getLocalDate(0))
                    .toList())
            : DaySet.NONE;
    return Optional.of(
        finished(
            kept,
            days.days().minus(doubted),
            note(
                doubted,
                "a row that went was a minimum or a maximum, was part of a sum of floats, or left a sum at 0")));
  }

  private MaintainedStates finished(BatchCache.Kept kept, DaySet days, List<String> notes) {
    Dataset<Row> rows =
        kept.counts().containsKey(1) ? kept.rows().where(TimeSql.within(DAY, days)) : kept.rows();
    return new MaintainedStates(
        days,
        Optional.of(new CountedRows(rows.drop(LEVEL), kept.counts().getOrDefault(0, 0L))),
        notes);
  }

  /** Rows of the level 0 are right, and one of the level 1 puts its day in doubt. */
  private static Dataset<Row> certain(Dataset<Row> rows) {
    return rows.selectExpr("0 AS " + LEVEL, "*");
  }

  private List<String> note(DaySet days, String why) {
    return days.isEmpty()
        ? List.of()
        : List.of(
            "Source '%s' was read again for %s, since %s."
                .formatted(
                    maintenance.facts().source().name(),
                    NumberFormats.count(days.size(), "day"),
                    why));
  }

  /**
   * Returns each state of each row that came or went. A row that did both, as a rewritten file has
   * many, is left out.
   */
  private Dataset<Row> netChanges(DaySet days) {
    Dataset<Row> signed =
        maintenance
            .rows()
            .orElseThrow()
            .signed(
                days,
                rows -> {
                  List<String> columns = new ArrayList<>(List.of(rows.day() + " AS " + DAY));
                  columnAliases
                      .groups(states.get(0).aggregate())
                      .forEach((name, field) -> columns.add(rows.column(field) + " AS " + name));
                  states.forEach(
                      state ->
                          columns.add(
                              ofOneRow(
                                      state,
                                      SharedScans.valueOf(state.aggregate(), rows, rows::column))
                                  + " AS "
                                  + columnAliases.state(state)));
                  return columns;
                });
    Dataset<Row> net = SignedRows.net(signed);
    return states.stream().anyMatch(state -> state.kind() == StateKind.VALUES)
        ? ComputedRows.of(sources.warehouse(), net).rows()
        : net;
  }

  private String ofOneRow(State state, String value) {
    if (state.kind() != StateKind.SUM && state.kind() != StateKind.TOTAL) {
      return state.kind().of(value);
    }
    Aggregate aggregate = state.aggregate();
    DataType sum =
        sources.typeOf(aggregate.facts().source(), state.kind().add(aggregate.inputSql()));
    return "CAST(%s AS %s)"
        .formatted(
            value,
            (state.kind() == StateKind.TOTAL && !(sum instanceof DecimalType)
                    ? DataTypes.DoubleType
                    : sum)
                .sql());
  }

  /**
   * A table keeps a wider type after its source's has changed, and the rows that went may then no
   * longer match it.
   */
  private boolean fits(Dataset<Row> old, Dataset<Row> changes) {
    Set<String> arrays =
        states.stream()
            .filter(state -> state.kind() == StateKind.VALUES)
            .map(columnAliases::state)
            .collect(Collectors.toSet());
    return Arrays.stream(old.schema().fields())
        .allMatch(
            field -> {
              String type = changes.schema().apply(field.name()).dataType().catalogString();
              return field
                  .dataType()
                  .catalogString()
                  .equals(
                      arrays.contains(field.name())
                          ? "array<struct<value:%s,n:bigint>>".formatted(type)
                          : type);
            });
  }

  /** Returns the counts, the sums and the extremes. */
  private Dataset<Row> folded(Dataset<Row> old, Dataset<Row> changes) {
    List<SignedState> signed =
        states.stream()
            .filter(state -> state.kind() != StateKind.VALUES)
            .map(state -> signed(state, old))
            .toList();
    List<String> columns =
        Stream.concat(keys.stream(), signed.stream().map(SignedState::column)).toList();
    Dataset<Row> both = select(old, columns, "0 AS sign").union(select(changes, columns, "sign"));
    List<String> aggregates =
        new ArrayList<>(
            List.of(
                signed.stream()
                    .map(SignedState::inDoubt)
                    .collect(joining(" OR ", "IF(", ", 1, 0) AS " + LEVEL))));
    signed.forEach(state -> aggregates.add(state.merged() + " AS " + state.column()));
    return select(
        GroupBy.aggregate(both, keys, aggregates), List.of(LEVEL), columns.toArray(String[]::new));
  }

  private SignedState signed(State state, Dataset<Row> old) {
    Optional<State> values = Optional.of(state.countOfValues()).filter(states::contains);
    String column = columnAliases.state(state);
    return new SignedState(
        state.kind(),
        old.schema().apply(column).dataType(),
        column,
        state.kind() == StateKind.COUNT
            ? column
            : columnAliases.state(values.orElseGet(state::countOfRows)),
        values.isPresent() || state.aggregate().neverNull());
  }

  /**
   * Returns one state of values, in which each occurs as much more or less often as it came or
   * went.
   */
  private Dataset<Row> counted(State state, Dataset<Row> old, Dataset<Row> changes) {
    String column = columnAliases.state(state);
    Dataset<Row> pairs =
        select(old, keys, "inline(" + column + ")")
            .union(
                select(
                    changes.where(column + " IS NOT NULL"),
                    keys,
                    column + " AS value",
                    "bigint(sign) AS n"));
    Dataset<Row> left =
        GroupBy.aggregate(
                pairs,
                Stream.concat(keys.stream(), Stream.of("value")).toList(),
                List.of("sum(n) AS n"))
            .where("n != 0");
    return GroupBy.aggregate(
        left,
        keys,
        List.of("IF(min(n) < 0, 1, 0) AS " + LEVEL, "collect_list(struct(value, n)) AS " + column));
  }

  private List<String> names() {
    return states.stream().map(columnAliases::state).toList();
  }

  private static Dataset<Row> select(Dataset<Row> rows, List<String> columns, String... more) {
    return rows.selectExpr(Stream.concat(columns.stream(), Stream.of(more)).toArray(String[]::new));
  }
}
