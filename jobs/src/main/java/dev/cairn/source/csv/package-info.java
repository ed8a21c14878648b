/** Reads CSV files as people save them. */
@NullMarked
package dev.cairn.source.csv;

import org.jspecify.annotations.NullMarked;
