package dev.cairn.table;

import java.util.OptionalLong;

/**
 * What a write attaches to its commit.
 *
 * @param metadata comes back as {@link Commit#metadata}
 * @param fencingToken the table drops the write if it has seen this token or a higher one
 */
public record CommitTag(String metadata, OptionalLong fencingToken) {}
