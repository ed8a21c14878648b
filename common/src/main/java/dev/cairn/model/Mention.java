package dev.cairn.model;

/** A name or a piece of SQL as the user wrote it, and where. */
public record Mention(String text, Position position) {}
