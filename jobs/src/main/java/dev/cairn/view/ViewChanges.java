package dev.cairn.view;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.Source;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.source.Sources;
import dev.cairn.table.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/**
 * The rows by which a view's joins and filters differ from what its ledger saw, worked out from the
 * changed rows of its tables.
 *
 * <p>A join changes by the change of its left input with the old right one, and then by that of the
 * right input with the new left one. So a row counts once, however many tables have changed.
 */
public final class ViewChanges {
  private static final Set<String> SAME_ROWS = Set.of("SubqueryAlias", "Sort", "ResolvedHint");
  private static final Set<String> ROW_BY_ROW = Set.of("Project", "Filter", "Generate", "Union");

  private final ViewInputs inputs;
  private final LogicalPlan plan;
  private final Optional<ViewAggregate> aggregate;

  private ViewChanges(ViewInputs inputs, LogicalPlan plan, Optional<ViewAggregate> aggregate) {

    this.inputs = inputs;
    this.plan = plan;
    this.aggregate = aggregate;
  }

  /**
   * Returns nothing unless the plan shows that the stored rows and the changed ones tell the
   * result. Runs no job.
   */
  public static Optional<ViewChanges> of(
      Sources sources,
      ViewQuery query,
      ViewDependencies dependencies,
      Map<Source, TableChange> changes) {
    LogicalPlan whole = Plans.withoutCtes(Plans.of(query.sample()));
    Optional<ViewAggregate> aggregate =
        ViewAggregate.of(whole, query::isTable, dependencies.dayColumn());
    LogicalPlan rows = aggregate.map(ViewAggregate::input).orElse(whole);
    if (!Plans.all(rows, query::isTable)
        .filter(node -> !query.isTable(node))
        .allMatch(ViewChanges::takesRowsAlone)) {
      return Optional.empty();
    }
    LogicalPlan plan = ColumnPruning.of(rows, query::isTable);
    ViewInputs inputs = new ViewInputs(sources, query, changes);
    boolean comparable =
        Stream.concat(Stream.of(plan), inputs.scans(plan))
            .flatMap(node -> Plans.output(node).stream())
            .map(Attribute::dataType)
            .allMatch(ViewChanges::isEqualOnlyToItself);
    return comparable ? Optional.of(new ViewChanges(inputs, plan, aggregate)) : Optional.empty();
  }

  /** Returns the aggregation that the {@link #rows} go into, if the view has one. */
  public Optional<ViewAggregate> aggregate() {
    return aggregate;
  }

  /**
   * Returns whether so much of some table has changed, in the columns that the view reads, that its
   * days are sooner computed again.
   */
  public boolean isLarge() {
    return inputs.scans(plan).anyMatch(inputs::isChangeLarge);
  }

  /** Returns the {@link SignedRows}, of which none both came and went. */
  public Dataset<Row> rows() {
    return SignedRows.net(
        changeOf(plan).orElseGet(() -> SignedRows.signed(inputs.rows(plan).limit(0), 1)));
  }

  private Optional<Dataset<Row>> changeOf(LogicalPlan node) {
    if (inputs.isScan(node)) {
      return inputs.changeOf(node).filter(change -> change.count() > 0).map(ComputedRows::rows);
    }
    List<LogicalPlan> below = Plans.inputs(node);
    if (node.nodeName().equals("Union")) {
      return below.stream().flatMap(input -> changeOf(input).stream()).reduce(Dataset::union);
    }
    if (node.nodeName().equals("Join")) {
      return Stream.of(0, 1)
          .flatMap(
              side ->
                  changeOf(below.get(side))
                      .map(change -> through(node, side, inputs.computed(change)))
                      .stream())
          .reduce(Dataset::union);
    }
    return changeOf(below.get(0))
        .map(
            change ->
                bothSides(
                    change,
                    rows ->
                        Plans.withInputs(node, List.of(ViewInputs.inPlaceOf(below.get(0), rows)))));
  }

  /** Returns what a change of one input does to a join. */
  private Dataset<Row> through(LogicalPlan join, int side, ComputedRows change) {
    LogicalPlan input = Plans.inputs(join).get(side);
    LogicalPlan other =
        inputs.partner(
            side == 0 ? ViewInputs.Age.OLD : ViewInputs.Age.NEW,
            join,
            side,
            ViewInputs.inPlaceOf(input, change.rows().drop(SignedRows.SIGN)));
    if (ColumnLineage.drives(join, side)) {
      return bothSides(
          change.rows(),
          rows -> ViewInputs.joined(join, side, ViewInputs.inPlaceOf(input, rows), other));
    }
    // Whether a row has a partner depends on all rows of this input, so it is joined at both ages.
    Function<ViewInputs.Age, Dataset<Row>> at =
        age ->
            inputs.rows(
                ViewInputs.joined(join, side, inputs.partner(age, join, 1 - side, other), other));
    return SignedRows.of(at.apply(ViewInputs.Age.OLD), at.apply(ViewInputs.Age.NEW));
  }

  private Dataset<Row> bothSides(Dataset<Row> change, Function<Dataset<Row>, LogicalPlan> step) {
    return SignedRows.of(
        inputs.rows(step.apply(SignedRows.side(change, -1))),
        inputs.rows(step.apply(SignedRows.side(change, 1))));
  }

  /** Returns whether a node gives just the rows of its input. */
  static boolean keepsRows(LogicalPlan node) {
    return SAME_ROWS.contains(node.nodeName());
  }

  /** Returns a key by which one input of a join finds the rows of the other. */
  static Optional<ColumnLineage.Equality> equality(LogicalPlan join, int side) {
    return ColumnLineage.equalities(join, side).stream()
        .filter(equality -> !equality.nullSafe())
        .findFirst();
  }

  private static boolean takesRowsAlone(LogicalPlan node) {
    boolean joins =
        node.nodeName().equals("Join")
            && equality(node, 0).isPresent()
            && (ColumnLineage.drives(node, 0) || ColumnLineage.drives(node, 1));
    return keepsRows(node)
        || ((joins || ROW_BY_ROW.contains(node.nodeName()))
            && Plans.expressions(node).stream().allMatch(Exprs::ofOneRow));
  }

  /** Maps and variants cannot be compared, and a collation takes different texts for equal. */
  private static boolean isEqualOnlyToItself(DataType type) {
    return Stream.of("map<", "variant", " collate ").noneMatch(type.catalogString()::contains);
  }
}
