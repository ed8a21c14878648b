/** The server: metrics for BI tools, programs, agents and a browser. */
@NullMarked
package dev.cairn.server;

import org.jspecify.annotations.NullMarked;
