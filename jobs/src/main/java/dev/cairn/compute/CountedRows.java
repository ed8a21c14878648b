package dev.cairn.compute;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Rows that are computed and cached already. There are at most {@code count} of them. */
public record CountedRows(Dataset<Row> rows, long count) {}
