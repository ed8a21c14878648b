/**
 * Aggregates one set of rows at several levels at once, with DataFrames or with the tuned kernel.
 */
@NullMarked
package dev.cairn.compute.tally;

import org.jspecify.annotations.NullMarked;
