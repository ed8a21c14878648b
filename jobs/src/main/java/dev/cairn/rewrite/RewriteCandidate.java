package dev.cairn.rewrite;

import dev.cairn.answer.TableSelector;
import dev.cairn.model.TableName;
import dev.cairn.time.DaySet;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A plan that gives a node's rows from a stored table.
 *
 * @param how what the table gives, for the explanation
 */
record RewriteCandidate(
    TableName table,
    Supplier<LogicalPlan> plan,
    String how,
    DaySet rest,
    boolean isFinished,
    long bytes)
    implements TableSelector.Candidate {}
