package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which rows each point of a time spine reads, as a window or an offset decides. */
sealed interface TimeShift {
  String hash();

  /** Returns the unit that it counts in. */
  Grain unit();

  /** Returns the reach from points to rows that are both by {@code grain}. */
  DayMapping reach(Grain grain);

  /** Returns a FROM clause that joins the points, as {@code p}, to the rows, as {@code r}. */
  String join(String points, String rows, Grain grain, SqlBuilder script);

  /** Returns the custom grain within whose periods each point reads, if there is one. */
  default Optional<CustomPeriodRows> periods() {
    return Optional.empty();
  }

  /**
   * Returns what the join reads besides the points and the rows, given the reach from the result to
   * the points.
   */
  default Stream<SourceUse> inputs(DayMapping reach) {
    return periods().stream()
        .flatMap(periods -> periods.inputs(reach.then(CustomPeriodRows.TO_DATE)));
  }

  /**
   * Returns the scope of the rows that some points read. A spine may narrow what {@code reach}
   * gives.
   */
  default TimeScope scopeOfRows(
      TimeScope points, DayMapping reach, Grain grain, SourceRelations relations) {
    TimeScope rows = points.through(reach);
    return periods()
        .filter(unused -> !rows.untimed())
        .map(
            periods ->
                rows.on(
                    rows.days().intersect(periods.touched(points.days(), relations).widen(grain))))
        .orElse(rows);
  }

  /** Returns whether it moves all rows of a period to one point. */
  default boolean movesWholePeriods() {
    return false;
  }

  /** Those of a cumulative metric's window. */
  record Window(Optional<Span> length, Optional<TimeBucket> toDate) implements TimeShift {
    @Override
    public Grain unit() {
      return length.map(Span::unit).or(() -> toDate.map(TimeBucket::needs)).orElse(Grain.DAY);
    }

    @Override
    public Optional<CustomPeriodRows> periods() {
      return toDate
          .filter(TimeBucket.Custom.class::isInstance)
          .map(custom -> new CustomPeriodRows((TimeBucket.Custom) custom));
    }

    @Override
    public String hash() {
      return Hashes.of(
          "window",
          length.map(SpanArithmetic::canonical).orElse(""),
          toDate.map(TimeBucket::hash).orElse(""));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return length
          .filter(span -> grain.finerThan(Grain.DAY) || span.unit().finerThan(Grain.DAY))
          .map(SpanArithmetic::behind)
          .or(() -> periods().map(unused -> CustomPeriodRows.TO_DATE))
          .orElseGet(
              () ->
                  new Formula.Window(length, toDate.map(TimeBucket::needs), Optional.empty())
                      .reach());
    }

    @Override
    public String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      String upToPoint = "r.%1$s <= p.%1$s".formatted(time);
      String withStarts =
          periods()
              .map(
                  periods ->
                      script.step(
                          "points",
                          SqlBuilder.select(
                              List.of("p.*", "s." + CustomPeriodRows.START),
                              periods.joinedTo(points, time, grain, script))))
              .orElse(points);
      Optional<String> start =
          length
              .map(span -> SpanArithmetic.minus("p." + time, grain, span))
              .or(() -> periods().map(unused -> "p." + CustomPeriodRows.START))
              .or(
                  () ->
                      toDate.map(
                          period -> SpanArithmetic.start("p." + time, grain, period.needs())));
      if (start.isEmpty()) {
        return "%s p\nJOIN %s r ON %s".formatted(points, rows, upToPoint);
      }
      // Each point is listed under the months of its window, so that the join has an equality.
      String months =
          "explode(sequence(%s, %s, INTERVAL 1 MONTH)) AS window__month"
              .formatted(month(start.get()), month("p." + time));
      return "%s p\nJOIN %s r ON p.window__month = %s\n  AND r.%s %s %s AND %s"
          .formatted(
              script.step("windows", SqlBuilder.select(List.of("p.*", months), withStarts + " p")),
              rows,
              month("r." + time),
              time,
              length.isPresent() ? ">" : ">=",
              start.get(),
              upToPoint);
    }

    private static String month(String time) {
      return TimeSql.truncate(time, SourceRelations.TimeType.TIMESTAMP, Grain.MONTH);
    }
  }

  /** A move to a single earlier time. */
  sealed interface Back extends TimeShift {
    /** Returns the time that the point {@code time} reads. */
    String earlier(String time, Grain grain);

    /**
     * Returns a FROM clause that joins the points, as {@code p}, to the rows, as {@code r}, by a
     * column that both have.
     */
    default String joinBy(String time, String points, String rows, Grain grain, SqlBuilder script) {
      return "%s\nJOIN %s r ON r.%s = %s"
          .formatted(
              periods()
                  .map(periods -> periods.joinedTo(points, time, grain, script))
                  .orElse(points + " p"),
              rows,
              time,
              earlier("p." + time, grain));
    }

    @Override
    default String join(String points, String rows, Grain grain, SqlBuilder script) {
      return joinBy(script.column(RowValue.Time.at(grain)), points, rows, grain, script);
    }
  }

  /** Those a fixed length earlier. */
  record By(Span length) implements Back {
    @Override
    public Grain unit() {
      return length.unit();
    }

    @Override
    public String hash() {
      return Hashes.of("by", SpanArithmetic.canonical(length));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return SpanArithmetic.shifted(length);
    }

    @Override
    public String earlier(String time, Grain grain) {
      return SpanArithmetic.minus(time, grain, length);
    }
  }

  /**
   * Those that land on the point when they move some months forward. Months differ in length, so a
   * point may get several days or none, but unlike with {@link By} each row counts exactly once.
   */
  record Forward(Span length) implements TimeShift {
    @Override
    public Grain unit() {
      return length.unit();
    }

    @Override
    public String hash() {
      return Hashes.of("forward", SpanArithmetic.canonical(length));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return SpanArithmetic.periods(grain).then(SpanArithmetic.forward(length));
    }

    @Override
    public String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      return "%s p\nJOIN %s r ON p.%s = %s"
          .formatted(
              points,
              rows,
              time,
              SpanArithmetic.start(SpanArithmetic.plus("r." + time, length), grain, grain));
    }
  }

  /**
   * Those at the start of the point's period.
   *
   * @param beginning if there are any, only points that begin a period of one of these read at all
   */
  record ToStart(Grain period, List<Grain> beginning) implements Back {
    @Override
    public Grain unit() {
      return period;
    }

    @Override
    public String hash() {
      return Hashes.of(
          "to start",
          period.id(),
          Hashes.ofUnordered(beginning.stream().map(Grain::id).distinct()));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return SpanArithmetic.startOf(period);
    }

    @Override
    public String earlier(String time, Grain grain) {
      String start = SpanArithmetic.start(time, grain, period);
      return beginning.isEmpty()
          ? start
          : "CASE WHEN %s IN (%s) THEN %s END"
              .formatted(
                  time,
                  beginning.stream()
                      .map(asked -> SpanArithmetic.start(time, grain, asked))
                      .collect(joining(", ")),
                  start);
    }
  }

  /** Those at the start of the point's period of a custom grain. */
  record ToCustomStart(TimeBucket.Custom custom) implements Back {
    @Override
    public Grain unit() {
      return custom.needs();
    }

    @Override
    public String hash() {
      return Hashes.of("to custom start", custom.hash());
    }

    @Override
    public Optional<CustomPeriodRows> periods() {
      return Optional.of(new CustomPeriodRows(custom));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return CustomPeriodRows.TO_DATE.then(SpanArithmetic.periods(grain));
    }

    @Override
    public String earlier(String time, Grain grain) {
      return SpanArithmetic.start("s." + CustomPeriodRows.START, custom.needs(), grain);
    }
  }

  /**
   * Those some periods of a custom grain earlier, on the same day of the period.
   *
   * @param whole whether the first point of a period reads all of the earlier one instead
   */
  record ByCustom(int count, TimeBucket.Custom custom, boolean whole) implements TimeShift {
    @Override
    public Grain unit() {
      return custom.needs();
    }

    @Override
    public String hash() {
      return Hashes.of("periods", String.valueOf(count), custom.hash(), String.valueOf(whole));
    }

    @Override
    public boolean movesWholePeriods() {
      return whole;
    }

    @Override
    public DayMapping reach(Grain grain) {
      return DayMapping.EVERY_DAY;
    }

    @Override
    public String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      String periods =
          script.step(
              "numbered",
              SqlBuilder.select(
                  List.of(
                      time,
                      "row_number() OVER (PARTITION BY %s ORDER BY %s) AS period__day"
                          .formatted(CustomPeriodRows.START, time),
                      "dense_rank() OVER (ORDER BY %s) AS period__number"
                          .formatted(CustomPeriodRows.START)),
                  new CustomPeriodRows(custom).select(script)));
      return """
          %1$s p
          JOIN %2$s later ON later.%3$s = p.%3$s
          JOIN %2$s earlier ON earlier.period__number = later.period__number - %4$s AND later.period__day = %5$s
          JOIN %6$s r ON r.%3$s = earlier.%3$s"""
          .formatted(points, periods, time, count, whole ? "1" : "earlier.period__day", rows);
    }

    @Override
    public Stream<SourceUse> inputs(DayMapping reach) {
      return new CustomPeriodRows(custom).inputs(DayMapping.EVERY_DAY);
    }
  }
}
