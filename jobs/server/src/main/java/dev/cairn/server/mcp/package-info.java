/** The Model Context Protocol, on standard input and output. */
@NullMarked
package dev.cairn.server.mcp;

import org.jspecify.annotations.NullMarked;
