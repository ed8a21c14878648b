/**
 * Reads PostgreSQL's SQL over the virtual tables, and plans it as a metric query and steps over its
 * rows. Nothing here needs Spark.
 */
@NullMarked
package dev.cairn.server.sql;

import org.jspecify.annotations.NullMarked;
