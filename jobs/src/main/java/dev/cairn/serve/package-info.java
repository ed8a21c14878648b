/** Answers metric queries, and checks definitions against their sources. */
@NullMarked
package dev.cairn.serve;

import org.jspecify.annotations.NullMarked;
