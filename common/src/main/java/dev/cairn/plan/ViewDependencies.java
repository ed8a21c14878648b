package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.cairn.model.TableName;
import dev.cairn.resolve.DayMapping;
import dev.cairn.time.DaySet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the plan of a view's SQL shows: its columns, and which rows of each table a day of it reads.
 * It is kept beside the table, so that a run with nothing to do needs no Spark.
 *
 * @param basis a hash of the SQL, the settings and the tables' columns that this holds for
 * @param columns the type of each column, in order
 * @param stamps the columns that only hold the time of the run
 * @param dayColumn the column that says which day a row is of, or empty
 * @param day SQL for that day
 * @param repeatable whether the same versions of the tables always give the same rows
 * @param together whether a day's rows depend on the range that the query is run for
 * @param sourced whether only days with rows in a timed table can have rows, unlike with a calendar
 * @param obstacle why a day cannot be computed from its own input days, or empty
 */
public record ViewDependencies(
    String basis,
    Map<String, String> columns,
    List<String> stamps,
    String dayColumn,
    String day,
    List<Read> reads,
    boolean repeatable,
    boolean together,
    boolean sourced,
    String obstacle) {
  /** An offset that reaches every earlier or later day. */
  public static final int ENDLESS = 4_000_000;

  /** The column of a joined table's query that has the time by which its rows expire. */
  public static final String JOINED_TIME = "__cairn_time";

  /** How the rows of a table reach the days of the view. */
  public enum Role {
    /**
     * The view's day {@code d} reads the rows whose time is from {@code d + from} to {@code d +
     * to}.
     */
    TIMED,
    /** A row reaches the days of the timed rows that it is joined to. */
    JOINED,
    /** Any row may reach any day. */
    WHOLE
  }

  /**
   * The day by which a table's rows expire, where that is not the time that a read follows.
   *
   * @param day SQL over the table
   * @param from with {@code to}, the offsets of such days from the time that the read follows
   */
  public record Age(String day, int from, int to) {}

  /**
   * One use of a table.
   *
   * @param table its name, as SQL
   * @param query for a joined table, SQL that pairs its rows with the times of those they join
   * @param time SQL over the table or the query
   * @param untimed whether a row without a time may reach any day
   * @param age only looked for where a retention applies
   */
  public record Read(
      String table,
      Role role,
      String query,
      String time,
      List<String> columns,
      int from,
      int to,
      boolean untimed,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Age age) {
    public Read(
        String table,
        Role role,
        String query,
        String time,
        List<String> columns,
        int from,
        int to,
        boolean untimed) {
      this(table, role, query, time, columns, from, to, untimed, null);
    }

    /** Places every row on one day, so that it changes if any row does. */
    public static Read whole(String table, List<String> columns) {
      return new Read(
          table, Role.WHOLE, "", "DATE '2000-01-01'", columns, 0, 0, /* untimed= */ true);
    }

    public Read aged(Age by) {
      return new Read(table, role, query, time, columns, from, to, untimed, by);
    }

    /** Returns the same rows, placed on the days by which they expire. */
    Optional<Read> byAge() {
      return Optional.ofNullable(age)
          .map(
              by ->
                  new Read(
                      table,
                      role,
                      query,
                      by.day(),
                      columns,
                      from + by.from(),
                      to + by.to(),
                      untimed));
    }

    public TableName name() {
      return TableName.parse(table).orElseThrow();
    }

    public DayMapping reach() {
      if (role == Role.WHOLE) {
        return DayMapping.EVERY_DAY;
      }
      if (from == 0 && to == 0 && !untimed) {
        return DayMapping.SAME_DAY;
      }

      return DayMapping.of(
          days -> days.stretch(day -> day.plusDays(from), day -> day.plusDays(to)),
          days ->
              untimed && days.hasUntimed()
                  ? DaySet.ALL
                  : days.minus(DaySet.UNTIMED)
                      .stretch(day -> day.minusDays(to), day -> day.minusDays(from)));
    }
  }

  public ViewDependencies {
    columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    stamps = List.copyOf(stamps);
    reads = List.copyOf(reads);
  }

  public List<Read> reads(Role role) {
    return reads.stream().filter(read -> read.role() == role).toList();
  }

  /** Returns the same with every table read whole. */
  public ViewDependencies withoutDays(String why) {
    List<Read> whole =
        reads.stream().map(read -> Read.whole(read.table(), read.columns())).distinct().toList();
    return new ViewDependencies(
        basis,
        columns,
        stamps,
        dayColumn,
        day,
        whole,
        repeatable,
        together,
        /* sourced= */ false,
        why);
  }
}
