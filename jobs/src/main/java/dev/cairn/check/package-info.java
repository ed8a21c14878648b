/** Checks definitions against their sources, and stored rows against a rebuild. */
@NullMarked
package dev.cairn.check;

import org.jspecify.annotations.NullMarked;
