/** Removes an entity's keys from all that Cairn has written. */
@NullMarked
package dev.cairn.erasure;

import org.jspecify.annotations.NullMarked;
