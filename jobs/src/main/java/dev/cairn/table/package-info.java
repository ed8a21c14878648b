/** A versioned table, whatever its format. */
@NullMarked
package dev.cairn.table;

import org.jspecify.annotations.NullMarked;
