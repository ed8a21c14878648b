/**
 * PostgreSQL's {@code pg_catalog} and {@code information_schema}, in an embedded DuckDB that holds
 * nothing else and can reach no file.
 */
@NullMarked
package dev.cairn.server.pgcatalog;

import org.jspecify.annotations.NullMarked;
