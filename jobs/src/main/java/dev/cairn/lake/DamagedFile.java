package dev.cairn.lake;

/** Says that a file is lost or is not as it was written, which trying again does not mend. */
public sealed class DamagedFile extends RuntimeException permits DamagedLog {
  private static final long serialVersionUID = 1;

  /** {@code problem} continues a sentence that starts with the file, as "is empty" does. */
  public DamagedFile(Object file, String problem) {
    super(file + " " + problem + ".");
  }
}
