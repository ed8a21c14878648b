/** What users define, immutable and free of any dialect's syntax. */
@NullMarked
package dev.cairn.model;

import org.jspecify.annotations.NullMarked;
