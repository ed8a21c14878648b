/** Small files on any Hadoop file system, with checksums and atomic writes. */
@NullMarked
package dev.cairn.platform.storage;

import org.jspecify.annotations.NullMarked;
