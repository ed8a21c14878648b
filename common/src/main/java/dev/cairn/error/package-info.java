/** Errors that users can act on. */
@NullMarked
package dev.cairn.error;

import org.jspecify.annotations.NullMarked;
