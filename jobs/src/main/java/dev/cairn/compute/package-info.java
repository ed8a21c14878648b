/** Turns a plan's steps into rows. */
@NullMarked
package dev.cairn.compute;

import org.jspecify.annotations.NullMarked;
