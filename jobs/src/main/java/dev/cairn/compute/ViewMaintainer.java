package dev.cairn.compute;

import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.catalog.ComputedRows;
import dev.cairn.catalog.Warehouse;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.plan.ViewDesign;
import dev.cairn.resolve.TimeSql;
import dev.cairn.text.Sql;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.view.SignedRows;
import dev.cairn.view.ViewAggregate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Carries out a {@link ViewMaintenance}: applies the changed rows to the stored ones. */
public final class ViewMaintainer {
  private static final String SIGN = SignedRows.SIGN;
  private static final String DOUBT = "__cairn_doubt";

  /**
   * Stands in for the count of a stored group's rows where the view has none, so that no removal
   * empties it.
   */
  private static final long MANY_ROWS = 1L << 60;

  private final Warehouse warehouse;
  private final ViewDesign design;
  private final ViewMaintenance maintenance;
  private final Dataset<Row> stored;
  private final String[] columns;

  /**
   * New rows of the view.
   *
   * @param days the days that they are all the rows of
   * @param added is present if those are the stored rows and these
   */
  public record Result(DaySet days, Dataset<Row> rows, Optional<CountedRows> added) {}

  /** {@code stored} includes the view's rows on the days to maintain. */
  public ViewMaintainer(
      Warehouse warehouse, ViewDesign design, ViewMaintenance maintenance, Dataset<Row> stored) {
    this.warehouse = warehouse;
    this.design = design;
    this.maintenance = maintenance;
    this.columns = design.dependencies().columns().keySet().toArray(String[]::new);
    this.stored =
        on(
            maintenance.days(),
            stored.selectExpr(Stream.of(columns).map(Sql::quote).toArray(String[]::new)));
  }

  /**
   * Returns the rows of as many days as it can settle. Throws if the stored rows lack one that
   * went.
   */
  public Result run() {
    Dataset<Row> changes = maintenance.changes().rows();
    return maintenance
        .changes()
        .aggregate()
        .map(aggregate -> merged(aggregate, changes))
        .orElseGet(() -> patched(changes));
  }

  private Result patched(Dataset<Row> all) {
    String[] withSign =
        Stream.concat(Stream.of(columns), Stream.of("__cairn_sign")).toArray(String[]::new);
    ComputedRows changes =
        ComputedRows.of(warehouse, on(maintenance.days(), all.toDF(withSign)).toDF(all.columns()));
    if (!removes(changes)) {
      Dataset<Row> added = changes.rows().drop(SIGN).toDF(columns);
      return new Result(
          maintenance.days(),
          stored.union(added),
          Optional.of(new CountedRows(added, changes.count())));
    }
    // Only the stored rows that equal a removed one are shuffled, to count their copies.
    String row = "struct(" + String.join(", ", SignedRows.names(columns.length)) + ")";
    Dataset<Row> removed = SignedRows.side(changes.toJoin(), -1).selectExpr(row + " AS removed");
    Function<String, Dataset<Row>> matching =
        type -> SignedRows.numbered(stored).join(removed, functions.expr(row + " = removed"), type);
    ComputedRows left =
        ComputedRows.of(
            warehouse,
            SignedRows.net(
                SignedRows.signed(matching.apply("left_semi"), 1).union(changes.rows())));
    if (removes(left)) {
      throw new IllegalStateException(design.table() + " lacks a row that its tables gave");
    }
    return new Result(
        maintenance.days(),
        matching.apply("left_anti").union(left.rows().drop(SIGN)).toDF(columns),
        Optional.empty());
  }

  private static boolean removes(ComputedRows changes) {
    return Optional.ofNullable(changes.bounds().get(SIGN))
        .filter(signs -> signs.min() < 0)
        .isPresent();
  }

  private Result merged(ViewAggregate aggregate, Dataset<Row> changes) {
    List<String> names = SignedRows.names(aggregate.storedColumns().size());
    List<String> keys = names.subList(0, aggregate.keyCount());
    Optional<String> count =
        IntStream.range(0, aggregate.calls().size())
            .filter(i -> aggregate.calls().get(i).countsRows())
            .mapToObj(i -> names.get(keys.size() + i))
            .findFirst();
    List<String> ofOneRow = new ArrayList<>(keys);
    List<SignedState> states = new ArrayList<>();
    for (ViewAggregate.Call call : aggregate.calls()) {
      String column = names.get(ofOneRow.size());
      ofOneRow.add(
          "CAST(%s AS %s) AS %s".formatted(call.kind().of(column), call.type().sql(), column));
      states.add(
          new SignedState(
              call.kind(),
              call.type(),
              column,
              call.kind() == StateKind.COUNT ? column : "size",
              /* countsValues= */ false));
    }
    ofOneRow.addAll(List.of(SIGN, "1L AS size"));
    Dataset<Row> old =
        SignedRows.signed(
                stored.selectExpr(
                    aggregate.storedColumns().stream().map(Sql::quote).toArray(String[]::new)),
                0)
            .selectExpr("*", count.orElse(MANY_ROWS + "L") + " AS size");
    List<String> results =
        new ArrayList<>(
            states.stream()
                .map(
                    state ->
                        (state.kind() == StateKind.COUNT
                                ? "coalesce(%s, 0L)".formatted(state.merged())
                                : state.merged())
                            + " AS "
                            + state.column())
                .toList());
    Stream<String> doubts =
        Stream.concat(
            states.stream().map(SignedState::inDoubt),
            count.isPresent() ? Stream.empty() : Stream.of(mayBeGone(states)));
    results.add(doubts.collect(joining(" OR ", "IF(", ", 1, 0) AS " + DOUBT)));
    results.add("sum(IF(sign < 0, -size, size)) AS remaining");
    Dataset<Row> groups =
        GroupBy.aggregate(
                old.union(changes.selectExpr(ofOneRow.toArray(String[]::new))), keys, results)
            .where("remaining != 0 OR %s = 1".formatted(DOUBT))
            .drop("remaining");
    ComputedRows finished =
        ComputedRows.of(warehouse, on(maintenance.days(), aggregate.finish(groups)));
    DaySet days = maintenance.days().minus(doubted(finished));
    return new Result(days, on(days, finished.rows().drop(DOUBT)), Optional.empty());
  }

  /**
   * Without a count of its rows, a group that lost some is still there if one came, or if a count
   * or a sum is not 0.
   */
  private static String mayBeGone(List<SignedState> states) {
    Stream<String> proofs =
        states.stream()
            .filter(state -> state.kind() == StateKind.COUNT || state.kind() == StateKind.SUM)
            .map(state -> "coalesce(%s != 0, FALSE)".formatted(state.merged()));
    return Stream.concat(Stream.of("max(sign) > 0"), proofs)
        .collect(joining(" OR ", "(min(sign) < 0 AND NOT (", "))"));
  }

  private DaySet doubted(ComputedRows finished) {
    if (Optional.ofNullable(finished.bounds().get(DOUBT))
        .filter(flags -> flags.max() > 0)
        .isEmpty()) {
      return DaySet.NONE;
    }
    return design.mode() == ViewDesign.Mode.REPLACE
        ? DaySet.ALL
        : DaySet.of(
            finished
                .rows()
                .where(DOUBT + " = 1")
                .selectExpr(design.dependencies().day())
                .distinct()
                .collectAsList()
                .stream()
                .map(row -> row.isNullAt(0) ? DayRange.MIN : row.getLocalDate(0))
                .toList());
  }

  private Dataset<Row> on(DaySet days, Dataset<Row> rows) {
    return days.equals(DaySet.ALL)
        ? rows
        : rows.where(
            days.isEmpty() ? "FALSE" : TimeSql.withinOrUntimed(design.dependencies().day(), days));
  }
}
