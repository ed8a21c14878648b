/** Arguments, output and exit status. */
@NullMarked
package dev.cairn.cli;

import org.jspecify.annotations.NullMarked;
