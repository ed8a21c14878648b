package dev.cairn.simulation;

/** Cairn did something other than the oracle expects. */
final class Finding extends AssertionError {
  private static final long serialVersionUID = 1;

  private final String kind;

  /** Shrinking keeps to findings of the same {@code kind}, so that holds no details. */
  Finding(String kind, String details) {
    super(kind + "\n" + details.stripTrailing());
    this.kind = kind;
  }

  String kind() {
    return kind;
  }
}
