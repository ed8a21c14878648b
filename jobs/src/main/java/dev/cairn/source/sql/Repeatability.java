package dev.cairn.source.sql;

import dev.cairn.catalyst.Volatility;
import dev.cairn.platform.RequestContext;
import dev.cairn.platform.Session;
import dev.cairn.text.SqlTokens;
import java.util.Collections;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Decides whether a query gives the same result whenever its tables have the same rows.
 *
 * <p>Spark's analysis knows the types, and so whether {@code 'today'} is text or a time. The words
 * of the query count too: analysis takes any user's function for repeatable, and has already turned
 * {@code DATE 'today'} or {@code TIMESTAMP AS OF now()} into a constant. Spark Connect shows no
 * plan, so there the words alone decide, and what may be a time counts as one.
 */
public final class Repeatability {
  static final Set<String> CLOCKS =
      Set.of(
          "now", "curdate", "current_date", "current_time", "current_timestamp", "localtimestamp");

  /** These have a value of their own for each row. */
  private static final Set<String> CHANCE =
      Set.of(
          "rand",
          "randn",
          "random",
          "randstr",
          "uniform",
          "uuid",
          "shuffle",
          "monotonically_increasing_id",
          "spark_partition_id",
          "input_file_name",
          "input_file_block_start",
          "input_file_block_length",
          "reflect",
          "try_reflect",
          "java_method");

  private static final Pattern OUTSIDE =
      Pattern.compile(
          "(current_|session_)?user|is_(account_group_)?member|http_request|(try_)?secret|ai_.*");

  /** Any other, such as {@code table_changes} or {@code read_files}, reads what is not tracked. */
  private static final Pattern SELF_CONTAINED =
      Pattern.compile(
          "range|stack|json_tuple|(explode|posexplode|inline|variant_explode)(_outer)?");

  private static final Pattern CLOCK_KEYWORD =
      Pattern.compile("\\bcurrent_(date|time|timestamp)(?!\\w)");
  private static final Pattern CHANGING_SYNTAX =
      Pattern.compile(
          "\\b(current_user|tablesample|unix_timestamp \\( \\))(?!\\w)|\\bidentifier \\(|\\b(date|timestamp(_[ln]tz)?) r?['\"]\\s*(%s|%s)"
              .formatted(Volatility.CLOCK_WORDS, Volatility.TIME_OF_DAY.toLowerCase(Locale.ROOT)));
  private static final Pattern CLOCK_TEXT =
      Pattern.compile("(?i)['\"]\\s*(" + Volatility.CLOCK_WORDS + ")(\\s+[\\w/+:-]+)?\\s*['\"]");

  /** Time travel, and the number or the day that it names if that is all. */
  private static final Pattern TRAVEL =
      Pattern.compile(
          "\\b(?:(?:system_)?version as of( \\d+| ['\"]\\d+['\"])?"
              + "|(?:timestamp|system_time) as of(?: (?:date |timestamp )?['\"](\\d{4}-\\d\\d-\\d\\d)[^'\"]*+['\"](?! [-+|]))?)");

  private final Session session;
  private final ParsedSql sql;
  private final Supplier<Dataset<Row>> analysed;

  /** {@code analysed} gives the query over views that {@code Session#view} made. */
  public Repeatability(Session session, ParsedSql sql, Supplier<Dataset<Row>> analysed) {
    this.session = session;
    this.sql = sql;
    this.analysed = analysed;
  }

  /** Returns whether SQL has text that is the clock if it meets a time. This needs no Spark. */
  public static boolean dependsOnTypes(String sql) {
    return CLOCK_TEXT.matcher(sql).find();
  }

  /**
   * Returns whether SQL has a word that can make it give other rows within one day. This needs no
   * Spark.
   */
  public static boolean variesWithinDay(String sql) {
    return usesChance(sql)
        || dependsOnTypes(sql)
        || SqlTokens.names(sql).stream()
            .anyMatch(
                word ->
                    word.equals("unix_timestamp")
                        || (CLOCKS.contains(word) && !word.endsWith("date")));
  }

  /** Returns whether a filter decides for each row, and so not alike for the rows of a group. */
  public static boolean usesChance(String filter) {
    return !Collections.disjoint(SqlTokens.names(filter), CHANCE);
  }

  /**
   * Returns whether a filter is sure to decide alike each time that it meets the same values. Spark
   * cannot tell that of a user's function, so none counts as sure.
   */
  public static boolean decidesAlike(Session session, String filter) {
    Set<String> calls;
    try {
      calls = new ParsedSql("SELECT " + filter).calls();
    } catch (Exception e) {
      // Whatever runs the query names its mistake better.
      return false;
    }
    return !usesChance(filter) && calls.stream().allMatch(session::isBuiltIn);
  }

  public boolean holds() {
    return holdsButForTheClock()
        && Collections.disjoint(sql.calls(), CLOCKS)
        && !has(CLOCK_KEYWORD)
        && !plan()
            .map(rows -> Volatility.readsClock(rows, Session.VIEW_PREFIX))
            .orElseGet(() -> dependsOnTypes(SqlTokens.canonical(sql.text())));
  }

  /** The uses of the clock that this lets pass all show in the plan. */
  public boolean holdsButForTheClock() {
    return sql.calls().stream()
            .allMatch(
                name ->
                    !CHANCE.contains(name)
                        && !OUTSIDE.matcher(name).matches()
                        && session.isBuiltIn(name))
        && sql.tableCalls().stream().allMatch(SELF_CONTAINED.asMatchPredicate())
        && !has(CHANGING_SYNTAX)
        && !travelsToMovingTarget()
        && plan()
            .filter(rows -> Volatility.readsChanceOrSession(rows, Session.VIEW_PREFIX))
            .isEmpty();
  }

  /**
   * A branch or a tag can move, and a time that has yet to pass in some zone means the latest
   * version.
   */
  private boolean travelsToMovingTarget() {
    if (sql.mentions().stream().noneMatch(ParsedSql.Mention::timeTravel)) {
      return false;
    }
    String yesterday = RequestContext.today(session.zone()).minusDays(1).toString();
    return TRAVEL
        .matcher(SqlTokens.canonical(sql.text()).toLowerCase(Locale.ROOT))
        .results()
        .anyMatch(
            travel ->
                travel.group(1) == null
                    && (travel.group(2) == null || travel.group(2).compareTo(yesterday) >= 0));
  }

  private boolean has(Pattern words) {
    return words.matcher(SqlTokens.canonical(sql.text()).toLowerCase(Locale.ROOT)).find();
  }

  private Optional<Dataset<Row>> plan() {
    try {
      return !session.capabilities().sparkInternals()
          ? Optional.empty()
          : Optional.of(analysed.get());
    } catch (Exception e) {
      // Whatever runs the query names its mistake better.
      RequestContext.checkNotCancelled();
      return Optional.empty();
    }
  }
}
