package dev.cairn.lake;

import dev.cairn.error.UserError;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** The cause of a refusal to read a Delta log, of which one file is lost, cut or garbled. */
public final class DamagedLog extends DamagedFile {
  private static final long serialVersionUID = 1;

  private final long version;

  private DamagedLog(Path file, long version, String problem) {
    super("The Delta log's file " + file, problem);
    this.version = version;
  }

  /** {@code problem} ends a sentence that starts with the file. */
  static UserError refusal(Path file, long version, String problem) {
    DamagedLog cause = new DamagedLog(file, version, problem);
    return new UserError(
        UserError.Kind.REFUSED,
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
  public long version() {
    return version;
  }
}
