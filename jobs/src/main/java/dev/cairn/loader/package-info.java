/** Finds and reads the files of the definitions. */
@NullMarked
package dev.cairn.loader;

import org.jspecify.annotations.NullMarked;
