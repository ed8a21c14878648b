/**
 * The one pipeline that brings views and materializations up to date, and the upkeep of their
 * tables.
 */
@NullMarked
package dev.cairn.refresh;

import org.jspecify.annotations.NullMarked;
