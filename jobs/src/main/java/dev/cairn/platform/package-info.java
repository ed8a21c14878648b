/** The process and its requests: Spark, what it can do here, threads and cancellation. */
@NullMarked
package dev.cairn.platform;

import org.jspecify.annotations.NullMarked;
