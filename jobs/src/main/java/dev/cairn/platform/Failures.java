package dev.cairn.platform;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.platform.storage.StorageFailure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.List;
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

  private static final Pattern NO_METASTORE = Pattern.compile("Could not connect to meta ?store");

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

  /** Returns whether a class, a method or a field was not as the code that uses it expects. */
  public static boolean isUnlinked(Throwable failure) {
    return causes(failure)
        .anyMatch(
            cause ->
                cause instanceof LinkageError && !(cause instanceof ExceptionInInitializerError));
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
    if (isUnlinked(failure)) {
      Throwable missing =
          causes(failure).filter(LinkageError.class::isInstance).findFirst().orElseThrow();
      return Optional.of(
          new UserError(
              ErrorCode.MISSING_LIBRARY,
              "This Spark lacks something that Cairn cannot do without: " + missing,
              failure));
    }
    if (isUnreachable(failure)) {
      return Optional.of(
          unreachable(
              causes(failure)
                  .filter(StorageFailure.class::isInstance)
                  .map(Throwable::getMessage)
                  .findFirst()
                  .orElse("A server"),
              failure));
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

  /** Returns whether a server did not answer. Hive's client passes that on as text. */
  public static boolean isUnreachable(Throwable failure) {
    return causes(failure).noneMatch(SQLException.class::isInstance)
        && causes(failure)
            .anyMatch(
                cause ->
                    cause instanceof ConnectException
                        || cause instanceof UnknownHostException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof SocketTimeoutException
                        || NO_METASTORE.matcher(String.valueOf(cause.getMessage())).lookingAt());
  }

  /** {@code what} starts the sentence, and names the store or the catalog. */
  public static UserError unreachable(String what, Throwable failure) {
    List<String> said =
        causes(failure)
            .filter(cause -> cause instanceof IOException || cause.getCause() == null)
            .map(Failures::brief)
            .toList();
    return new UserError(
        ErrorCode.UNREACHABLE,
        "%s cannot be reached: %s%nWhat was committed stays. Check the address, and run again once it answers."
            .formatted(what, said.get(0)),
        failure);
  }

  /** Returns the error for a write that failed. A full disk's own message names no path. */
  public static UserError notWritten(Object path, IOException cause) {
    return isUnreachable(cause)
        ? unreachable(path.toString(), cause)
        : new UserError(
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
        // Those of libraries that may not be on the class path.
        || cause.getClass().getName().startsWith("com.google.cloud.")
        || cause.getClass().getName().startsWith("org.apache.iceberg.")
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
