package dev.cairn.store;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Names one run. Ids sort by time. */
public record RunId(String id) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  public RunId {
    if (!id.matches("[\\w-]+")) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "'%s' is not a run id. cairn history lists them.".formatted(id));
    }
  }

  public static RunId next() {
    return new RunId(
        TIME.format(Instant.now()) + "-" + UUID.randomUUID().toString().substring(0, 6));
  }

  /** Returns the user, machine and process of this run. */
  static String who() {
    String machine =
        Stream.of("HOSTNAME", "COMPUTERNAME")
            .map(System::getenv)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("unknown");
    return System.getProperty("user.name")
        + "@"
        + machine
        + ", process "
        + ProcessHandle.current().pid();
  }
}
