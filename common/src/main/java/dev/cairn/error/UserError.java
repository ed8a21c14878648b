package dev.cairn.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message gives the cause and the next step. It is shown without a stack trace. */
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why the command ended, and with which exit status. */
  public enum Kind {
    REFUSED(1),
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

  public UserError(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** The request is sound, but the data or the tables do not allow it. */
  public static UserError refused(String message) {
    return new UserError(Kind.REFUSED, message, null);
  }

  /** The arguments, the settings or the definitions are wrong. */
  public static UserError invalid(String message) {
    return new UserError(Kind.INVALID, message, null);
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
