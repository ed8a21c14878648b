package dev.cairn.lake;

import java.util.Optional;

/** Says that a file is lost or is not as it was written, which trying again does not mend. */
public final class DamagedFile extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code problem} continues a sentence that starts with the file, as "is empty" does. */
  public DamagedFile(Object file, String problem) {
    super(file + " " + problem + ".");
  }

  /** Returns the damage that a failure comes from, if it does. */
  public static Optional<DamagedFile> in(Throwable failure) {
    return Failures.causes(failure)
        .filter(DamagedFile.class::isInstance)
        .map(DamagedFile.class::cast)
        .findFirst();
  }
}
