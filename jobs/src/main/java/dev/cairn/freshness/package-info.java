/** Which days of which tables are fresh, and why not. It takes no lock and writes no table. */
@NullMarked
package dev.cairn.freshness;

import org.jspecify.annotations.NullMarked;
