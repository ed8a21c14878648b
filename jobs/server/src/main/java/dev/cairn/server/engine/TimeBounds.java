package dev.cairn.server.engine;

import static java.util.Objects.requireNonNull;

import dev.cairn.server.sql.Expr;
import dev.cairn.server.sql.SqlType;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The conditions of a question that say no more than which days of metric time count.
 *
 * @param days those that pass, which may be none
 * @param column the finest time that they read. The days are whole periods of it, or of a day
 * @param rest the other conditions
 */
record TimeBounds(DaySet days, Optional<Expr.Dimension> column, List<Expr> rest, Grain week) {
  private static final Map<String, String> MIRRORED =
      Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=", "=", "=");
  private static final Pattern ISO_DAY =
      Pattern.compile("\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])");

  /** {@code constants} gives the value of an expression that reads no column, or null. */
  static TimeBounds of(
      List<Expr> conditions, ZoneId zone, Grain week, Function<Expr, @Nullable Object> constants) {
    DaySet days = DaySet.ALL;
    Optional<Expr.Dimension> column = Optional.empty();
    List<Expr> rest = new ArrayList<>();
    for (Expr condition : conditions) {
      Optional<Bound> bound = Bound.of(condition);
      Optional<DaySet> passing = bound.flatMap(known -> known.days(zone, week, constants));
      // Weeks and months do not make whole periods of each other.
      if (passing.isPresent()
          && column.map(other -> isWeek(other) == isWeek(bound.get().time())).orElse(true)) {
        days = days.intersect(passing.get()).minus(DaySet.UNTIMED);
        Expr.Dimension time = bound.get().time();
        Expr.Dimension own =
            time.isDate() ? time.cutBy(bound.get().grain().label()) : time.cutBy(Grain.DAY.label());
        column =
            column
                .filter(other -> other.grain().orElseThrow().finerThan(own.grain().orElseThrow()))
                .or(() -> Optional.of(own));
      } else {
        rest.add(condition);
      }
    }
    return new TimeBounds(days, column, rest, week);
  }

  private static boolean isWeek(Expr.Dimension time) {
    return time.cut().equals(Grain.WEEK.label());
  }

  /** Returns whether the days are whole periods of a time. */
  boolean fit(Expr.Dimension time) {
    return column.isEmpty()
        || (time.isDate()
            && (isWeek(time) == isWeek(column.get()) || time.cut().equals(Grain.DAY.label()))
            && fit(time.grain().orElseThrow().in(week)));
  }

  boolean fit(Grain grain) {
    return days.isEmpty()
        || ((first().isEmpty() || grain.first(days.first()).equals(days.first()))
            && (last().isEmpty() || grain.last(days.last()).equals(days.last())));
  }

  Optional<LocalDate> first() {
    return days.isEmpty()
        ? Optional.empty()
        : Optional.of(days.first()).filter(DayRange.MIN.plusDays(1)::isBefore);
  }

  Optional<LocalDate> last() {
    return days.isEmpty()
        ? Optional.empty()
        : Optional.of(days.last()).filter(DayRange.MAX::isAfter);
  }

  /** A comparison of metric time with a constant. */
  private record Bound(Expr.Dimension time, String operator, Expr value) {
    static Optional<Bound> of(Expr condition) {
      if (condition instanceof Expr.Call call && MIRRORED.containsKey(call.name())) {
        Expr left = call.arguments().get(0);
        Expr right = call.arguments().get(1);
        return of(left, call.name(), right)
            .or(() -> of(right, requireNonNull(MIRRORED.get(call.name())), left));
      }
      return Optional.empty();
    }

    private static Optional<Bound> of(Expr column, String operator, Expr value) {
      if (column instanceof Expr.Dimension time
          && time.base().equals(Expr.Dimension.METRIC_TIME)
          && value.isConstant()) {
        if (time.cut().equals("extract_year")
            && value instanceof Expr.Literal literal
            && literal.value() instanceof Integer year
            && year > 0
            && year < 9999) {
          return Optional.of(
              new Bound(
                  time.cutBy(Grain.YEAR.label()),
                  operator,
                  new Expr.Literal(LocalDate.of(year, 1, 1))));
        }
        return time.grain().map(grain -> new Bound(time, operator, value));
      }
      return Optional.empty();
    }

    Grain grain() {
      return time.grain().orElseThrow();
    }

    Optional<DaySet> days(ZoneId zone, Grain week, Function<Expr, @Nullable Object> constants) {
      return moment(zone, constants)
          .filter(at -> at.getYear() > 0 && at.getYear() < 9999)
          .flatMap(at -> days(at, grain().in(week)));
    }

    /** The column holds the start of each period. */
    private Optional<DaySet> days(LocalDateTime at, Grain grain) {
      LocalDate day = at.toLocalDate();
      boolean starts = at.equals(grain.first(day).atStartOfDay());
      if (!time.isDate() && !(starts && (operator.equals(">=") || operator.equals("<")))) {
        return Optional.empty();
      }
      DaySet after = DaySet.from(grain.last(day).plusDays(1));
      DaySet from = starts ? DaySet.from(day) : after;
      return Optional.of(
          switch (operator) {
            case ">=" -> from;
            case ">" -> after;
            case "<" -> from.complement();
            case "<=" -> after.complement();
            default -> from.minus(after);
          });
    }

    /** Text takes the type of the column. */
    private Optional<LocalDateTime> moment(
        ZoneId zone, Function<Expr, @Nullable Object> constants) {
      Expr plain =
          value instanceof Expr.Cast cast && cast.type().equals(SqlType.DATE)
              ? cast.value()
              : value;
      if (plain instanceof Expr.Literal literal
          && literal.value() instanceof String text
          && ISO_DAY.matcher(text).matches()) {
        return Optional.of(LocalDate.parse(text).atStartOfDay());
      }
      Object found =
          value instanceof Expr.Literal literal ? literal.value() : constants.apply(value);
      if (found instanceof String) {
        found =
            constants.apply(
                new Expr.Cast(
                    new Expr.Literal(found), time.isDate() ? SqlType.DATE : SqlType.TIMESTAMPTZ));
      }
      if (found instanceof Instant moment) {
        // Where the clocks skip midnight, a day starts later than that.
        LocalDate day = moment.atZone(zone).toLocalDate();
        return Optional.of(
            moment.equals(day.atStartOfDay(zone).toInstant())
                ? day.atStartOfDay()
                : LocalDateTime.ofInstant(moment, zone));
      }
      return found instanceof LocalDate day
          ? Optional.of(day.atStartOfDay())
          : found instanceof LocalDateTime local ? Optional.of(local) : Optional.empty();
    }
  }
}
