/** Cairn as a library. The command line and the Spark extension call it too. */
@NullMarked
package dev.cairn.api;

import org.jspecify.annotations.NullMarked;
