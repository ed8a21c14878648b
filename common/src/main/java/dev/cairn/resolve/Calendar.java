package dev.cairn.resolve;

import static dev.cairn.text.Sql.literal;

import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.time.Grain;
import java.util.Optional;

/** Adds the built-in spine, which is no source, to the relations of a project. */
record Calendar(Relations sources) implements Relations {
  private static final String ROWS =
      "SELECT explode(sequence(%s, %s)) AS day"
          .formatted(
              literal(Formula.Window.CALENDAR.first()), literal(Formula.Window.CALENDAR.last()));

  static final Facts DAYS =
      new Facts(
          new Source("calendar", new Origin.Query(ROWS), Optional.empty(), Position.NOWHERE),
          "day",
          Grain.DAY);

  @Override
  public String of(Source source) {
    return source.equals(DAYS.source()) ? "(" + ROWS + ")" : sources.of(source);
  }

  @Override
  public TimeType timeType(Source source, String expr) {
    return source.equals(DAYS.source()) ? TimeType.DATE : sources.timeType(source, expr);
  }
}
