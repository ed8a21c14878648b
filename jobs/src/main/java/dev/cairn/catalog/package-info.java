/** Where tables live, and the list of table formats. */
@NullMarked
package dev.cairn.catalog;

import org.jspecify.annotations.NullMarked;
