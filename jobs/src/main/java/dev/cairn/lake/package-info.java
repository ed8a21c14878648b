/** Spark, the catalog, and Delta's log: what everything else stands on. */
@NullMarked
package dev.cairn.lake;

import org.jspecify.annotations.NullMarked;
