package dev.cairn.audit;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A month in which a metric's stored rows differ from what today's definitions and sources give.
 *
 * @param table the wide table
 * @param period the month's first day, or null for a table without time
 * @param old the metric's own value for the month as it is stored, or null where that cannot be had
 * @param now the same from today's definitions and sources
 * @param closed whether the month has closed days that differ, which no run will change
 */
public record Difference(
    String table,
    String metric,
    @Nullable LocalDate period,
    @Nullable Object old,
    @Nullable Object now,
    boolean closed) {}
