package dev.cairn.view;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.View;
import dev.cairn.text.DayTemplate;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * Finds the conditions on a template that leave out rows of the days it stands for. Nothing else
 * would notice: the rows are missing at the edge of each batch, also in a rebuild.
 */
final class TemplateBounds {
  private static final String DAY =
      Stream.of(DayTemplate.SOME_START, DayTemplate.SOME_END)
          .map(day -> day.toString().replace("-", "-?"))
          .collect(Collectors.joining("|", "(?:", ")"));
  private static final Pattern MIDNIGHT = Pattern.compile(".{10} 00:00:00");
  private static final Pattern WHOLE_DAYS =
      Pattern.compile("(?i)d(d|ay)|week|m(m|on|onth)|quarter|y(y|yyy|ear)");
  private static final Pattern EPOCH =
      Pattern.compile("(To)?Unix(Timestamp|Seconds|Millis|Micros)");

  /** How many days from the edge of a batch are tried. */
  private static final int NEAR = 31;

  /** A comparison of a row's value, on the left, with a constant that a template gives. */
  private record Bound(Expression value, String symbol, Expression constant) {}

  private final ViewQuery query;
  private final ZoneId zone;
  private final List<LogicalPlan> nodes;

  private TemplateBounds(ViewQuery query, LogicalPlan plan) {
    this.query = query;
    this.zone = query.session().zone();
    this.nodes = Plans.all(plan, query::isTable).toList();
  }

  /** Returns what is wrong with the first such condition. */
  static Optional<String> mistake(ViewQuery query, LogicalPlan plan) {
    TemplateBounds bounds = new TemplateBounds(query, plan);
    return bounds.nodes.stream()
        .filter(node -> !query.isTable(node))
        .flatMap(node -> Plans.expressions(node).stream())
        .map(Exprs::expanded)
        .flatMap(bounds::cutDays)
        .findFirst()
        .or(bounds::skippedDays);
  }

  private Stream<String> cutDays(Expression expression) {
    return Exprs.all(expression).flatMap(this::bounds).flatMap(bound -> cutDay(bound).stream());
  }

  private Optional<String> cutDay(Bound bound) {
    String name = Exprs.sql(bound.value());
    boolean text = bound.constant().dataType() instanceof StringType;
    if (text && String.valueOf(bound.constant().eval(null)).matches(DAY + "T.*")) {
      return Optional.of(textTime(name));
    }
    boolean cuts =
        !bound.symbol().equals("<")
            && !bound.symbol().equals(">=")
            && hasLiteral(bound.constant(), DAY + "( 00:00:00)?")
            && (text || isMidnight(bound.constant()))
            && !endsWithTheNextMidnight(bound)
            && hasTimeOfDay(bound.value());
    List<Attribute> columns = Exprs.attributes(bound.value());
    boolean ofOneTime = columns.size() == 1 && isTimestamp(columns.get(0));
    return cuts
        ? Optional.of(midnight(ofOneTime ? Exprs.sql(columns.get(0)) : name))
        : Optional.empty();
  }

  /** Finds a time that is too late for one batch, and too early for the next. */
  private Optional<String> skippedDays() {
    List<ConditionProbe> limits =
        nodes.stream()
            .filter(node -> runsInBatches(query) && node.nodeName().matches("Filter|Join"))
            .flatMap(node -> Plans.expressions(node).stream())
            .flatMap(condition -> Exprs.conjuncts(inlined(condition)).stream())
            .filter(condition -> Exprs.ofOneRow(condition) && condition.references().size() == 1)
            .map(
                condition ->
                    new ConditionProbe(condition, Exprs.attributes(condition).get(0), zone))
            .toList();
    return limits.stream()
        .filter(end -> isOnlyAbout(end, DayTemplate.SOME_END, DayTemplate.SOME_START))
        .filter(
            end ->
                limits.stream()
                    .anyMatch(
                        start ->
                            isOnlyAbout(start, DayTemplate.SOME_START, DayTemplate.SOME_END)
                                && start.time().semanticEquals(end.time())
                                && leaveGap(end, start)))
        .map(end -> gap(Exprs.sql(end.time())))
        .findFirst();
  }

  private static boolean isOnlyAbout(ConditionProbe limit, LocalDate sample, LocalDate other) {
    return limit.names(sample) && !limit.names(other);
  }

  /** The next batch starts on the day after this one's end. */
  private static boolean leaveGap(ConditionProbe end, ConditionProbe start) {
    boolean limits =
        end.keeps(DayTemplate.SOME_END.minusYears(1), ConditionProbe.FIRST_MOMENT).orElse(false)
            && start
                .keeps(DayTemplate.SOME_START.plusYears(1), ConditionProbe.FIRST_MOMENT)
                .orElse(false);
    return limits
        && IntStream.rangeClosed(-NEAR, NEAR)
            .anyMatch(
                offset ->
                    ConditionProbe.MOMENTS.stream()
                        .anyMatch(
                            moment ->
                                !end.keeps(DayTemplate.SOME_END.plusDays(offset), moment)
                                        .orElse(true)
                                    && !start
                                        .keeps(DayTemplate.SOME_START.plusDays(offset - 1L), moment)
                                        .orElse(true)));
  }

  static boolean runsInBatches(ViewQuery query) {
    return !query.view().sql().daily() && query.view().kind() != View.Kind.REPLACE;
  }

  static String midnight(String value) {
    return ("%1$s has a time of day and is compared with a template's date, which means its midnight and not the whole"
            + " day. Write date(%1$s), or use {{ start_datetime }} and {{ end_datetime }}.")
        .formatted(value);
  }

  static String textTime(String value) {
    return "%1$s is text, which does not compare with a template as a time. Write CAST(%1$s AS TIMESTAMP)."
        .formatted(value);
  }

  static String gap(String value) {
    return "The conditions on %1$s leave out a day at the edge of every batch, since {{ start_date }} and {{ end_date }} are both part of it. Write date(%1$s) BETWEEN {{ start_date }} AND {{ end_date }}."
        .formatted(value);
  }

  private Stream<Bound> bounds(Expression condition) {
    List<Expression> sides = Exprs.children(condition);
    Stream<Bound> candidates = Stream.empty();
    if (condition instanceof BinaryComparison comparison) {
      String symbol = comparison.symbol().replace("<=>", "=");
      candidates =
          Stream.of(
              bound(sides.get(0), symbol, sides.get(1)),
              bound(sides.get(1), DayBound.mirrored(symbol), sides.get(0)));
    } else if (condition.nodeName().equals("In")) {
      candidates = sides.stream().skip(1).map(item -> bound(sides.get(0), "=", item));
    }
    return candidates.filter(
        bound ->
            bound.constant().foldable()
                && !bound.value().foldable()
                && hasLiteral(bound.constant(), DAY + ".*"));
  }

  /** Seconds since 1970 that are counted to a template stand for its time. */
  private Bound bound(Expression value, String symbol, Expression constant) {
    Expression given = inlined(constant);
    Expression time =
        Exprs.all(given)
            .filter(part -> EPOCH.matcher(part.nodeName()).matches())
            .map(part -> Exprs.children(part).get(0))
            .filter(part -> part.foldable() && textOf(part).matches("\\d{4}-\\d\\d-\\d\\d.*"))
            .map(part -> Exprs.cast(part, DataTypes.TimestampType, zone))
            .findFirst()
            .orElse(given);
    return new Bound(inlined(value), symbol, time);
  }

  private Expression inlined(Expression value) {
    Expression inlined = value;
    for (LogicalPlan node : nodes) {
      if (!query.isTable(node)) {
        inlined = Exprs.inline(inlined, Plans.expressions(node));
      }
    }
    return Exprs.expanded(inlined);
  }

  private boolean isMidnight(Expression constant) {
    return isTimestamp(constant) && MIDNIGHT.matcher(textOf(constant)).matches();
  }

  /** {@code ts <= date_add(end, 1)} has all of the last day. */
  private boolean endsWithTheNextMidnight(Bound bound) {
    LocalDate end = query.view().sql().daily() ? DayTemplate.SOME_START : DayTemplate.SOME_END;
    return bound.symbol().equals("<=")
        && textOf(bound.constant()).startsWith(end.plusDays(1).toString());
  }

  private boolean hasTimeOfDay(Expression value) {
    List<Expression> parts = Exprs.children(value);
    if (value.dataType().equals(DataTypes.DateType)) {
      return false;
    }
    if (value instanceof Cast || value.nodeName().matches("AggregateExpression|Min|Max")) {
      return hasTimeOfDay(parts.get(0));
    }
    if (value.nodeName().equals("TruncTimestamp") && parts.get(0).foldable()) {
      return !WHOLE_DAYS.matcher(textOf(parts.get(0))).matches();
    }
    return !(value.dataType() instanceof StringType)
        || someValue(value).filter(text -> text.matches("\\d{4}-?\\d\\d-?\\d\\d.+")).isPresent();
  }

  /** Text is told by one of its values. */
  private Optional<String> someValue(Expression value) {
    return nodes.stream()
        .filter(node -> query.isTable(node) && Exprs.ofOneRow(value) && Exprs.reads(value, node))
        .map(table -> Plans.project(List.of(Exprs.alias(value, "value")), table))
        .map(values -> Plans.rows(query.session().spark(), values).where("value IS NOT NULL"))
        .flatMap(values -> values.takeAsList(1).stream())
        .map(row -> row.getString(0))
        .findFirst();
  }

  private boolean hasLiteral(Expression constant, String pattern) {
    return ConditionProbe.literals(constant, zone).anyMatch(text -> text.matches(pattern));
  }

  private String textOf(Expression constant) {
    return String.valueOf(Exprs.cast(constant, DataTypes.StringType, zone).eval(null));
  }

  private static boolean isTimestamp(Expression value) {
    return DayForm.of(value.dataType()).equals(Optional.of(DayForm.TIMESTAMP));
  }
}
