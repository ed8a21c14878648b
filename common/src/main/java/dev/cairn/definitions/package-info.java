/** Reads Transform and dbt definition files into the model, with file and line on every error. */
@NullMarked
package dev.cairn.definitions;

import org.jspecify.annotations.NullMarked;
