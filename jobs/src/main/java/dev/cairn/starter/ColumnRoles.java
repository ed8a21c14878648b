package dev.cairn.starter;

import static dev.cairn.text.Sql.quote;
import static java.util.stream.Collectors.joining;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.starter.SourceProfile.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What each column is probably for.
 *
 * @param times the likeliest time of a row first
 * @param notes what the user should know about the guesses
 */
record ColumnRoles(
    List<Time> times,
    Optional<Column> key,
    List<Column> references,
    List<Column> categories,
    List<Column> amounts,
    List<String> notes) {
  private static final String KEY = "(.*_)?(id|key|uuid|guid)";
  private static final String LABEL =
      "(.*_)?(year|quarter|month|week|day|hour|minute|zip|postcode|code|no|number|status|type|lat|lon|lng|latitude|longitude)";
  private static final String SIDE_TIME =
      ".*(birth|dob|updat|modif|delet|expir|load|ingest|valid|due|end).*";

  /** Larger numbers are hashes or keys, and their sum would overflow. */
  private static final double LARGEST_AMOUNT = 1e15;

  /** A time, and the column that it is named after. */
  record Time(String name, String expr) {}

  /**
   * {@code time} is the column that the user chose. {@code unique} is asked about likely keys only.
   */
  static ColumnRoles of(SourceProfile profile, Optional<String> time, Predicate<Column> unique) {
    List<String> notes = new ArrayList<>();
    List<Column> keys = new ArrayList<>();
    List<Column> categories = new ArrayList<>();
    List<Column> amounts = new ArrayList<>();
    for (Column column : profile.columns()) {
      if (column.obstacle().isPresent()) {
        notes.add("Left out: " + column.obstacle().get());
      } else if (column.times().size() > 1) {
        notes.add(
            "Left out: '%s' may have the day or the month first. For a CSV file, run init again with --option dateFormat=d/M/yyyy or M/d/yyyy. Otherwise add a time dimension with the expr %s."
                .formatted(column.name(), String.join(" or ", column.times())));
      } else if (column.times().isEmpty()
          && (column.isNamed(KEY) || column.largest() > LARGEST_AMOUNT)) {
        keys.add(column);
      } else if (column.times().isEmpty() && !(column.isNamed("c[0-9]+") && column.values() == 0)) {
        (column.isNumber() && !column.isNamed(LABEL) ? amounts : categories).add(column);
      }
    }
    Optional<Column> key =
        keys.stream()
            .filter(column -> column.values() == profile.rows())
            .limit(1)
            .filter(unique)
            .findFirst();
    key.ifPresent(keys::remove);
    return new ColumnRoles(times(profile, time), key, keys, categories, amounts, notes);
  }

  private static List<Time> times(SourceProfile profile, Optional<String> chosen) {
    Predicate<Column> isChosen =
        column -> chosen.filter(column.name()::equalsIgnoreCase).isPresent();
    List<Column> columns =
        profile.columns().stream()
            .filter(column -> column.times().size() == 1)
            .sorted(
                Comparator.comparing((Column column) -> !isChosen.test(column))
                    .thenComparing(column -> column.isNamed(SIDE_TIME))
                    .thenComparing(column -> -column.values()))
            .toList();
    if (chosen.isPresent() && columns.stream().noneMatch(isChosen)) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--time names '%s', but the columns that hold times are: %s."
              .formatted(
                  chosen.get(),
                  columns.isEmpty()
                      ? "none"
                      : columns.stream().map(Column::name).collect(joining(", "))));
    }
    return columns.isEmpty()
        ? fromParts(profile).stream().toList()
        : columns.stream().map(column -> new Time(column.name(), column.times().get(0))).toList();
  }

  private static Optional<Time> fromParts(SourceProfile profile) {
    List<String> parts =
        Stream.of(Map.entry("year", 9999), Map.entry("month", 12), Map.entry("day", 31))
            .flatMap(
                part ->
                    profile.columns().stream()
                        .filter(
                            column ->
                                column.isNumber()
                                    && column.isNamed(part.getKey())
                                    && column.largest() <= part.getValue())
                        .limit(1))
            .map(column -> quote(column.name()))
            .toList();
    return parts.size() == 3
        ? Optional.of(new Time("date", "make_date(%s)".formatted(String.join(", ", parts))))
        : Optional.empty();
  }
}
