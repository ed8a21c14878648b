/** The stock Spark that the benchmark's generator and baseline run on. */
@NullMarked
package dev.cairn.benchmark;

import org.jspecify.annotations.NullMarked;
