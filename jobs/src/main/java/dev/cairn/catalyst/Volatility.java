package dev.cairn.catalyst;

import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.StringType;

/** What, in a query as Spark has analysed it, can have another value the next time. */
public final class Volatility {
  /** Text that Spark turns into a time by the clock. A time of day alone is one of today. */
  public static final String CLOCK_WORDS = "now|today|tomorrow|yesterday";

  public static final String TIME_OF_DAY = "T\\d|\\d\\d?:\\d";

  private static final Pattern RELATIVE =
      Pattern.compile("(?i)\\s*(" + CLOCK_WORDS + "|" + TIME_OF_DAY + ")");
  private static final Set<String> CLOCKS =
      Set.of("CurrentTimestamp", "Now", "CurrentDate", "LocalTimestamp", "CurrentTime");
  private static final Set<String> TIMES = Set.of("date", "timestamp", "timestamp_ntz");

  private Volatility() {}

  /** Leaves out the views whose names start with {@code inputs}. */
  public static boolean readsClock(Dataset<Row> query, String inputs) {
    return expressions(query, inputs).anyMatch(Volatility::readsClock);
  }

  /** Leaves out the views whose names start with {@code inputs}. */
  public static boolean readsChanceOrSession(Dataset<Row> query, String inputs) {
    return expressions(query, inputs)
        .flatMap(Exprs::all)
        .anyMatch(
            part ->
                part.nodeName().equals("CurrentUser")
                    // A subquery answers for its inputs too. Its own expressions are listed.
                    || (!part.deterministic()
                        && Exprs.all(part).noneMatch(PlanExpression.class::isInstance)));
  }

  static boolean readsClock(Expression expression) {
    if (expression instanceof RuntimeReplaceable function) {
      return readsClock(function.replacement());
    }
    return CLOCKS.contains(expression.nodeName())
        || (expression instanceof Cast cast && isOfRelativeTime(cast))
        || Exprs.children(expression).stream().anyMatch(Volatility::readsClock);
  }

  /** Analysis has put in the casts that nobody wrote, as in {@code due <= 'now'}. */
  private static boolean isOfRelativeTime(Cast cast) {
    if (!TIMES.contains(cast.dataType().typeName())
        || !(cast.child().dataType() instanceof StringType)) {
      return false;
    }
    Expression text = Exprs.expanded(cast.child());
    try {
      return text.foldable() && RELATIVE.matcher(String.valueOf(text.eval(null))).lookingAt();
    } catch (Exception e) {
      // It needs the session, or it fails when the query runs.
      return false;
    }
  }

  private static Stream<Expression> expressions(Dataset<Row> query, String inputs) {
    return Plans.all(
            Plans.of(query),
            node -> node instanceof SubqueryAlias view && view.alias().startsWith(inputs))
        .flatMap(node -> Plans.expressions(node).stream());
  }
}
