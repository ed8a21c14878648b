package dev.cairn.model;

/** A line of a definition file, counted from 1. */
public record Position(String file, int line) {
  @Override
  public String toString() {
    return file + ":" + line;
  }
}
