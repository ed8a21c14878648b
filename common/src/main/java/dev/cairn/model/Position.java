package dev.cairn.model;

/** A line of a definition file, counted from 1. */
public record Position(String file, int line) {
  /** The place of what was typed on the command line. */
  public static final Position NOWHERE = new Position("", 0);

  @Override
  public String toString() {
    return file + ":" + line;
  }
}
