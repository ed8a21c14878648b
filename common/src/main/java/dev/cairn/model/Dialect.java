package dev.cairn.model;

/** The YAML that a definition was written in. A few rules of naming and joining differ. */
public enum Dialect {
  TRANSFORM,
  DBT
}
