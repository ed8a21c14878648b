/** Quoting, hashing and spelling. */
@NullMarked
package dev.cairn.text;

import org.jspecify.annotations.NullMarked;
