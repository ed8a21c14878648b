package dev.cairn.platform.storage;

/** Says that a file is lost or is not as it was written, which trying again does not mend. */
public class DamagedFile extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code problem} continues a sentence that starts with the file, as "is empty" does. */
  public DamagedFile(Object file, String problem) {
    super(file + " " + problem + ".");
  }
}
