/** Decides what to recompute, and why, from what is wanted, what is held and what changed. */
@NullMarked
package dev.cairn.plan;

import org.jspecify.annotations.NullMarked;
