package dev.cairn.rewrite;

import static dev.cairn.text.Sql.quote;

import dev.cairn.answer.TableRejected;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.platform.JavaValues;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.TimeSql;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One stored table as an aggregate would read it: its dimensions, and the conditions on them. */
final class TableMatch {
  /** Evaluating a condition on more days than this would cost more than it saves. */
  private static final int MOST_DAYS = 40_000;

  private final Session session;
  private final BoundMaterialization binding;
  private final LogicalPlan table;
  private final Optional<Attribute> day;
  private final Map<Field, Attribute> attributes = new LinkedHashMap<>();
  private final List<Expression> onDimensions = new ArrayList<>();
  private final List<Expression> onDays = new ArrayList<>();
  private final List<Expression> others = new ArrayList<>();
  private final Attribute anyDay;

  TableMatch(
      Session session,
      BoundMaterialization binding,
      StoredTable stored,
      Optional<String> time,
      Map<String, Field> groups) {
    this.session = session;
    this.binding = binding;
    this.table = Plans.of(stored.files());
    this.day = time.map(name -> Plans.column(table, name));
    this.anyDay = Plans.output(days(DaySet.NONE)).get(0);
    groups.forEach((name, field) -> attributes.put(field, Plans.column(table, name)));
    for (Expression condition : binding.star().conditions()) {
      Optional<Expression> onDay = ofDay(condition).filter(found -> !Exprs.readsClock(found));
      onDay.ifPresentOrElse(
          onDays::add,
          () -> over(condition).ifPresentOrElse(onDimensions::add, () -> others.add(condition)));
    }
  }

  /** Returns an expression of the query over the table's dimensions, if it reads nothing else. */
  Optional<Expression> over(Expression expression) {
    return binding.over(expression, day, attributes);
  }

  /**
   * Returns an expression that reads a row's day alone, in the form that {@link #evaluate} takes.
   */
  Optional<Expression> ofDay(Expression expression) {
    return binding.over(expression, Optional.of(anyDay), Map.of());
  }

  boolean isAttribute(Expression expression) {
    return over(expression).filter(attributes::containsValue).isPresent();
  }

  boolean filtersByDay() {
    return day.isPresent()
        && onDimensions.stream()
            .anyMatch(condition -> Exprs.attributes(condition).contains(day.get()));
  }

  /**
   * Returns whether a measure's filters, with the conditions on the table's rows, are the query's.
   */
  boolean filtersAlike(Aggregate measure, List<Expression> more) {
    List<Expression> needed = Stream.concat(others.stream(), more.stream()).toList();
    List<Expression> allowed =
        Stream.concat(binding.star().conditions().stream(), more.stream()).toList();
    return binding
        .of(measure.filters())
        .filter(own -> covers(own, needed) && covers(allowed, own))
        .isPresent();
  }

  private static boolean covers(List<Expression> some, List<Expression> others) {
    return others.stream().allMatch(other -> some.stream().anyMatch(other::semanticEquals));
  }

  /** Returns those of some days that pass the query's conditions on the day. */
  DaySet asked(DaySet days) {
    if (onDays.isEmpty()) {
      return days;
    }
    return DaySet.of(
        evaluate(days, List.of(onDays.stream().reduce(And::new).orElseThrow())).entrySet().stream()
            .filter(entry -> Boolean.TRUE.equals(entry.getValue().get(0)))
            .map(Map.Entry::getKey)
            .toList());
  }

  /** Works out expressions for each of some days, on the driver. */
  Map<LocalDate, List<@Nullable Object>> evaluate(DaySet days, List<Expression> values) {
    if (days.size() > MOST_DAYS) {
      throw new TableRejected("the source's days are not known");
    }
    LogicalPlan all = days(days);
    List<Expression> columns = new ArrayList<>(Plans.output(all));
    for (Expression value : values) {
      columns.add(Exprs.alias(Exprs.replace(value, anyDay::equals, columns.get(0)), "value"));
    }
    Map<LocalDate, List<@Nullable Object>> found = new TreeMap<>();
    for (Row row : Plans.rows(session.spark(), Plans.project(columns, all)).collectAsList()) {
      found.put(row.getLocalDate(0), JavaValues.of(row, ZoneOffset.UTC).subList(1, row.length()));
    }
    return found;
  }

  /** Returns the table's rows of some days that pass the conditions, with some more columns. */
  Dataset<Row> rows(DaySet days, List<String> stored, List<Expression> more) {
    LogicalPlan rows =
        onDimensions.stream()
            .reduce(And::new)
            .<LogicalPlan>map(all -> new Filter(all, of(days)))
            .orElseGet(() -> of(days));
    List<Expression> columns = new ArrayList<>(more);
    stored.stream().distinct().forEach(name -> columns.add(Plans.column(table, name)));
    return Plans.rows(session.spark(), Plans.project(columns, rows));
  }

  /**
   * Returns the days on which an inner join may drop facts that the table counts. A joined column
   * that is not NULL proves that its row had a match.
   */
  DaySet unmatched(DaySet days, String counted) {
    List<String> missing = new ArrayList<>();
    binding
        .dimensionJoins()
        .forEach(
            (join, dimensionJoin) -> {
              if (dimensionJoin.inner()) {
                List<String> columns =
                    attributes.entrySet().stream()
                        .filter(entry -> entry.getKey().joins().anyMatch(join::equals))
                        .map(entry -> quote(entry.getValue().name()))
                        .toList();
                if (columns.isEmpty()) {
                  throw new TableRejected("it cannot tell which facts an inner join drops");
                }
                missing.add("NOT " + Sql.anyNotNull(columns));
              }
            });
    if (missing.isEmpty()) {
      return DaySet.NONE;
    }
    List<String> names =
        Stream.concat(day.stream(), attributes.values().stream())
            .map(Attribute::name)
            .collect(Collectors.toList());
    names.add(counted);
    List<Row> found =
        rows(days, names, List.of())
            .where(
                "%s IS NOT NULL AND (%s)".formatted(quote(counted), String.join(" OR ", missing)))
            .selectExpr(day.map(column -> quote(column.name())).orElse("date(NULL)"))
            .distinct()
            .collectAsList();
    return DaySet.union(
        found.stream()
            .map(row -> row.isNullAt(0) ? DaySet.ALL : DaySet.of(List.of(row.getLocalDate(0)))));
  }

  private LogicalPlan of(DaySet days) {
    return day.map(
            column ->
                Plans.of(
                    Plans.rows(session.spark(), table)
                        .where(TimeSql.within(quote(column.name()), days))))
        .orElse(table);
  }

  private LogicalPlan days(DaySet days) {
    return Plans.of(
        session
            .spark()
            .createDataFrame(
                days.days().map(RowFactory::create).toList(), StructType.fromDDL("day DATE")));
  }
}
