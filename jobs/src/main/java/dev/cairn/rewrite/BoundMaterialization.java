package dev.cairn.rewrite;

import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.model.Source;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.SqlTemplate;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.Sources;
import dev.cairn.time.Grain;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/** A materialization's facts, joins and fields, as the expressions that they are in one query. */
final class BoundMaterialization {
  private static final Pattern DAY_OR_MORE =
      Pattern.compile("(?i)day|dd|week|month|mon|mm|quarter|year|yyyy|yy");

  private final DefinitionAnalyzer reader;
  private final Sources sources;
  private final ZoneId zone;
  private final StarJoin star;
  private final Facts facts;
  private final Map<Join, StarJoin.DimensionJoin> dimensionJoins = new LinkedHashMap<>();
  private final Memo<Field, Optional<Expression>> fields = new Memo<>();

  private BoundMaterialization(RewriteContext context, StarJoin star, Facts facts) {
    this.reader = context.reader();
    this.sources = context.sources();
    this.zone = context.session().zone();
    this.star = star;
    this.facts = facts;
  }

  /**
   * Returns one if each join of the query is one of the definition, whose keys are proved unique.
   */
  static Optional<BoundMaterialization> of(
      RewriteContext context, StarJoin star, MaterializationDesign design, Facts facts) {
    BoundMaterialization binding = new BoundMaterialization(context, star, facts);
    for (TrackedInput tracked : design.trackedInputs()) {
      Optional<Join> join =
          tracked
              .join()
              .filter(known -> tracked.facts().equals(facts) && known.validity().isEmpty());
      join.ifPresent(
          known ->
              star.dimensionJoins().stream()
                  .filter(
                      dimensionJoin ->
                          context.tables().is(dimensionJoin.table(), known.target())
                              && binding.joinsLike(dimensionJoin, known))
                  .findFirst()
                  .ifPresent(dimensionJoin -> binding.dimensionJoins.put(known, dimensionJoin)));
    }
    return Optional.of(binding)
        .filter(
            found ->
                found.dimensionJoins.values().containsAll(star.dimensionJoins())
                    && found.day().isPresent());
  }

  StarJoin star() {
    return star;
  }

  Facts facts() {
    return facts;
  }

  Map<Join, StarJoin.DimensionJoin> dimensionJoins() {
    return dimensionJoins;
  }

  Optional<Expression> day() {
    return of(Field.own(facts.day()));
  }

  /**
   * Returns a field's expression. A joined one has to be a bare column, since Cairn works it out
   * before the join and the query after, where a row may be missing.
   */
  Optional<Expression> of(Field field) {
    return fields.get(
        field,
        () ->
            field.join().isEmpty()
                ? term(star.facts(), facts.source(), field.term())
                : field
                    .join()
                    .map(dimensionJoins::get)
                    .flatMap(
                        dimensionJoin ->
                            term(dimensionJoin.table(), field.join().get().target(), field.term()))
                    .filter(Attribute.class::isInstance));
  }

  /** Returns SQL over the facts' own columns as an expression. */
  Optional<Expression> of(String sql) {
    return of(Field.own(SourceExpression.of(sql)));
  }

  /** Returns the conditions that some filters are made of. */
  Optional<List<Expression>> of(List<SqlTemplate<Field>> filters) {
    List<Expression> conditions = new ArrayList<>();
    for (SqlTemplate<Field> filter : filters) {
      List<Field> holes = filter.holes().stream().distinct().toList();
      List<Expression> columns = new ArrayList<>();
      holes.forEach(
          hole ->
              of(hole)
                  .ifPresent(value -> columns.add(Exprs.alias(value, "hole" + columns.size()))));
      Optional<Expression> resolved =
          columns.size() < holes.size()
              ? Optional.empty()
              : reader.resolve(
                  Plans.empty(columns), filter.render(hole -> "hole" + holes.indexOf(hole)));
      if (resolved.isEmpty()) {
        return Optional.empty();
      }
      conditions.addAll(Exprs.conjuncts(Exprs.expanded(Exprs.inline(resolved.get(), columns))));
    }
    return Optional.of(conditions);
  }

  /**
   * Returns an expression of the query over a table's columns, if it reads nothing else.
   *
   * @param day the column of a row's day, if the table has one
   * @param attributes the column of each field
   */
  Optional<Expression> over(
      Expression expression, Optional<Attribute> day, Map<Field, Attribute> attributes) {
    Map<Expression, Expression> known = new LinkedHashMap<>();
    attributes.forEach((field, column) -> of(field).ifPresent(value -> known.put(value, column)));
    day.ifPresent(column -> known.put(day().orElseThrow(), column));
    Expression replaced =
        Exprs.replace(
            expression,
            part ->
                known.entrySet().stream()
                    .filter(
                        entry ->
                            entry.getKey().semanticEquals(part)
                                && entry.getValue().dataType().equals(part.dataType()))
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .or(() -> day.flatMap(column -> byMidnight(part, column))));
    return Optional.of(replaced)
        .filter(found -> known.values().containsAll(Exprs.attributes(found)));
  }

  /** A timestamp can give way to its day where it is truncated, or compared with a midnight. */
  private Optional<Expression> byMidnight(Expression part, Attribute day) {
    Optional<Expression> time =
        of(facts.time())
            .filter(
                own ->
                    !Grain.DAY.finerThan(facts.grain())
                        && own.dataType().typeName().startsWith("timestamp"));
    if (time.isEmpty()) {
      return Optional.empty();
    }

    boolean fits = false;
    if (part instanceof TruncTimestamp cut) {
      Expression value = cut.timestamp() instanceof Cast cast ? cast.child() : cut.timestamp();
      fits =
          value.semanticEquals(time.get())
              && cut.format().foldable()
              && DAY_OR_MORE.matcher(String.valueOf(cut.format().eval(null))).matches();
    } else if (part instanceof GreaterThanOrEqual || part instanceof LessThan) {
      Expression bound = ((BinaryComparison) part).right();
      fits =
          ((BinaryComparison) part).left().semanticEquals(time.get())
              && bound.foldable()
              && !Exprs.readsClock(bound)
              && Objects.equals(
                  bound.eval(null),
                  Exprs.cast(Exprs.cast(bound, DataTypes.DateType, zone), bound.dataType(), zone)
                      .eval(null));
    }
    Expression midnight = Exprs.cast(day, time.get().dataType(), zone);
    return fits
        ? Optional.of(Exprs.replace(part, time.get()::semanticEquals, midnight))
        : Optional.empty();
  }

  private boolean joinsLike(StarJoin.DimensionJoin dimensionJoin, Join join) {
    List<Expression> matched = new ArrayList<>();
    for (Join.Key key : join.keys()) {
      Optional<Expression> left = of(key.left());
      Optional<Expression> right = term(dimensionJoin.table(), join.target(), key.right());
      Optional<Expression> equality =
          dimensionJoin.on().stream()
              .filter(
                  on ->
                      on instanceof EqualTo pair
                          && left.isPresent()
                          && right.isPresent()
                          && pairs(pair, left.get(), right.get()))
              .findFirst();
      if (equality.isEmpty()) {
        return false;
      }
      matched.add(equality.get());
    }
    return matched.containsAll(dimensionJoin.on());
  }

  private static boolean pairs(EqualTo on, Expression one, Expression other) {
    return (isKey(on.left(), one) && isKey(on.right(), other))
        || (isKey(on.left(), other) && isKey(on.right(), one));
  }

  /** Spark widens the narrower of two integers to compare them. */
  private static boolean isKey(Expression side, Expression key) {
    return side.semanticEquals(key)
        || (side instanceof Cast cast
            && cast.child().semanticEquals(key)
            && Stream.of(cast, key)
                .allMatch(value -> value.dataType().typeName().matches("byte|short|integer|long"))
            && Cast.canUpCast(key.dataType(), cast.dataType()));
  }

  private Optional<Expression> term(LogicalPlan table, Source source, SourceExpression term) {
    return reader.resolve(table, TimeSql.term(source, term, sources)).map(Exprs::expanded);
  }
}
