package dev.cairn.compute;

import dev.cairn.model.Source;
import dev.cairn.table.TableChange;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewChanges;
import java.util.Map;

/**
 * How a run brings some days of a view up to date without computing them again.
 *
 * @param days stored days that are right for the old versions of the tables
 * @param tables those that have changed, each with an estimate of its change
 * @param bytes an estimate of what it reads of the tables
 */
public record ViewMaintenance(
    DaySet days, ViewChanges changes, Map<Source, TableChange.Size> tables, long bytes) {}
