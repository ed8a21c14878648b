package dev.cairn.server.sql;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.UserError;
import dev.cairn.text.Spelling;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a client may call, and their SQL in Spark. Each is pure, and none makes a
 * value much larger than its inputs or takes much longer than reading them.
 */
public final class Functions {
  static final Set<String> AGGREGATES =
      Set.of("measure", "agg", "sum", "avg", "min", "max", "count");
  static final Set<String> WINDOWS =
      Set.of("row_number", "rank", "dense_rank", "lag", "lead", "first_value", "last_value");

  /** Those whose text is as long as all of their arguments. */
  static final Set<String> JOINING = Set.of("||", "concat");

  static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=", "<=>", "in");

  static final Map<String, String> DATE_PARTS =
      Map.ofEntries(
          Map.entry("year", "year(%s)"),
          Map.entry("isoyear", "date_part('YEAROFWEEK', %s)"),
          Map.entry("quarter", "quarter(%s)"),
          Map.entry("month", "month(%s)"),
          Map.entry("week", "weekofyear(%s)"),
          Map.entry("day", "dayofmonth(%s)"),
          Map.entry("doy", "dayofyear(%s)"),
          Map.entry("isodow", "(weekday(%s) + 1)"),
          Map.entry("hour", "hour(%s)"),
          Map.entry("minute", "minute(%s)"),
          Map.entry("second", "date_part('SECOND', CAST(%s AS TIMESTAMP))"),
          Map.entry("epoch", "(unix_micros(CAST(%s AS TIMESTAMP)) / 1000000)"));

  private static final Set<String> TESTS =
      Set.of("and", "or", "not", "is null", "like", "ilike", "starts_with");
  private static final int ANY = Integer.MAX_VALUE;
  private static final int MOST_WILDCARDS = 6;
  private static final int MOST_PLACES = 38;

  private record Function(String spark, int least, int most) {}

  /** By PostgreSQL's names. {@link SparkSql} writes those that have no name of Spark's here. */
  private static final Map<String, Function> SCALAR = scalars();

  /** What a filter in Spark's SQL may call besides the same. */
  private static final Set<String> SPARK_ONLY =
      Set.of(
          ("add_months between contains curdate current_date current_timestamp date date_add date_format date_part date_sub date_trunc dateadd datediff day"
                  + " dayofmonth dayofweek dayofyear double endswith extract hour if ifnull int isnotnull isnull last_day lcase locate make_date minute month months_between now nvl quarter second"
                  + " string substr timestamp to_date to_timestamp trim trunc try_divide ucase weekday weekofyear year concat")
              .split(" ", -1));

  private static final Pattern PATTERN_PART =
      Pattern.compile("YYYY|YY|MM|Mon|DD|Dy|HH24|MI|SS|MS|US|Q|[-/:., ]|\"[\\w -]*\"");
  private static final Map<String, String> PATTERNS =
      Map.of(
          "YYYY", "yyyy", "YY", "yy", "Mon", "MMM", "DD", "dd", "Dy", "EEE", "HH24", "HH", "MI",
          "mm", "SS", "ss", "MS", "SSS", "US", "SSSSSS");

  private Functions() {}

  private static Map<String, Function> scalars() {
    Map<String, Function> all = new HashMap<>();
    Stream.of(
            "abs",
            "ceil",
            "ceiling",
            "floor",
            "sign",
            "sqrt",
            "exp",
            "ln",
            "log10",
            "lower",
            "upper",
            "initcap",
            "length",
            "char_length")
        .forEach(name -> all.put(name, new Function(name, 1, 1)));
    Stream.of("mod", "pow", "power", "nullif", "left", "right")
        .forEach(name -> all.put(name, new Function(name, 2, 2)));
    Stream.of("coalesce", "greatest", "least")
        .forEach(name -> all.put(name, new Function(name, 1, ANY)));
    Stream.of("date_trunc", "date_part", "to_char", "to_date")
        .forEach(name -> all.put(name, new Function("", 2, 2)));
    Stream.of("ltrim", "rtrim").forEach(name -> all.put(name, new Function(name, 1, 2)));
    all.putAll(
        Map.of(
            "btrim", new Function("btrim", 1, 2),
            "round", new Function("round", 1, 2),
            "log", new Function("log10", 1, 1),
            "substring", new Function("substring", 2, 3),
            "substr", new Function("substring", 2, 3),
            "split_part", new Function("split_part", 3, 3),
            "strpos", new Function("instr", 2, 2),
            "starts_with", new Function("startswith", 2, 2),
            "make_date", new Function("make_date", 3, 3),
            "to_timestamp", new Function("timestamp_seconds", 1, 2)));
    all.putAll(
        Map.of(
            "concat",
            new Function("", 1, ANY),
            "trunc",
            new Function("", 1, 1),
            "now",
            new Function("", 0, 0)));
    return Map.copyOf(all);
  }

  static void requireKnown(String name) {
    if (!SCALAR.containsKey(name)) {
      throw unknown(name);
    }
  }

  static void requireArguments(String name, int count) {
    Function function = requireNonNull(SCALAR.get(name));
    if (count < function.least() || count > function.most()) {
      throw SqlState.UNKNOWN_FUNCTION.error(
          "%s() does not take %d arguments here.".formatted(name, count));
    }
  }

  static String sparkName(String name) {
    return requireNonNull(SCALAR.get(name), name).spark();
  }

  /** Returns whether a filter in Spark's SQL may call a function. */
  public static boolean allowedInSpark(String name) {
    return SPARK_ONLY.contains(name)
        || SCALAR.values().stream()
            .anyMatch(function -> !name.isEmpty() && function.spark().equals(name));
  }

  public static UserError unknown(String name) {
    return SqlState.UNKNOWN_FUNCTION.error(
        "The function '%s' is not among those that a client may call.%s"
            .formatted(name, Spelling.hint(name, SCALAR.keySet())));
  }

  /** Returns whether a value only says something about its inputs, as a test or a count does. */
  static boolean forgetsItsInputs(Expr value) {
    return (value instanceof Expr.Call call
            && (COMPARISONS.contains(call.name()) || TESTS.contains(call.name())))
        || (value instanceof Expr.Aggregate aggregate && aggregate.name().equals("count"))
        || (value instanceof Expr.Window window && window.name().equals("count"));
  }

  /**
   * Matching takes a power of the text's length that grows with the wildcards, and cannot be
   * cancelled.
   */
  public static void requireQuickPattern(String pattern, boolean overColumn) {
    if (!overColumn || StringUtils.countMatches(pattern, '%') > MOST_WILDCARDS) {
      throw SqlState.NOT_ALLOWED.error(
          "LIKE takes a column, which may be in upper or lower case, and a pattern with up to %d %% signs."
              .formatted(MOST_WILDCARDS));
    }
  }

  /** Rounding to a billion places would make a number of that many digits. */
  public static void requireFewPlaces(@Nullable Object places) {
    if (!(places instanceof Number number) || Math.abs(number.doubleValue()) > MOST_PLACES) {
      throw SqlState.NOT_ALLOWED.error(
          "round() takes a plain number of places, up to %d.".formatted(MOST_PLACES));
    }
  }

  /** Returns a pattern of {@code to_char} as one of Spark's. */
  static String datePattern(String pattern) {
    if (!PATTERN_PART.matcher(pattern).replaceAll("").isEmpty()) {
      throw SqlState.NOT_SUPPORTED.error(
          "A pattern of a time is made of YYYY, YY, Q, MM, Mon, DD, Dy, HH24, MI, SS, MS and US.");
    }
    return PATTERN_PART
        .matcher(pattern)
        .replaceAll(part -> PATTERNS.getOrDefault(part.group(), part.group().replace('"', '\'')));
  }
}
