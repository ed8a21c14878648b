/**
 * Apache Iceberg, as a source. Only {@link dev.cairn.table.iceberg.IcebergFormat} may be loaded
 * where Iceberg's runtime is missing.
 */
@NullMarked
package dev.cairn.table.iceberg;

import org.jspecify.annotations.NullMarked;
