/** Who may ask, and how they prove it. */
@NullMarked
package dev.cairn.server.auth;

import org.jspecify.annotations.NullMarked;
