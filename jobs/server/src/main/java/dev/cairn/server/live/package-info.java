/**
 * The project as it is at each moment: its last valid definitions, and snapshots that are given up
 * once a source commits.
 */
@NullMarked
package dev.cairn.server.live;

import org.jspecify.annotations.NullMarked;
