package dev.cairn.config;

/** How a run brings the states of changed days up to date. */
public enum Method {
  /** By whichever of the others is estimated to cost less. */
  AUTO,
  /** By adding and subtracting the changed rows, wherever that is possible. */
  ROWS,
  /** By reading all rows of those days again. */
  DAYS
}
