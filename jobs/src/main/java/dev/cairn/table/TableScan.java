package dev.cairn.table;

import org.apache.hadoop.fs.Path;

/**
 * A versioned table that a node of Spark's plan reads.
 *
 * @param wholeAndLatest whether it reads all partitions of the latest version
 */
public record TableScan(Path root, boolean wholeAndLatest) {}
