/** Reads Parquet, ORC and JSON files, and hands CSV files to their own reader. */
@NullMarked
package dev.cairn.source.file;

import org.jspecify.annotations.NullMarked;
