package dev.cairn.table;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.platform.storage.DamagedFile;
import java.util.Optional;

/** The cause of a refusal to read a table's history, of which one file is lost, cut or garbled. */
public final class DamagedLog extends DamagedFile {
  private static final long serialVersionUID = 1;

  private final long version;

  private DamagedLog(String file, Version version, String problem) {
    super(file, problem);
    this.version = version.number();
  }

  /** {@code problem} ends a sentence that starts with the file. */
  public static UserError refusal(String file, Version version, String problem) {
    DamagedLog cause = new DamagedLog(file, version, problem);
    return new UserError(
        ErrorCode.DAMAGED_FILE,
        cause.getMessage()
            + " If the log was being written or cleaned up, run again. Otherwise restore the file, or create the table again.",
        cause);
  }

  /** Returns the damage behind a failure, if that is what caused it. */
  public static Optional<DamagedLog> behind(Throwable failure) {
    return Failures.causes(failure)
        .filter(DamagedLog.class::isInstance)
        .map(DamagedLog.class::cast)
        .findFirst();
  }

  /** Returns the version that the file is a commit or a checkpoint of. */
  public Version version() {
    return new Version(version);
  }
}
