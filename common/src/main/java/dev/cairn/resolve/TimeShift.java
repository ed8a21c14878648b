package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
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

  /** Returns what the join reads besides the points and the rows. */
  default Stream<SourceUse> inputs() {
    return Stream.empty();
  }

  /** Those of a cumulative metric's window. */
  record Window(Optional<Span> length, Optional<Grain> toDate) implements TimeShift {
    @Override
    public Grain unit() {
      return length.map(Span::unit).or(() -> toDate).orElse(Grain.DAY);
    }

    @Override
    public String hash() {
      return Hashes.of(
          "window",
          length.map(SpanArithmetic::canonical).orElse(""),
          toDate.map(Grain::label).orElse(""));
    }

    @Override
    public DayMapping reach(Grain grain) {
      return length
          .filter(span -> grain.finerThan(Grain.DAY) || span.unit().finerThan(Grain.DAY))
          .map(SpanArithmetic::behind)
          .orElseGet(() -> new Formula.Window(length, toDate, Optional.empty()).reach());
    }

    @Override
    public String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      String upToPoint = "r.%1$s <= p.%1$s".formatted(time);
      Optional<String> start =
          length
              .map(span -> SpanArithmetic.minus("p." + time, grain, span))
              .or(() -> toDate.map(period -> SpanArithmetic.start("p." + time, grain, period)));
      if (start.isEmpty()) {
        return "%s p\nJOIN %s r ON %s".formatted(points, rows, upToPoint);
      }
      // Each point is listed under the months of its window, so that the join has an equality.
      String months =
          "explode(sequence(%s, %s, INTERVAL 1 MONTH)) AS window__month"
              .formatted(month(start.get()), month("p." + time));
      return "%s p\nJOIN %s r ON p.window__month = %s\n  AND r.%s %s %s AND %s"
          .formatted(
              script.step("windows", SqlBuilder.select(List.of("p.*", months), points + " p")),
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

    @Override
    default String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      return "%s p\nJOIN %s r ON r.%s = %s"
          .formatted(points, rows, time, earlier("p." + time, grain));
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
          period.label(),
          Hashes.ofUnordered(beginning.stream().map(Grain::label).distinct()));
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
    public DayMapping reach(Grain grain) {
      return DayMapping.EVERY_DAY;
    }

    @Override
    public String join(String points, String rows, Grain grain, SqlBuilder script) {
      String time = script.column(RowValue.Time.at(grain));
      String period = script.column(new RowValue.Time(custom));
      String days = spine().select(values(), TimeScope.of(DaySet.ALL), script);
      String numbered =
          script.step(
              "numbered",
              SqlBuilder.select(
                      List.of(
                          time,
                          "min(%s) OVER (PARTITION BY %s) AS period__start".formatted(time, period),
                          "row_number() OVER (PARTITION BY %s ORDER BY %s) AS period__day"
                              .formatted(period, time)),
                      days)
                  + SqlBuilder.where(List.of(period + " IS NOT NULL")));
      String periods =
          script.step(
              "periods",
              SqlBuilder.select(
                  List.of("*", "dense_rank() OVER (ORDER BY period__start) AS period__number"),
                  numbered));
      return """
          %1$s p
          JOIN %2$s later ON later.%3$s = p.%3$s
          JOIN %2$s earlier ON earlier.period__number = later.period__number - %4$s AND later.period__day = %5$s
          JOIN %6$s r ON r.%3$s = earlier.%3$s"""
          .formatted(points, periods, time, count, whole ? "1" : "earlier.period__day", rows);
    }

    @Override
    public Stream<SourceUse> inputs() {
      return spine().inputs(values(), DayMapping.EVERY_DAY);
    }

    private JoinedScan spine() {
      return new JoinedScan(custom.facts(), /* spine= */ true);
    }

    private List<RowValue> values() {
      return List.of(RowValue.Time.at(custom.needs()), new RowValue.Time(custom));
    }
  }
}
