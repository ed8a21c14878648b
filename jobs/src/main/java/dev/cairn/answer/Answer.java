package dev.cairn.answer;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The rows of a query, not yet computed.
 *
 * @param read the tables that they come from; for a source that is not a table, its own name
 * @param choices what became of each stored table
 */
public record Answer(Dataset<Row> rows, List<String> read, List<TableChoice> choices) {}
