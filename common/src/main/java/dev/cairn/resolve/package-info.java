/**
 * Metric queries with every name resolved: what to join, what to aggregate, which days are read.
 */
@NullMarked
package dev.cairn.resolve;

import org.jspecify.annotations.NullMarked;
