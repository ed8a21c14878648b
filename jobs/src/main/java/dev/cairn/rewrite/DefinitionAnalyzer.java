package dev.cairn.rewrite;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.platform.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Reads the definitions' SQL as the session of a query would. That may be in another time zone or
 * without ANSI mode, so SQL that could then mean something else than it did for Cairn is left out.
 */
final class DefinitionAnalyzer {
  private final Session session;
  private final SparkSession analyzer;
  private final boolean sameZone;

  DefinitionAnalyzer(Session session, SparkSession analyzer) {
    this.session = session;
    this.analyzer = analyzer;
    this.sameZone =
        ZoneId.of(analyzer.conf().get("spark.sql.session.timeZone"), ZoneId.SHORT_IDS)
            .normalized()
            .equals(session.zone().normalized());
  }

  SparkSession analyzer() {
    return analyzer;
  }

  /** Returns whether Spark averages a decimal of this type in floating point. */
  boolean averagesInexactly(DataType type) {
    return type instanceof DecimalType decimal
        && decimal.precision() <= 11
        && !analyzer
            .conf()
            .get("spark.sql.optimizer.excludedRules", "")
            .contains("DecimalAggregates");
  }

  Optional<Expression> resolve(LogicalPlan input, String sql) {
    try {
      Expression theirs = Plans.resolve(analyzer, input, sql);
      return Optional.of(theirs)
          .filter(
              found ->
                  analyzer.equals(session.spark())
                      || agree(
                          List.of(found), List.of(Plans.resolve(session.spark(), input, sql))));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Optional.empty();
    }
  }

  /** Compares what the two sessions made of the same SQL. Its text shows the casts they added. */
  boolean agree(List<Expression> theirs, List<Expression> ours) {
    return theirs.stream().map(Exprs::sql).toList().equals(ours.stream().map(Exprs::sql).toList())
        && theirs.stream().flatMap(Exprs::all).noneMatch(part -> !sameZone && dependsOnZone(part));
  }

  private static boolean dependsOnZone(Expression part) {
    return !(part instanceof NamedExpression)
        && Exprs.all(Exprs.expanded(part))
            .anyMatch(
                inner ->
                    inner.nodeName().equals("FromUnixTime")
                        || (!inner.nodeName().matches("Window.*|Specified.*")
                            && inner.dataType().equals(DataTypes.TimestampType)));
  }
}
