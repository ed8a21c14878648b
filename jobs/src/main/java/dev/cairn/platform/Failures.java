package dev.cairn.platform;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.io.IOException;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSError;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Finds, in what Spark throws, the part that a user can act on. */
public final class Failures {
  private static final int MAX_DEPTH = 50;

  /** Spark Connect passes on a database's or a file system's exception as text. */
  private static final Pattern RELAYED =
      Pattern.compile("(java\\.(io|net|nio|sql)\\.[\\w.]+|[\\w.]+SQL\\w*)Exception: ");

  private Failures() {}

  public static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
  }

  /**
   * Returns whether Spark gave a failure, or any of its causes, an error class that matches a
   * pattern.
   */
  public static boolean hasErrorClass(Throwable failure, String pattern) {
    return causes(failure)
        .anyMatch(
            cause ->
                cause instanceof SparkThrowable spark
                    && String.valueOf(spark.getErrorClass()).matches(pattern));
  }

  /** Returns the failure as a user's error, or nothing if it looks like a bug. */
  public static Optional<UserError> explain(Throwable failure) {
    Optional<UserError> own =
        causes(failure).filter(UserError.class::isInstance).map(UserError.class::cast).findFirst();
    if (own.isPresent()) {
      return own;
    }
    if (causes(failure).anyMatch(OutOfMemoryError.class::isInstance)) {
      return Optional.of(
          new UserError(
              ErrorCode.OUT_OF_MEMORY,
              "Spark ran out of memory. Give it more (CAIRN_MEMORY when embedded), or lower cairn.batch.size-per-core."));
    }
    return causes(failure)
        .filter(Failures::isExternal)
        .reduce((outer, inner) -> inner)
        .map(cause -> describe(cause, failure));
  }

  /** Returns a failure's message for a user, or its class and message if it looks like a bug. */
  public static String message(Throwable failure) {
    return explain(failure).map(UserError::getMessage).orElseGet(failure::toString);
  }

  /** Returns a failure's code, which for a bug is {@link ErrorCode#INTERNAL_ERROR}. */
  public static ErrorCode code(Throwable failure) {
    return explain(failure).map(UserError::code).orElse(ErrorCode.INTERNAL_ERROR);
  }

  /**
   * Runs Spark work. If it fails because of the data or the SQL, the message starts with {@code
   * context}.
   */
  public static <T> T during(String context, Supplier<T> work) {
    try {
      return work.get();
    } catch (UserError e) {
      throw e;
    } catch (Exception | FSError e) {
      // Scala throws checked exceptions without declaring them, and Hadoop an error on a full disk.
      Optional<UserError> known = explain(e);
      if (known.isEmpty()) {
        throw e;
      }
      throw new UserError(known.get().code(), context + ": " + known.get().getMessage(), e);
    }
  }

  /** Returns the error for a write that failed. A full disk's own message names no path. */
  public static UserError notWritten(Object path, IOException cause) {
    return new UserError(
        ErrorCode.WRITE_FAILED, "%s was not written: %s".formatted(path, cause), cause);
  }

  private static UserError describe(Throwable cause, Throwable failure) {
    String message = brief(cause);
    String marker = ErrorCode.UNREADABLE_VALUE.marker();
    if (message.contains(marker)
        || causes(failure)
            .anyMatch(
                one -> one instanceof DateTimeException || one instanceof NumberFormatException)) {
      return new UserError(ErrorCode.UNREADABLE_VALUE, message.replace(marker, ""), failure);
    }
    return new UserError(
        cause instanceof AnalysisException ? ErrorCode.INVALID_SQL : ErrorCode.SPARK_FAILED,
        message,
        failure);
  }

  private static boolean isExternal(Throwable cause) {
    return cause instanceof AnalysisException
        || cause instanceof IOException
        || cause instanceof SQLException
        || (cause instanceof SparkThrowable
            && RELAYED.matcher(String.valueOf(cause.getMessage())).lookingAt())
        // The BigQuery connector's, which may not be on the class path.
        || cause.getClass().getName().startsWith("com.google.cloud.")
        || cause instanceof ArithmeticException
        || cause instanceof DateTimeException
        // What raise_error throws on Spark 3.5.
        || (cause.getClass() == RuntimeException.class && isFrom(cause, "expressions"))
        // A CSV header that does not fit the declared schema.
        || (cause instanceof IllegalArgumentException && isFrom(cause, "csv"))
        || (cause instanceof SparkThrowable spark
            && spark.getErrorClass() != null
            && !spark.isInternalError());
  }

  private static boolean isFrom(Throwable cause, String catalystPackage) {
    return cause.getStackTrace().length > 0
        && cause
            .getStackTrace()[0]
            .getClassName()
            .startsWith("org.apache.spark.sql.catalyst." + catalystPackage);
  }

  /** Drops the query plan, and any advice to turn bad values into NULL. */
  private static String brief(Throwable cause) {
    String message =
        cause instanceof AnalysisException analysis
            ? analysis.getSimpleMessage()
            : String.valueOf(cause.getMessage());
    return message
        .replaceAll("(?s)\\s*(== SQL|SQLSTATE:|\\n\\tat ).*", "")
        .replaceAll(
            "\\s*If necessary set \\S+ to \\S+( \\([^)]*\\))? to bypass this error[^.]*\\.", "")
        .replaceAll(
            "\\s*(Parse Mode: FAILFAST\\. )?To process malformed records as null[^.]*\\.", "")
        .replaceAll("; line \\d+ pos \\d+$", "")
        .strip();
  }
}
