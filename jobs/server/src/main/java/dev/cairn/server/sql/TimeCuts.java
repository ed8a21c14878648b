package dev.cairn.server.sql;

import static dev.cairn.server.sql.Expr.call;
import static java.util.Objects.requireNonNull;

import dev.cairn.time.Grain;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** Finds the grains and the date parts that expressions of a time stand for. */
final class TimeCuts {
  /**
   * The date parts that a metric query has, by PostgreSQL's names, with the grain that each is
   * worked out from.
   */
  private static final Map<String, Grain> PARTS =
      Map.of(
          "year",
          Grain.YEAR,
          "quarter",
          Grain.QUARTER,
          "month",
          Grain.MONTH,
          "day",
          Grain.DAY,
          "doy",
          Grain.DAY,
          "isodow",
          Grain.DAY);

  private static final Set<String> CLOCK_PARTS = Set.of("hour", "minute", "second");

  private static final Expr SEVEN = new Expr.Literal(7);

  private TimeCuts() {}

  /** Returns {@code date_trunc} with its unit in one spelling. */
  static Expr truncate(Expr unit, Expr time) {
    String name = unit(unit);
    if (Grain.named(name).filter(grain -> grain != Grain.NANOSECOND).isEmpty()) {
      throw SqlState.BAD_VALUE.error(
          "date_trunc has no unit '%s'. It takes those from microsecond to year.".formatted(name));
    }
    return call("date_trunc", new Expr.Literal(name), time);
  }

  /** Does the same for {@code extract}. PostgreSQL's {@code dow} has 0 for Sunday. */
  static Expr part(Expr unit, Expr time) {
    String name = unit(unit);
    if (name.equals("dow")) {
      return call("%", part(new Expr.Literal("isodow"), time), SEVEN);
    }
    if (!Functions.DATE_PARTS.containsKey(name)) {
      throw SqlState.BAD_VALUE.error(
          "extract has no field '%s'. It takes dow, %s."
              .formatted(name, String.join(", ", new TreeSet<>(Functions.DATE_PARTS.keySet()))));
    }
    return call("date_part", new Expr.Literal(name), time);
  }

  private static String unit(Expr unit) {
    return StringUtils.removeEnd(
        Literals.textOf(unit, "The unit", "day").toLowerCase(Locale.ROOT), "s");
  }

  /** Returns the unit of a call of {@code date_trunc}. */
  static Optional<Grain> truncation(Expr value) {
    return unitOf(value, "date_trunc").map(unit -> Grain.valueOf(unit.toUpperCase(Locale.ROOT)));
  }

  /**
   * Makes a {@code date_trunc} by week mean the project's week. Tools that have a week of their own
   * move a time by some days, truncate it and move it back. They count on Monday, so that form
   * keeps it.
   */
  static Expr inWeeks(Expr value, Grain week) {
    if (truncation(value).filter(Grain::isWeek).isPresent()) {
      return call("date_trunc", new Expr.Literal(week.id()), value.children().get(1));
    }
    Optional<String> back = shift(value, /* negated= */ true);
    if (back.isEmpty()) {
      return value;
    }
    Expr moved = withoutCasts(value.children().get(0));
    return truncation(moved).filter(Grain::isWeek).isPresent()
            && shift(withoutCasts(moved.children().get(1)), /* negated= */ false).equals(back)
        ? replaced(value, moved, inWeeks(moved, Grain.WEEK))
        : value;
  }

  /** Returns the length that an expression adds to a time, with its sign in front. */
  private static Optional<String> shift(Expr value, boolean negated) {
    if (!(value instanceof Expr.Call call)
        || !Set.of("+", "-").contains(call.name())
        || call.arguments().size() != 2) {
      return Optional.empty();
    }
    Expr length = call.arguments().get(1);
    return Optional.of(
            length instanceof Expr.Interval interval
                ? interval.sql()
                : length instanceof Expr.Literal literal ? String.valueOf(literal.value()) : "")
        .filter(text -> !text.isEmpty())
        .map(
            text ->
                (call.name().equals("-") ^ text.contains("-") ^ negated ? "-" : "+")
                    + text.replace("-", ""));
  }

  private static Expr withoutCasts(Expr value) {
    return value instanceof Expr.Cast cast ? withoutCasts(cast.value()) : value;
  }

  private static Expr replaced(Expr whole, Expr part, Expr other) {
    return whole.equals(part) ? other : whole.map(child -> replaced(child, part, other));
  }

  static boolean isPart(Expr value) {
    return unitOf(value, "date_part").isPresent();
  }

  private static Optional<String> unitOf(Expr value, String function) {
    return value instanceof Expr.Call call && call.name().equals(function)
        ? Optional.of(unit(call.arguments().get(0)))
        : Optional.empty();
  }

  /**
   * Returns an expression in which each grain and each date part of a time is a dimension of its
   * own.
   */
  static Expr recognize(Expr written) {
    Expr value = written.map(TimeCuts::recognize);
    List<Expr> inputs = value.children();
    if (inputs.isEmpty()
        || !(withoutTimestampCast(inputs.get(inputs.size() - 1)) instanceof Expr.Dimension time)
        || time.grain().isEmpty()) {
      return value;
    }
    Grain own = time.grain().get();
    // Only the column itself has more in it than it shows.
    Grain finest =
        own == Grain.DAY
                && inputs.get(inputs.size() - 1) == written.children().get(inputs.size() - 1)
            ? time.finest().orElse(own)
            : own;
    Optional<Grain> grain =
        value instanceof Expr.Cast cast && cast.type().equals(SqlType.DATE)
            ? Optional.of(Grain.DAY)
            : truncation(value).map(Grain::standard);
    if (grain.isPresent()) {
      if (grain.get().isMadeOf(finest)) {
        return time.cutBy(grain.get().label());
      }
      return own.isMadeOf(grain.get())
              && grain.get().finerThan(Grain.DAY) == own.finerThan(Grain.DAY)
          ? time
          : value;
    }
    if (finest.finerThan(own)
        && unitOf(value, "date_part").filter(CLOCK_PARTS::contains).isPresent()) {
      return call("date_part", inputs.get(0), time.cutBy(finest.label()));
    }
    return unitOf(value, "date_part")
        .filter(part -> PARTS.containsKey(part) && requireNonNull(PARTS.get(part)).isMadeOf(own))
        .<Expr>map(part -> time.cutBy("extract_" + part.replace("isodow", "dow")))
        .orElse(value);
  }

  private static Expr withoutTimestampCast(Expr value) {
    return value instanceof Expr.Cast cast && cast.type().isTimestamp()
        ? withoutTimestampCast(cast.value())
        : value;
  }

  /**
   * Returns what makes the same groups as an expression, without the casts and the like that keep
   * all values apart.
   */
  static Expr groupedBy(Expr value) {
    if (value.children().isEmpty()
        || !(groupedBy(value.children().get(0)) instanceof Expr.Dimension dimension)) {
      return value;
    }
    boolean keepsApart;
    if (value instanceof Expr.Cast cast) {
      SqlType type = cast.type();
      // In an hour that a zone repeats, two moments have one text.
      boolean moment = dimension.grain().isPresent() && !dimension.isDate();
      keepsApart =
          (type.equals(SqlType.TEXT) && !moment)
              || (type.isTimestamp() && dimension.isDate())
              || (dimension.isDatePart()
                  && !type.equals(SqlType.BOOLEAN)
                  && type.length().isEmpty());
    } else {
      keepsApart =
          value instanceof Expr.Call call
              && dimension.isDatePart()
              && (call.arguments().size() == 1
                  ? Set.of("trunc", "floor", "round").contains(call.name())
                  : dimension.cut().equals("extract_dow")
                      && call.name().equals("%")
                      && call.arguments().get(1).equals(SEVEN));
    }
    return keepsApart ? dimension : value;
  }
}
