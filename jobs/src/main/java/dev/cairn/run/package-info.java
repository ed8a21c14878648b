/** Materialize, verify, maintain and drop: the steps in order. */
@NullMarked
package dev.cairn.run;

import org.jspecify.annotations.NullMarked;
