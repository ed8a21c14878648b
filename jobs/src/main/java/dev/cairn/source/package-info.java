/** Opens each source at one version, and says which days changed since another. */
@NullMarked
package dev.cairn.source;

import org.jspecify.annotations.NullMarked;
