/** Reads the SQL of sources and views: the tables that it names, and whether it is repeatable. */
@NullMarked
package dev.cairn.source.sql;

import org.jspecify.annotations.NullMarked;
