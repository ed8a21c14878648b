package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;

import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The spine of a project that declares none. It is no source, and has whichever days are asked for,
 * so {@link DataBounds} has to give an open range its ends first.
 */
record GeneratedSpine(SourceRelations sources, DaySet days) implements SourceRelations {
  /** Stored hashes know the calendar by this text. It is never run. */
  private static final String IDENTITY =
      "SELECT explode(sequence(DATE '2000-01-01', DATE '2040-12-31')) AS day";

  static final Facts DAYS =
      new Facts(
          new Source("calendar", new Origin.Query(IDENTITY), Optional.empty(), Position.NOWHERE),
          "day",
          Grain.DAY);

  /**
   * What a query asks of the calendar.
   *
   * @param endless whether it has a row on every day, however far from the data
   * @param daysAfter otherwise, how far after the data it can have rows at most
   */
  record Use(boolean endless, long daysAfter) {}

  @Override
  public String of(Source source) {
    if (!source.equals(DAYS.source())) {
      return sources.of(source);
    }
    DaySet dated = days.minus(DaySet.UNTIMED).hull();
    return "(SELECT date_add(%s, n) AS day FROM (SELECT explode(sequence(0, %d)) AS n) WHERE n < %2$d)"
        .formatted(literal(dated.isEmpty() ? DayRange.MAX : dated.first()), dated.size());
  }

  @Override
  public boolean decidesAlike(String filter) {
    return sources.decidesAlike(filter);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return source.equals(DAYS.source()) ? TimeType.DATE : sources.timeType(source, expr);
  }

  @Override
  public DaySet days(Source source, UnaryOperator<String> query) {
    return sources.days(source, query);
  }
}
