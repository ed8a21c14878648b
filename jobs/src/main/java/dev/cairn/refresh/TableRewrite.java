package dev.cairn.refresh;

import dev.cairn.plan.Ledger;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TableDesign;
import dev.cairn.store.RowFilter;
import dev.cairn.store.StoredTable;
import dev.cairn.time.DaySet;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A commit to a table of metrics that is about to be made, as the change record needs to know it.
 *
 * @param before the table as it is, with its ledger
 * @param days the days whose rows it may change
 * @param replaced the rows that it replaces
 * @param rows what takes their place, if anything does
 * @param mostRows a bound on the number of those
 * @param why the marks of the days that it computes
 */
record TableRewrite(
    TableDesign table,
    Optional<StoredTable> before,
    Ledger ledger,
    Ledger next,
    DaySet days,
    RowFilter replaced,
    Optional<Supplier<Dataset<Row>>> rows,
    long mostRows,
    StaleDays why) {}
