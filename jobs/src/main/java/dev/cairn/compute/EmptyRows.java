package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;

import dev.cairn.plan.ComputeStep;
import dev.cairn.plan.TableDesign;
import dev.cairn.platform.Session;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * The rows of a table in which some of its metrics are all NULL. Such a row is either a group of
 * theirs that has no values, or only a group of the other metrics, and the table does not say
 * which.
 */
public final class EmptyRows {
  private final Session session;
  private final Dataset<Row> keys;
  private final DaySet days;

  /**
   * Runs a Spark job to find their periods.
   *
   * @param query the metrics' query
   * @param keys the rows, with the query's dimensions alone
   * @param held the days that the rows are for
   */
  public EmptyRows(Session session, ResolvedQuery query, Dataset<Row> keys, DaySet held) {
    this.session = session;
    this.keys = keys;
    this.days =
        query.times().stream()
            .findFirst()
            .map(time -> periodsOf(keys, time))
            .orElseGet(() -> keys.isEmpty() ? DaySet.NONE : held);
  }

  private static DaySet periodsOf(Dataset<Row> rows, ResolvedQuery.TimeColumn time) {
    List<Row> days = rows.selectExpr("date(" + quote(time.name()) + ")").distinct().collectAsList();
    DaySet found =
        DaySet.of(
            days.stream().filter(row -> !row.isNullAt(0)).map(row -> row.getLocalDate(0)).toList());
    return time.grain().finerThan(Grain.DAY) ? found : found.widen(time.grain());
  }

  /** Returns the periods that have such a row. */
  public DaySet days() {
    return days;
  }

  public boolean isEmpty() {
    return days.isEmpty();
  }

  /** Returns those that are groups of a query, as its sources tell. */
  public Dataset<Row> of(ResolvedQuery query, SourceRelations sources) {
    return among(session.sql(query.sql(days, sources)));
  }

  /**
   * Returns those that are groups of some columns. The states tell, and the sources are read only
   * for columns and periods that have none.
   */
  public Dataset<Row> of(TableDesign table, List<TableDesign.Column> columns, StateGroups states) {
    Sources sources = states.sources();
    List<TableDesign.Column> formulas =
        columns.stream().filter(column -> column.formula().isPresent()).toList();
    DaySet counted = states.known(new ComputeStep(table, formulas, days));

    List<Dataset<Row>> groups = new ArrayList<>();
    if (!counted.isEmpty()) {
      groups.add(states.of(new ComputeStep(table, formulas, counted)));
    }
    Stream<TableDesign.Column> plain =
        columns.stream().filter(column -> column.formula().isEmpty());
    fromSources(table, plain, days, sources).ifPresent(groups::add);
    fromSources(table, formulas.stream(), days.minus(counted), sources).ifPresent(groups::add);
    return among(groups.stream().map(this::keysOf).reduce(Dataset::union).orElseThrow());
  }

  private Optional<Dataset<Row>> fromSources(
      TableDesign table, Stream<TableDesign.Column> columns, DaySet some, Sources sources) {
    Set<String> names = columns.map(TableDesign.Column::name).collect(Collectors.toSet());
    return names.isEmpty() || some.isEmpty()
        ? Optional.empty()
        : Optional.of(session.sql(table.query().only(names).sql(some, sources)));
  }

  private Dataset<Row> among(Dataset<Row> groups) {
    String row =
        Stream.of(keys.columns()).map(Sql::quote).collect(Collectors.joining(", ", "struct(", ")"));
    return keys.join(
        groups.selectExpr(row + " AS __group"), functions.expr(row + " = __group"), "left_semi");
  }

  private Dataset<Row> keysOf(Dataset<Row> rows) {
    return rows.selectExpr(Stream.of(keys.columns()).map(Sql::quote).toArray(String[]::new));
  }
}
