package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.text.DayTemplate;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;

/**
 * A condition that keeps a time within so many days of a template's day, such as {@code ds >=
 * date_sub('{{ ds }}', 6)}.
 *
 * @param from the offset of the earliest day that passes
 * @param to the offset of the latest
 * @param crossed whether the range's end is a lower limit, or its start an upper one
 */
record DayBound(Expression time, DayForm form, int from, int to, boolean crossed) {
  /** These move every day by the same number of days, which adding a month does not. */
  private static final Set<String> SHIFTING =
      Set.of(
          "Cast",
          "DateAdd",
          "DateSub",
          "TimeAdd",
          "TimestampAddInterval",
          "ExtractANSIIntervalDays",
          "UnaryMinus");

  private static final Pattern DAY =
      Pattern.compile("(\\d{4})-?(\\d\\d)-?(\\d\\d)(?:[ T](\\d\\d:[\\d:.]+))?");

  /** A template's day moved by {@code days}, at its midnight or some time after. */
  private record Moved(LocalDate anchor, int days, boolean midnight, int slack, boolean compact) {}

  static Optional<DayBound> of(Expression condition, ZoneId zone) {
    if (!(condition instanceof BinaryComparison comparison)) {
      return Optional.empty();
    }
    String symbol = comparison.symbol().replace("<=>", "=");

    return of(comparison.left(), symbol, comparison.right(), zone)
        .or(() -> of(comparison.right(), mirrored(symbol), comparison.left(), zone));
  }

  /** Returns the operator that says the same of its two sides the other way round. */
  static String mirrored(String symbol) {
    return symbol.contains("<") ? symbol.replace('<', '>') : symbol.replace('>', '<');
  }

  private static Optional<DayBound> of(
      Expression time, String symbol, Expression bound, ZoneId zone) {
    return moved(Exprs.expanded(bound), zone)
        .map(
            moved -> {
              boolean lower = !symbol.startsWith("<");
              boolean upper = !symbol.startsWith(">");
              int last = moved.days() - (symbol.equals("<") && moved.midnight() ? 1 : 0);
              return new DayBound(
                  time,
                  DayForm.of(time.dataType())
                      .orElse(moved.compact() ? DayForm.COMPACT : DayForm.ISO),
                  lower ? moved.days() - moved.slack() : -ViewDependencies.ENDLESS,
                  upper ? last + moved.slack() : ViewDependencies.ENDLESS,
                  moved.anchor().equals(DayTemplate.SOME_END) ? lower : upper);
            });
  }

  private static Optional<Moved> moved(Expression bound, ZoneId zone) {
    List<Expression> parts = Exprs.all(bound).toList();
    List<Expression> values = parts.stream().filter(Literal.class::isInstance).toList();
    if (!parts.stream()
        .allMatch(part -> part instanceof Literal || SHIFTING.contains(part.nodeName()))) {
      return Optional.empty();
    }
    List<LocalDate> anchors =
        values.stream()
            .flatMap(value -> read(value, zone).stream())
            .map(DayBound::day)
            .filter(List.of(DayTemplate.SOME_START, DayTemplate.SOME_END)::contains)
            .toList();
    boolean intervals =
        values.stream().anyMatch(value -> value.dataType() instanceof DayTimeIntervalType);
    boolean months =
        values.stream()
            .anyMatch(
                value -> value.dataType().typeName().matches("interval( year| month).*|interval"));
    if (anchors.size() != 1 || months) {
      return Optional.empty();
    }
    return read(bound, zone)
        .map(
            text -> {
              boolean midnight = text.group(4) == null || text.group(4).matches("[0:.]+");
              int days = (int) ChronoUnit.DAYS.between(anchors.get(0), day(text));
              // Hours added on the day that the clocks change may end on another day.
              return new Moved(
                  anchors.get(0),
                  days,
                  midnight,
                  intervals && !midnight ? 1 : 0,
                  !text.group().contains("-"));
            });
  }

  private static Optional<Matcher> read(Expression value, ZoneId zone) {
    return Optional.ofNullable(Exprs.cast(value, DataTypes.StringType, zone).eval(null))
        .map(text -> DAY.matcher(text.toString()))
        .filter(
            text -> text.matches() && DayForm.isDay(text.group(1) + text.group(2) + text.group(3)));
  }

  private static LocalDate day(Matcher text) {
    return LocalDate.parse(text.group(1) + "-" + text.group(2) + "-" + text.group(3));
  }
}
