/** One class for each kind of aggregate: its states, and how to finish them. */
@NullMarked
package dev.cairn.aggregate;

import org.jspecify.annotations.NullMarked;
