/** Chooses the stored tables that serve a query, and answers metric queries from them. */
@NullMarked
package dev.cairn.answer;

import org.jspecify.annotations.NullMarked;
