package dev.cairn.server.sql;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;

/** One of PostgreSQL's codes for a failure. It travels as the cause of a {@link UserError}. */
public enum SqlState {
  PROTOCOL_VIOLATION("08P01", ErrorCode.INVALID_ARGUMENT),
  NOT_SUPPORTED("0A000", ErrorCode.INVALID_SQL),
  BAD_VALUE("22023", ErrorCode.INVALID_SQL),
  BAD_TEXT("22P02", ErrorCode.INVALID_SQL),
  BAD_BINARY("22P03", ErrorCode.INVALID_SQL),
  READ_ONLY("25006", ErrorCode.NOT_ALLOWED),
  FAILED_TRANSACTION("25P02", ErrorCode.INVALID_SQL),
  UNKNOWN_STATEMENT("26000", ErrorCode.UNKNOWN_NAME),
  NOT_AUTHORIZED("28000", ErrorCode.NOT_AUTHENTICATED),
  WRONG_PASSWORD("28P01", ErrorCode.NOT_AUTHENTICATED),
  UNKNOWN_CURSOR("34000", ErrorCode.UNKNOWN_NAME),
  UNKNOWN_DATABASE("3D000", ErrorCode.UNKNOWN_NAME),
  NOT_ALLOWED("42501", ErrorCode.NOT_ALLOWED),
  SYNTAX("42601", ErrorCode.INVALID_SQL),
  AMBIGUOUS_COLUMN("42702", ErrorCode.INVALID_SQL),
  UNKNOWN_COLUMN("42703", ErrorCode.UNKNOWN_NAME),
  UNKNOWN_OBJECT("42704", ErrorCode.UNKNOWN_NAME),
  GROUPING("42803", ErrorCode.INVALID_SQL),
  UNKNOWN_FUNCTION("42883", ErrorCode.NOT_ALLOWED),
  UNKNOWN_TABLE("42P01", ErrorCode.UNKNOWN_NAME),
  UNKNOWN_PARAMETER("42P02", ErrorCode.INVALID_SQL),
  DUPLICATE_CURSOR("42P03", ErrorCode.INVALID_SQL),
  DUPLICATE_STATEMENT("42P05", ErrorCode.INVALID_SQL),
  TOO_MANY_CONNECTIONS("53300", ErrorCode.BUSY),
  TOO_LARGE("54000", ErrorCode.TOO_LARGE),
  SHUTTING_DOWN("57P01", ErrorCode.BUSY);

  private final String code;
  private final ErrorCode general;

  SqlState(String code, ErrorCode general) {
    this.code = code;
    this.general = general;
  }

  public UserError error(String message) {
    return new UserError(general, message, new Marker(this));
  }

  /** Returns whether the server itself made an error, from nothing but the request. */
  public static boolean marks(UserError error) {
    return error.getCause() instanceof Marker;
  }

  /** Returns the five characters for any error. */
  public static String of(UserError error) {
    if (error.getCause() instanceof Marker marker) {
      return marker.state.code;
    }
    return switch (error.code()) {
      case TIMED_OUT, CANCELLED -> "57014";
      case UNREADABLE_VALUE, SPARK_FAILED -> "22000";
      case SUM_OVERFLOW -> "22003";
      case OUT_OF_MEMORY -> "53200";
      case INTERNAL_ERROR -> "XX000";
      case SOURCE_NOT_FOUND, SOURCE_UNREADABLE, UNREACHABLE, DAMAGED_FILE -> "58030";
      default -> error.code().kind() == ErrorCode.Kind.INVALID ? "42000" : "55000";
    };
  }

  private static final class Marker extends Exception {
    private static final long serialVersionUID = 1;
    private final SqlState state;

    Marker(SqlState state) {
      super(state.code, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
      this.state = state;
    }
  }
}
