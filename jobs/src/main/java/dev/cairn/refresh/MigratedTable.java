package dev.cairn.refresh;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.BatchComputation;
import dev.cairn.compute.EmptyRows;
import dev.cairn.compute.StateGroups;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Migration;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TablePlan;
import dev.cairn.source.Sources;
import dev.cairn.store.TypeReconciler;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What a table holds once its columns have changed, and how that differs from what it held. */
final class MigratedTable {
  private final MaterializationAssessment assessment;
  private final TablePlan plan;
  private final TableDesign table;
  private final Migration migration;
  private final Ledger ledger;
  private final TableRows tableRows;
  private final Sources sources;
  private final NodeTables tables;

  /** {@code ledger} is that of the table before the migration. */
  MigratedTable(
      MaterializationAssessment assessment,
      TablePlan plan,
      Ledger ledger,
      TableRows tableRows,
      Sources sources,
      NodeTables tables) {
    this.assessment = assessment;
    this.plan = plan;
    this.table = plan.table();
    this.migration = plan.migration().orElseThrow();
    this.ledger = ledger;
    this.tableRows = tableRows;
    this.sources = sources;
    this.tables = tables;
  }

  /** Returns the table's new content: the columns that stay, beside those that were computed. */
  Dataset<Row> complete(Optional<Dataset<Row>> computed) {
    List<String> dimensions = table.query().dimensions();
    if (migration.whole()) {
      return computed
          .map(rows -> BatchComputation.asStored(plan.step(), rows))
          .orElseGet(tableRows::noRows);
    }
    Dataset<Row> old = kept();
    if (dropsColumns()) {
      old = old.where(hasValues());
      for (Dataset<Row> empty : emptyGroups().stream().toList()) {
        old = old.unionByName(empty, true);
      }
    }
    if (migration.step().columns().isEmpty()) {
      return BatchComputation.asStored(plan.step(), old);
    }
    Dataset<Row> fresh =
        computed.orElseGet(() -> BatchComputation.asStored(migration.step(), tableRows.noRows()));
    return BatchComputation.asStored(
        plan.step(),
        GroupBy.align(
            List.of(
                TypeReconciler.widen(old, fresh.schema()),
                TypeReconciler.widen(fresh, old.schema())),
            dimensions));
  }

  /**
   * Returns the days on which a migration may change what the table has. A new column only adds to
   * that.
   */
  DaySet restatedDays() {
    Map<String, String> kept = migration.kept();
    Map<String, String> renamed = ledger.renamedIn(migration.after());
    // The record follows a column only under its own name, or through a rename.
    List<String> followed =
        kept.entrySet().stream()
            .filter(
                column ->
                    column
                        .getValue()
                        .equals(renamed.getOrDefault(column.getKey(), column.getKey())))
            .map(Map.Entry::getValue)
            .toList();
    boolean keepsValues = followed.containsAll(ledger.columns().keySet());
    if (migration.whole()
        || !keepsValues
        || !table.hasOnlyGroupsOf(
            table.columns().stream().filter(column -> kept.containsKey(column.name())).toList())) {
      return DaySet.ALL;
    }
    return ledger
        .held()
        .minus(migration.after().held())
        .plus(migration.step().columns().isEmpty() ? DaySet.NONE : ledger.stale().days());
  }

  /**
   * Returns whether the table's columns stay as they are, so that they can keep their order and
   * their comments.
   */
  boolean keepsColumns() {
    return !migration.whole()
        && migration.kept().entrySet().stream()
            .allMatch(column -> column.getKey().equals(column.getValue()))
        && migration.after().columns().keySet().containsAll(ledger.columns().keySet())
        && migration.after().layout().equals(ledger.layout());
  }

  /** Returns the stored rows with the columns that stay, under their new names. */
  private Dataset<Row> kept() {
    Stream<String> kept =
        migration.kept().entrySet().stream()
            .map(column -> quote(column.getValue()) + " AS " + quote(column.getKey()));
    return tableRows
        .stored()
        .where(tableRows.within(migration.after().held()))
        .selectExpr(
            Stream.concat(table.query().dimensions().stream().map(Sql::quote), kept)
                .toArray(String[]::new));
  }

  /** Returns whether a column is removed or redefined, so that the rows that only it had go. */
  private boolean dropsColumns() {
    return !table.query().dimensions().isEmpty()
        && !table.hasRowsWithoutFacts()
        && !migration.kept().values().containsAll(ledger.columns().keySet());
  }

  private String hasValues() {
    return Sql.anyNotNull(migration.kept().keySet().stream().map(Sql::quote).toList());
  }

  /** Returns the dimensions of the groups that the columns that stay have without any value. */
  private Optional<Dataset<Row>> emptyGroups() {
    List<TableDesign.Column> staying =
        table.columns().stream()
            .filter(column -> migration.kept().containsKey(column.name()))
            .toList();
    if (!dropsColumns() || table.countsGroupsOf(staying)) {
      return Optional.empty();
    }
    Dataset<Row> keys =
        kept()
            .where("NOT " + hasValues())
            .selectExpr(table.query().dimensions().stream().map(Sql::quote).toArray(String[]::new));
    MaterializationDesign design = assessment.node().design();
    StateGroups states =
        new StateGroups(
            sources,
            design,
            assessment.plan().states(),
            () -> tables.table(design.statesTable()).orElseThrow().rows());
    return Optional.of(
            new EmptyRows(sources.session(), table.query(), keys, migration.after().held()))
        .filter(empty -> !empty.isEmpty())
        .map(empty -> empty.of(table, staying, states));
  }
}
