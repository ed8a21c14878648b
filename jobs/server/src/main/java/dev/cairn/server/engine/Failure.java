package dev.cairn.server.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.config.Secrets;
import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.Failures;
import dev.cairn.server.auth.User;
import dev.cairn.server.sql.SqlState;
import dev.cairn.text.Json;
import java.util.Optional;
import java.util.Set;

/** A failure as a client is told of it. */
public record Failure(ErrorCode code, String sqlState, String message) {
  /** The messages of these hold names and days, but no row. */
  private static final Set<ErrorCode> WITHOUT_ROWS =
      Set.of(
          ErrorCode.INVALID_ARGUMENT,
          ErrorCode.INVALID_QUERY,
          ErrorCode.INVALID_SQL,
          ErrorCode.UNKNOWN_NAME,
          ErrorCode.CANNOT_ANSWER,
          ErrorCode.NOT_COMPLETE,
          ErrorCode.MATERIALIZE_FIRST,
          ErrorCode.TIMED_OUT,
          ErrorCode.CANCELLED,
          ErrorCode.OUT_OF_MEMORY,
          ErrorCode.NOT_ALLOWED,
          ErrorCode.NOT_AUTHENTICATED,
          ErrorCode.TOO_LARGE,
          ErrorCode.BUSY);

  /** These repeat a client's own text. A mask there would tell it that it has guessed a secret. */
  private static final Set<ErrorCode> OF_THE_CLIENT =
      Set.of(ErrorCode.INVALID_ARGUMENT, ErrorCode.INVALID_QUERY, ErrorCode.UNREADABLE_VALUE);

  /** {@code user} is absent before a client has logged in. */
  public static Failure of(Throwable failure, Optional<User> user) {
    UserError error =
        Failures.explain(failure)
            .orElseGet(
                () ->
                    new UserError(
                        ErrorCode.INTERNAL_ERROR,
                        "Cairn failed unexpectedly. The server's log has the details."));
    boolean own = SqlState.marks(error) || error.code() == ErrorCode.INTERNAL_ERROR;
    String message;
    if (!own
        && user.filter(known -> known.rowFilter().isEmpty()).isEmpty()
        && !WITHOUT_ROWS.contains(error.code())) {
      message =
          "The query failed with %s. The details may show rows that you cannot see, so they are in the server's log."
              .formatted(error.code());
    } else {
      message =
          own || OF_THE_CLIENT.contains(error.code())
              ? error.getMessage()
              : Secrets.latest().redact(error.getMessage());
    }
    return new Failure(error.code(), SqlState.of(error), message);
  }

  public ObjectNode json() {
    return Json.object().put("error", message).put("code", code.name());
  }
}
