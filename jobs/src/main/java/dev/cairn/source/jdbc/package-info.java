/** Connections to the databases that sources read. */
@NullMarked
package dev.cairn.source.jdbc;

import org.jspecify.annotations.NullMarked;
