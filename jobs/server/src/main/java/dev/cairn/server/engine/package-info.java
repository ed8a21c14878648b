/**
 * Answers the questions of every way in: from memory where that is sure to give the same, and
 * otherwise by Spark.
 */
@NullMarked
package dev.cairn.server.engine;

import org.jspecify.annotations.NullMarked;
