package dev.cairn.view;

import static java.util.stream.Collectors.joining;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.TableName;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.text.Sql;
import dev.cairn.text.SqlTokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Decides how a change in each table of a view's plan reaches the view: on the same days, on the
 * days of the rows that it is joined to, or on all days.
 */
final class InputRoles {
  private static final String DAY = "__cairn_day";
  private static final String KEY = "__cairn_key";

  private final ViewQuery query;
  private final InputDayOffsets timing;
  private final Set<ExprId> used = new HashSet<>();
  private final IdentityHashMap<LogicalPlan, ViewDependencies.Read> joined =
      new IdentityHashMap<>();

  private InputRoles(ViewQuery query, InputDayOffsets timing) {
    this.query = query;
    this.timing = timing;
  }

  /** A table that cannot be inspected is left out, unless it tells which days there are. */
  static List<ViewDependencies.Read> of(ViewQuery query, InputDayOffsets timing) {
    InputRoles reads = new InputRoles(query, timing);
    List<LogicalPlan> nodes =
        Plans.all(timing.plan(), query::isTable).filter(node -> !query.isTable(node)).toList();
    nodes.stream()
        .flatMap(node -> Plans.expressions(node).stream())
        .flatMap(expression -> Exprs.attributes(expression).stream())
        .forEach(column -> reads.used.add(column.exprId()));
    nodes.stream().filter(node -> node.nodeName().equals("Join")).forEach(reads::findJoined);
    return timing.tables().stream()
        .filter(table -> timing.of(table).isPresent() || query.inspectable(query.tableOf(table)))
        .map(table -> reads.aged(table, reads.read(table)))
        .distinct()
        .toList();
  }

  /** Without a plan, any row and column of each table may reach any day. */
  static List<ViewDependencies.Read> whole(ViewQuery query) {
    return query.tables().stream()
        .filter(query::inspectable)
        .map(table -> ViewDependencies.Read.whole(table.sql(), query.columnsOf(table)))
        .toList();
  }

  /** Adds to the reads of whole tables the day by which their rows expire, where they have one. */
  static List<ViewDependencies.Read> withAges(
      ViewQuery query, List<ViewDependencies.Read> reads, Optional<DayColumn> key) {
    return reads.stream()
        .map(
            read ->
                read.role() == ViewDependencies.Role.WHOLE && query.expires(read.name())
                    ? ownDay(query, read.name(), reads, key)
                        .map(day -> read.aged(new ViewDependencies.Age(day, 0, 0)))
                        .orElse(read)
                    : read)
        .toList();
  }

  /** That is the column of the key's name, or else the earliest of the times that are read. */
  private static Optional<String> ownDay(
      ViewQuery query,
      TableName table,
      List<ViewDependencies.Read> reads,
      Optional<DayColumn> key) {
    Set<String> used =
        reads.stream()
            .filter(read -> read.name().sameAs(table))
            .flatMap(read -> read.columns().stream())
            .collect(Collectors.toSet());
    List<String> days = new ArrayList<>();
    for (String column : query.columnsOf(table)) {
      Optional<DayForm> form = DayForm.of(query.typeOf(table, column));
      Optional<DayColumn> namesake = key.filter(day -> day.name().equalsIgnoreCase(column));
      Optional<String> day =
          form.or(() -> namesake.map(DayColumn::form).filter(DayForm::textual))
              .map(known -> known.day(Sql.quote(column)));
      if (namesake.isPresent() && day.isPresent()) {
        return day;
      }
      if (used.contains(column)) {
        day.ifPresent(days::add);
      }
    }
    return days.isEmpty() ? Optional.empty() : Optional.of(AgeColumns.earliest(days));
  }

  private ViewDependencies.Read aged(LogicalPlan table, ViewDependencies.Read read) {
    if (read.role() != ViewDependencies.Role.TIMED || !query.expires(read.name())) {
      return read;
    }
    Expression day = Plans.resolve(query.session().spark(), table, read.time());
    return AgeColumns.of(day, query.session().zone()).map(read::aged).orElse(read);
  }

  private ViewDependencies.Read read(LogicalPlan table) {
    String name = query.tableOf(table).sql();
    return timing
        .of(table)
        .map(
            timed ->
                new ViewDependencies.Read(
                    name,
                    ViewDependencies.Role.TIMED,
                    "",
                    timed.day(),
                    columns(table),
                    timed.from(),
                    timed.to(),
                    timed.untimed()))
        .or(() -> Optional.ofNullable(joined.get(table)))
        .orElseGet(() -> ViewDependencies.Read.whole(name, columns(table)));
  }

  /** {@code TABLE t} reads columns without naming them. */
  private List<String> columns(LogicalPlan table) {
    boolean all = SqlTokens.names(query.parsed().text()).contains("table");
    return Plans.output(table).stream()
        .filter(column -> all || used.contains(column.exprId()))
        .map(Attribute::name)
        .toList();
  }

  /** Rows that are looked up by a key of timed rows reach only the days that have their key. */
  private void findJoined(LogicalPlan join) {
    for (int side = 0; side < 2; side++) {
      if (!ColumnLineage.drives(join, side)) {
        continue;
      }
      LogicalPlan near = Plans.inputs(join).get(side);
      LogicalPlan far = Plans.inputs(join).get(1 - side);
      for (ColumnLineage.Equality equality : ColumnLineage.equalities(join, side)) {
        if (equality.nullSafe()) {
          continue;
        }
        origin(near, equality.near())
            .ifPresent(
                facts ->
                    new ColumnLineage(query::isTable, far, equality.far())
                        .arrivals()
                        .forEach(
                            (table, key) ->
                                pair(facts, table, key)
                                    .ifPresent(read -> joined.putIfAbsent(table, read))));
      }
    }
  }

  /** Returns the timed table whose column a key is, and the key over that table. */
  private Optional<Map.Entry<LogicalPlan, Expression>> origin(LogicalPlan side, Expression key) {
    List<LogicalPlan> nodes = Plans.all(side, query::isTable).toList();
    Expression value = key;
    for (LogicalPlan node : nodes) {
      value = Exprs.inline(value, Plans.expressions(node));
    }
    Expression column = value;
    // A union's columns have the ids of its first input's, but the values of all.
    boolean plain =
        Exprs.all(column).allMatch(part -> part instanceof Attribute || part instanceof Cast)
            && nodes.stream().noneMatch(node -> node.nodeName().equals("Union"));
    List<LogicalPlan> tables =
        nodes.stream()
            .filter(node -> plain && query.isTable(node) && Exprs.reads(column, node))
            .toList();
    return tables.stream()
        .filter(
            table ->
                tables.size() == 1
                    && timing.of(table).isPresent()
                    && query.inspectable(query.tableOf(table)))
        .map(table -> Map.entry(table, column))
        .findFirst();
  }

  private Optional<ViewDependencies.Read> pair(
      Map.Entry<LogicalPlan, Expression> facts, LogicalPlan table, Expression key) {
    InputDayOffsets.Timed timed = timing.of(facts.getKey()).orElseThrow();
    Optional<String> near = timing.sql(facts.getKey(), facts.getValue());
    Optional<String> far = timing.sql(table, key);
    if (near.isEmpty() || far.isEmpty() || Collections.frequency(timing.tables(), table) > 1) {
      return Optional.empty();
    }
    String name = query.tableOf(table).sql();
    Optional<String> expiry =
        query
            .expiryTime(query.tableOf(table))
            .map(time -> Sql.enclose(time) + " AS " + ViewDependencies.JOINED_TIME);
    String pairs =
        "SELECT f.%1$s, d.* FROM (SELECT %3$s AS %1$s, %4$s AS %2$s FROM %5$s) f JOIN (SELECT %6$s, %7$s AS %2$s FROM %8$s) d ON f.%2$s = d.%2$s"
            .formatted(
                DAY,
                KEY,
                timed.day(),
                near.get(),
                query.tableOf(facts.getKey()).sql(),
                Stream.concat(columns(table).stream().map(Sql::quote), expiry.stream())
                    .collect(joining(", ")),
                far.get(),
                name);
    return Optional.of(
        new ViewDependencies.Read(
            name,
            ViewDependencies.Role.JOINED,
            pairs,
            DAY,
            columns(table),
            timed.from(),
            timed.to(),
            timed.untimed()));
  }
}
