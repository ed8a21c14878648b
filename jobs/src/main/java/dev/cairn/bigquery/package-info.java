/** The BigQuery client, which sources and mirrors share. */
@NullMarked
package dev.cairn.bigquery;

import org.jspecify.annotations.NullMarked;
