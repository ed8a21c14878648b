package dev.cairn.server.sql;

import dev.cairn.time.Grain;
import java.time.LocalDate;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/**
 * What is known of a value without its type, also through subqueries.
 *
 * @param nonAdditive a metric that it comes from and that does not add up
 * @param isNumber whether it probably is one
 * @param length about how many characters it can have
 */
public record Traits(Optional<String> nonAdditive, long length, boolean isDate, boolean isNumber) {
  /** What a column of the data, or a number, is taken to have. */
  private static final int USUAL_LENGTH = 16;

  /** Each subquery could otherwise multiply a text, until one row fills the memory. */
  private static final int LONGEST = 10_000;

  private static final Traits PLAIN = new Traits(Optional.empty(), USUAL_LENGTH, false, false);
  private static final Traits NUMBER = new Traits(Optional.empty(), USUAL_LENGTH, false, true);
  private static final Traits DATE = new Traits(Optional.empty(), USUAL_LENGTH, true, false);

  /** Returns whether the statement has made it longer than the data is. */
  boolean isMade() {
    return length > 10 * USUAL_LENGTH;
  }

  public static Traits of(Expr value) {
    if (value instanceof Expr.Slot slot) {
      return slot.traits();
    }
    if (value instanceof Expr.Metric metric) {
      return new Traits(
          Optional.of(metric.name()).filter(name -> !metric.additive()), USUAL_LENGTH, false, true);
    }
    if (value instanceof Expr.Literal literal && literal.value() instanceof String text) {
      return checked(Optional.empty(), text.length(), false, false);
    }
    Traits combined = combined(value);
    return isDate(value)
        ? DATE
        : Functions.forgetsItsInputs(value)
            ? (value instanceof Expr.Call ? PLAIN : NUMBER)
            : combined;
  }

  private static boolean isDate(Expr value) {
    return (value instanceof Expr.Dimension dimension && dimension.isDate())
        || (value instanceof Expr.Cast cast && cast.type().equals(SqlType.DATE))
        || (value instanceof Expr.Literal literal && literal.value() instanceof LocalDate)
        || (value instanceof Expr.Call call && call.name().equals("to_date"))
        || TimeCuts.truncation(value).filter(grain -> !grain.finerThan(Grain.DAY)).isPresent();
  }

  private static Traits combined(Expr value) {
    if (value.children().isEmpty()) {
      return PLAIN;
    }
    List<Traits> all = value.children().stream().map(Traits::of).toList();
    if (value instanceof Expr.Window window) {
      all = all.subList(0, window.arguments().size());
    }
    boolean joins = value instanceof Expr.Call call && Functions.JOINING.contains(call.name());
    boolean picksDate = value instanceof Expr.Aggregate && all.get(0).isDate;
    LongSummaryStatistics lengths = all.stream().mapToLong(Traits::length).summaryStatistics();
    return checked(
        all.stream().flatMap(one -> one.nonAdditive.stream()).findFirst(),
        joins ? lengths.getSum() : Math.max(USUAL_LENGTH, lengths.getMax()),
        picksDate,
        !joins
            && (all.stream().anyMatch(Traits::isNumber)
                || value instanceof Expr.Window
                || TimeCuts.isPart(value)));
  }

  private static Traits checked(
      Optional<String> nonAdditive, long length, boolean isDate, boolean isNumber) {
    if (length > LONGEST) {
      throw SqlState.TOO_LARGE.error(
          "A value that the statement makes may have more than %d characters.".formatted(LONGEST));
    }
    return new Traits(nonAdditive, length, isDate, isNumber);
  }
}
