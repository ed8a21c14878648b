/**
 * Numbers over time: what runs have changed, what tables held earlier, and what a run would change.
 */
@NullMarked
package dev.cairn.audit;

import org.jspecify.annotations.NullMarked;
