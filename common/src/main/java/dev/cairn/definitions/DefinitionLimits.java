package dev.cairn.definitions;

/** Bounds on definition files. They lie far above real use, and docs/limits.md states them. */
public final class DefinitionLimits {
  /** The bytes of one YAML file, and the characters of its values once its aliases are expanded. */
  public static final int YAML_SIZE = 16 << 20;

  /** The bytes of one JSON file that dbt wrote. */
  public static final int JSON_SIZE = 512 << 20;

  static final int NESTING = 64;

  /** The values in a YAML file once its aliases are expanded. */
  static final int VALUES = 5_000_000;

  /** The count in a window, an offset or a retention. */
  static final int SPAN = 100_000;

  static final int NAME_LENGTH = 128;

  private DefinitionLimits() {}
}
