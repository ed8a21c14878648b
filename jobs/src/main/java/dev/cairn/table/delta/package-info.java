/** Delta Lake. No other package names it. */
@NullMarked
package dev.cairn.table.delta;

import org.jspecify.annotations.NullMarked;
