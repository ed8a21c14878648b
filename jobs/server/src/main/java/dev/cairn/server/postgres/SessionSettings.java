package dev.cairn.server.postgres;

import static java.util.Objects.requireNonNull;

import dev.cairn.server.sql.SqlState;
import dev.cairn.server.sql.VirtualTable;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What SET and SHOW work on. Tools set many things on connecting, so any name is taken. Those that
 * would change how values are written keep the server's own value, which the client is told.
 */
public final class SessionSettings {
  private static final int MOST = 200;
  private static final int LONGEST = 1_000;
  private static final String TIMEOUT = "statement_timeout";
  private static final Pattern TIME = Pattern.compile("\\s*(\\d{1,9})\\s*(ms|s|min|h|)\\s*");
  private static final Set<String> REPORTED =
      Set.of(
          "server_version",
          "server_encoding",
          "client_encoding",
          "DateStyle",
          "IntervalStyle",
          "TimeZone",
          "integer_datetimes",
          "standard_conforming_strings",
          "is_superuser",
          "application_name");
  private static final Map<String, String> SETTABLE =
      Map.of(
          "application_name",
          "",
          TIMEOUT,
          "0",
          "search_path",
          VirtualTable.SCHEMA,
          "extra_float_digits",
          "1");

  private final Map<String, String> fixed;
  private final Map<String, String> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> changes = new TreeMap<>();
  private Duration timeout = ChronoUnit.FOREVER.getDuration();

  SessionSettings(ZoneId zone, Map<String, String> startup) {
    this.fixed = defaults(zone);
    fixed.keySet().removeAll(SETTABLE.keySet());
    REPORTED.forEach(name -> changes.put(name, get(name)));
    Stream.of("application_name", TIMEOUT)
        .filter(startup::containsKey)
        .forEach(name -> set(name, requireNonNull(startup.get(name))));
    Pattern.compile(TIMEOUT + "=(\\w+)")
        .matcher(startup.getOrDefault("options", ""))
        .results()
        .forEach(option -> set(TIMEOUT, option.group(1)));
  }

  /** Returns what a new connection has, by names in any letter case. */
  public static Map<String, String> defaults(ZoneId zone) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(SETTABLE);
    all.putAll(
        Map.of(
            "server_version",
            "15.0",
            "server_version_num",
            "150000",
            "server_encoding",
            "UTF8",
            "client_encoding",
            "UTF8",
            "DateStyle",
            "ISO, MDY",
            "IntervalStyle",
            "postgres",
            "TimeZone",
            zone.getId(),
            "integer_datetimes",
            "on",
            "standard_conforming_strings",
            "on",
            "is_superuser",
            "off"));
    all.putAll(
        Map.of(
            "transaction_isolation",
            "read committed",
            "default_transaction_isolation",
            "read committed",
            "transaction_read_only",
            "on",
            "default_transaction_read_only",
            "on",
            "max_identifier_length",
            "128",
            "max_index_keys",
            "32",
            "lc_collate",
            "C",
            "lc_ctype",
            "C",
            "bytea_output",
            "hex"));
    return all;
  }

  String get(String name) {
    return Stream.of(fixed, own, SETTABLE)
        .map(values -> values.get(name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(
            () -> SqlState.UNKNOWN_OBJECT.error("There is no setting '%s'.".formatted(name)));
  }

  void set(String name, String value) {
    if (name.equalsIgnoreCase("standard_conforming_strings") && !value.matches("(?i)on|true|1")) {
      throw SqlState.NOT_SUPPORTED.error("standard_conforming_strings stays on.");
    }
    if (own.size() >= MOST || name.length() + value.length() > LONGEST) {
      throw SqlState.TOO_LARGE.error(
          "A connection can have %d settings, of %d characters each.".formatted(MOST, LONGEST));
    }
    if (name.equalsIgnoreCase(TIMEOUT)) {
      timeout = duration(value);
    }
    own.put(name, value);
    REPORTED.stream()
        .filter(name::equalsIgnoreCase)
        .forEach(reported -> changes.put(reported, get(reported)));
  }

  void reset(String name) {
    for (String each : name.equals("all") ? List.copyOf(own.keySet()) : List.of(name)) {
      Optional.ofNullable(SETTABLE.get(each)).ifPresent(value -> set(each, value));
      own.remove(each);
    }
  }

  Duration timeout() {
    return timeout;
  }

  /** Returns the values that the client has yet to be told. */
  Map<String, String> takeChanges() {
    Map<String, String> taken = changes.isEmpty() ? Map.of() : new TreeMap<>(changes);
    changes.clear();
    return taken;
  }

  private static Duration duration(String value) {
    Matcher time = TIME.matcher(value);
    if (!time.matches()) {
      throw SqlState.BAD_VALUE.error(
          "statement_timeout is a time such as '30s', or 0 for the server's own.");
    }
    long count = Long.parseLong(time.group(1));
    return count == 0
        ? ChronoUnit.FOREVER.getDuration()
        : Duration.of(
            count,
            Map.of("s", ChronoUnit.SECONDS, "min", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS)
                .getOrDefault(time.group(2), ChronoUnit.MILLIS));
  }
}
