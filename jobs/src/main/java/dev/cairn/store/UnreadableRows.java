package dev.cairn.store;

import static dev.cairn.text.Sql.literal;
import static dev.cairn.text.Sql.quote;

import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The rows that Spark cannot read of a table whose files are out of reach. A table skips a file by
 * the times in it, so the days that a damaged file does not span can be found by reading them.
 *
 * @param file one of the damaged files
 * @param days for each column of times, the days that the damaged files may span
 */
record UnreadableRows(String file, Map<String, DaySet> days) {
  private static final Pattern FILE =
      Pattern.compile("[^\\s\"'\\[(]*/[^\\s\"'/]+\\.(parquet|bin)\\b");

  /** Spark Connect passes these on as text. An outage is none of them, and may pass. */
  private static final Pattern DAMAGE =
      Pattern.compile(
          "FileNotFoundException|FILE_NOT_EXIST|EOFException|ChecksumException|ParquetDecodingException|is not a Parquet file");

  /** Returns the file that a failure blames for being lost, cut or garbled. */
  static Optional<String> fileIn(Throwable failure) {
    String text = Failures.causes(failure).map(String::valueOf).collect(Collectors.joining("\n"));
    return DAMAGE.matcher(text).find()
        ? FILE.matcher(text).results().map(MatchResult::group).findFirst()
        : Optional.empty();
  }

  /** Reads all the rows, and returns whether that meets a damaged file. */
  static boolean isIn(Dataset<Row> rows) {
    return damageIn(rows).isPresent();
  }

  /** Reads all the rows. {@code held} is where to look for the ends of the damage. */
  static Optional<UnreadableRows> of(Dataset<Row> rows, DaySet held) {
    return damageIn(rows)
        .map(
            file -> {
              Map<String, DaySet> days = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
              Arrays.stream(rows.schema().fields())
                  .filter(field -> field.dataType().typeName().matches("date|timestamp(_ntz)?"))
                  .forEach(field -> days.put(field.name(), span(rows, field.name(), held)));
              return new UnreadableRows(file, days);
            });
  }

  DaySet days(Optional<String> time) {
    return time.map(days::get).orElse(DaySet.ALL);
  }

  /** Returns a condition under which Spark reads no damaged file. */
  String sound() {
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("FALSE");
    days.forEach((column, lost) -> any.add(within(column, lost.complement())));
    return any.toString();
  }

  private static DaySet span(Dataset<Row> rows, String column, DaySet held) {
    Predicate<DaySet> sound = days -> damageIn(rows.where(within(column, days))).isEmpty();
    DaySet dated = held.minus(DaySet.UNTIMED);
    if (dated.isEmpty()) {
      return DaySet.ALL;
    }
    DayRange all = dated.hull().ranges().get(0);
    DaySet found =
        Stream.of(soundEnd(all, End.START, sound), soundEnd(all, End.FINISH, sound))
            .reduce(DaySet.NONE, DaySet::plus);
    return found.plus(sound.test(DaySet.UNTIMED) ? DaySet.UNTIMED : DaySet.NONE).complement();
  }

  /** Returns the sound days at one end of a range, by halving what is in doubt. */
  private static DaySet soundEnd(DayRange range, End end, Predicate<DaySet> sound) {
    boolean start = end == End.START;
    DaySet found = DaySet.NONE;
    long first = range.first().toEpochDay();
    long last = range.last().toEpochDay();
    while (first <= last) {
      long middle = Math.floorDiv(first + last, 2);
      DaySet half =
          DaySet.between(
              LocalDate.ofEpochDay(start ? first : middle),
              LocalDate.ofEpochDay(start ? middle : last));
      boolean readable = sound.test(half);
      found = readable ? found.plus(half) : found;
      if (readable == start) {
        first = middle + 1;
      } else {
        last = middle - 1;
      }
    }
    return found;
  }

  private enum End {
    START,
    FINISH
  }

  /** Compares the bare column, since a table skips no file by a cast of it. */
  private static String within(String column, DaySet days) {
    String name = quote(column);
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("FALSE");
    if (days.hasUntimed()) {
      any.add(name + " IS NULL");
    }
    for (DayRange range : days.minus(DaySet.UNTIMED).ranges()) {
      any.add(
          name
              + " >= "
              + literal(range.first())
              + (range.last().equals(DayRange.MAX)
                  ? ""
                  : " AND " + name + " < " + literal(range.last().plusDays(1))));
    }
    return any.toString();
  }

  private static Optional<String> damageIn(Dataset<Row> rows) {
    try {
      rows.selectExpr("max(length(to_json(struct(*))))").collectAsList();
      return Optional.empty();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      RequestContext.checkNotCancelled();
      if (fileIn(e).isEmpty()) {
        throw e;
      }
      return fileIn(e);
    }
  }
}
