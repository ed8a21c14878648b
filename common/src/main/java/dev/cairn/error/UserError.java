package dev.cairn.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message gives the cause and the next step. It is shown without a stack trace. */
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;

  public UserError(ErrorCode code, String message) {
    this(code, message, null);
  }

  public UserError(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
