package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.text.DayTemplate;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** Tries a condition on chosen times, which shows what it keeps however it is spelled. */
record ConditionProbe(Expression condition, Expression time, ZoneId zone) {
  static final String FIRST_MOMENT = " 00:00:00";
  static final String LAST_MOMENT = " 23:59:59.999999";
  static final List<String> MOMENTS = List.of(FIRST_MOMENT, LAST_MOMENT);

  /** Returns the text of each literal. A timestamp's own would be in another session's zone. */
  static Stream<String> literals(Expression expression, ZoneId zone) {
    return Exprs.all(expression)
        .filter(Literal.class::isInstance)
        .map(literal -> String.valueOf(Exprs.cast(literal, DataTypes.StringType, zone).eval(null)));
  }

  /** Returns whether the condition has this one of the days that stand for the templates. */
  boolean names(LocalDate sample) {
    return has(sample.toString()) || has(compact(sample));
  }

  /** Returns whether it keeps a row of a moment, or nothing if that cannot be worked out. */
  Optional<Boolean> keeps(LocalDate day, String moment) {
    boolean compact = has(compact(DayTemplate.SOME_START)) || has(compact(DayTemplate.SOME_END));
    String text =
        DayForm.of(time.dataType()).isPresent()
            ? day + moment
            : compact ? compact(day) : day.toString();
    Expression value =
        Exprs.cast(Literal.create(text, DataTypes.StringType), time.dataType(), zone);
    try {
      Expression tried = Exprs.expanded(Exprs.replace(condition, time::semanticEquals, value));
      return tried.references().isEmpty() && tried.eval(null) instanceof Boolean kept
          ? Optional.of(kept)
          : Optional.empty();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Optional.empty();
    }
  }

  private boolean has(String text) {
    return literals(condition, zone).anyMatch(literal -> literal.contains(text));
  }

  private static String compact(LocalDate day) {
    return day.toString().replace("-", "");
  }
}
