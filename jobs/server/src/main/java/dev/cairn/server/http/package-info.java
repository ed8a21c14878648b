/** The HTTP API and the page. */
@NullMarked
package dev.cairn.server.http;

import org.jspecify.annotations.NullMarked;
