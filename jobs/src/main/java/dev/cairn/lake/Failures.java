package dev.cairn.lake;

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

  /** Returns the failure as a user's error, or nothing if it looks like a bug. */
  public static Optional<UserError> explain(Throwable failure) {
    Optional<UserError> own =
        causes(failure).filter(UserError.class::isInstance).map(UserError.class::cast).findFirst();
    if (own.isPresent()) {
      return own;
    }
    if (causes(failure).anyMatch(OutOfMemoryError.class::isInstance)) {
      return Optional.of(
          UserError.refused(
              "Spark ran out of memory. Give it more (CAIRN_MEMORY when embedded), or lower cairn.batch.size-per-core."));
    }
    return causes(failure)
        .filter(Failures::isExternal)
        .reduce((outer, inner) -> inner)
        .map(
            cause ->
                new UserError(
                    cause instanceof AnalysisException
                        ? UserError.Kind.INVALID
                        : UserError.Kind.REFUSED,
                    brief(cause),
                    failure));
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
      throw new UserError(known.get().kind(), context + ": " + known.get().getMessage(), e);
    }
  }

  /** Returns the error for a write that failed. A full disk's own message names no path. */
  public static UserError notWritten(Object path, IOException cause) {
    return new UserError(
        UserError.Kind.REFUSED, "%s was not written: %s".formatted(path, cause), cause);
  }

  /** Returns whether a failure comes from a value in the data, and not from reaching the data. */
  public static boolean isAboutValues(UserError failure) {
    return causes(failure)
            .anyMatch(
                cause ->
                    cause instanceof DateTimeException || cause instanceof NumberFormatException)
        || failure.getMessage().contains("has a time that cannot be read");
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
