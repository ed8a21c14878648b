/** PostgreSQL's protocol, version 3, over any {@link dev.cairn.server.postgres.Database}. */
@NullMarked
package dev.cairn.server.postgres;

import org.jspecify.annotations.NullMarked;
