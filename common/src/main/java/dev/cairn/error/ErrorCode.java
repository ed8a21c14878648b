package dev.cairn.error;

/**
 * What went wrong, for programs. A code keeps its name and its exit status in every release. {@code
 * docs/errors.md} says what each means.
 */
public enum ErrorCode {
  INVALID_ARGUMENT(Kind.INVALID),
  INVALID_SETTING(Kind.INVALID),
  INVALID_DEFINITION(Kind.INVALID),
  INVALID_QUERY(Kind.INVALID),
  INVALID_SQL(Kind.INVALID),
  UNKNOWN_NAME(Kind.INVALID),
  MISSING_LIBRARY(Kind.INVALID),
  NOT_ALLOWED(Kind.INVALID),
  NOT_AUTHENTICATED(Kind.INVALID),
  TOO_LARGE(Kind.REFUSED),
  BUSY(Kind.REFUSED),
  SOURCE_NOT_FOUND(Kind.REFUSED),
  SOURCE_UNREADABLE(Kind.REFUSED),
  UNREADABLE_VALUE(Kind.REFUSED),
  DUPLICATE_KEY(Kind.REFUSED),
  BROKEN_CALENDAR(Kind.REFUSED),
  SUM_OVERFLOW(Kind.REFUSED),
  CHECK_FAILED(Kind.REFUSED),
  VIEW_FAILED(Kind.REFUSED),
  ROWS_VANISHED(Kind.REFUSED),
  WOULD_LOSE_HISTORY(Kind.REFUSED),
  NOT_ADOPTED(Kind.REFUSED),
  NOT_RECORDED(Kind.REFUSED),
  NOT_COMPLETE(Kind.REFUSED),
  KEY_IN_SOURCE(Kind.REFUSED),
  NOT_FORGOTTEN(Kind.REFUSED),
  SCAN_TOO_LARGE(Kind.REFUSED),
  START_REQUIRED(Kind.REFUSED),
  CANNOT_ANSWER(Kind.REFUSED),
  MATERIALIZE_FIRST(Kind.REFUSED),
  UPSTREAM_FAILED(Kind.REFUSED),
  STILL_READ(Kind.REFUSED),
  NOT_OWNER(Kind.REFUSED),
  NEWER_FORMAT(Kind.REFUSED),
  DAMAGED_FILE(Kind.REFUSED),
  UNSUPPORTED(Kind.REFUSED),
  UNSAFE_STORAGE(Kind.REFUSED),
  UNREACHABLE(Kind.REFUSED),
  WRITE_FAILED(Kind.REFUSED),
  COMMIT_UNKNOWN(Kind.REFUSED),
  BIGQUERY_FAILED(Kind.REFUSED),
  MIRROR_FAILED(Kind.REFUSED),
  VERIFY_DIFFERS(Kind.REFUSED),
  STALE(Kind.REFUSED),
  RUN_NOT_FOUND(Kind.REFUSED),
  OUT_OF_MEMORY(Kind.REFUSED),
  SPARK_FAILED(Kind.REFUSED),
  CANCELLED(Kind.REFUSED),
  INTERNAL_ERROR(Kind.REFUSED),
  LOCK_HELD(Kind.LOCKED),
  LOCK_LOST(Kind.LOCKED),
  TIMED_OUT(Kind.TIMED_OUT);

  /** The classes of failure that the exit status tells apart. */
  public enum Kind {
    /** The request is sound, but the data or the tables do not allow it. */
    REFUSED(1),
    /** The arguments, the settings or the definitions are wrong. */
    INVALID(2),
    LOCKED(3),
    TIMED_OUT(4);

    private final int status;

    Kind(int status) {
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  private final Kind kind;

  ErrorCode(Kind kind) {
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  /**
   * Returns what SQL puts in front of a message that it raises, so that the code survives Spark.
   */
  public String marker() {
    return "[CAIRN_" + name() + "] ";
  }
}
