/** Days, grains and spans of the calendar. */
@NullMarked
package dev.cairn.time;

import org.jspecify.annotations.NullMarked;
