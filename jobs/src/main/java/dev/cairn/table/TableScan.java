package dev.cairn.table;

import java.util.List;
import org.apache.hadoop.fs.Path;

/**
 * A versioned table that a node of Spark's plan reads.
 *
 * @param address its {@link VersionedTable#address}, or else its folder
 * @param names the last parts of the names that it may go by
 * @param wholeAndLatest whether it reads all partitions of the latest version
 */
public record TableScan(Path address, List<String> names, boolean wholeAndLatest) {}
