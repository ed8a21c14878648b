/** Cairn's own tables, their ledgers and the lock. It is the only place that commits. */
@NullMarked
package dev.cairn.store;

import org.jspecify.annotations.NullMarked;
