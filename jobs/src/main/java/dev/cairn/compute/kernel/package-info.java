/**
 * Aggregates one set of rows at several levels at once, with DataFrames or with the tuned kernel.
 */
@NullMarked
package dev.cairn.compute.kernel;

import org.jspecify.annotations.NullMarked;
