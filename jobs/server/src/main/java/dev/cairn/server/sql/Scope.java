package dev.cairn.server.sql;

import dev.cairn.text.Spelling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The columns that one SELECT can name. */
final class Scope {
  private static final int MOST_COLUMNS = 1664;

  /**
   * A subquery's columns and the subject of a CASE are written out each time that they are named.
   */
  private static final int MOST_PARTS = 50_000;

  private final String alias;
  private final List<Block.Output> columns;
  private final VirtualTable.Schema schema;
  private final UnaryOperator<Expr> clock;
  private int parts;

  /**
   * {@code clock} gives the value of a call such as {@code current_date}, and returns any other as
   * it is.
   */
  Scope(
      String alias,
      List<Block.Output> columns,
      VirtualTable.Schema schema,
      UnaryOperator<Expr> clock) {
    this.alias = alias;
    this.columns = columns;
    this.schema = schema;
    this.clock = clock;
  }

  Block bind(Select select) {
    List<Block.Output> outputs = new ArrayList<>();
    for (Select.Item item : select.items()) {
      if (item.value() instanceof Expr.Name name && name.column() == null) {
        requireOwn(name);
        columns.forEach(
            column -> outputs.add(new Block.Output(column.name(), counted(column.value()))));
      } else {
        outputs.add(
            new Block.Output(
                item.alias().orElseGet(() -> nameOf(item.value())), bind(item.value())));
      }
      if (outputs.size() > MOST_COLUMNS) {
        throw SqlState.TOO_LARGE.error(
            "A query can have %d columns. Name those that you need.".formatted(MOST_COLUMNS));
      }
    }
    List<Expr> where = select.where().map(this::bind).map(Expr::conjuncts).orElse(List.of());
    List<Expr> groupBy =
        select.groupBy().stream().map(key -> key(key, outputs, /* outputsFirst= */ false)).toList();
    List<Expr> having = select.having().map(this::bind).map(Expr::conjuncts).orElse(List.of());
    List<Order> order =
        select.order().stream()
            .map(key -> key.map(value -> key(value, outputs, /* outputsFirst= */ true)))
            .toList();
    forbid(
        Stream.concat(where.stream(), groupBy.stream()),
        Expr.Aggregate.class,
        "An aggregate cannot stand in WHERE or GROUP BY. Use HAVING to filter by one.");
    forbid(
        Stream.of(where, groupBy, having).flatMap(List::stream),
        Expr.Window.class,
        "A window function can only be selected or sorted by.");
    boolean aggregates =
        !groupBy.isEmpty()
            || !having.isEmpty()
            || Stream.concat(
                    outputs.stream().map(Block.Output::value), order.stream().map(Order::key))
                .anyMatch(value -> value.has(Expr.Aggregate.class::isInstance));
    return new Block(
        outputs,
        where,
        groupBy,
        having,
        order,
        select.distinct(),
        rows(select.limit()),
        rows(select.offset()).orElse(0),
        aggregates);
  }

  private static void forbid(Stream<Expr> values, Class<? extends Expr> kind, String why) {
    if (values.anyMatch(value -> value.has(kind::isInstance))) {
      throw SqlState.GROUPING.error(why);
    }
  }

  /**
   * Where a name is both an alias and a column, ORDER BY means the alias and GROUP BY the column.
   */
  private Expr key(Expr key, List<Block.Output> outputs, boolean outputsFirst) {
    if (key instanceof Expr.Literal literal && literal.value() instanceof Integer place) {
      if (place < 1 || place > outputs.size()) {
        throw SqlState.UNKNOWN_COLUMN.error(
            "There is no column %d among the %d that are selected."
                .formatted(place, outputs.size()));
      }
      return counted(outputs.get(place - 1).value());
    }
    if (key instanceof Expr.Name name
        && name.qualifier().isEmpty()
        && name.column() != null
        && (outputsFirst || find(columns, name.column()).isEmpty())) {
      return find(outputs, name.column()).map(this::counted).orElseGet(() -> bind(key));
    }
    return bind(key);
  }

  private Expr bind(Expr written) {
    if (!(written instanceof Expr.Name name)) {
      count();
      return clock.apply(written.map(this::bind));
    }
    requireOwn(name);
    String column = name.column();
    if (column == null) {
      throw SqlState.SYNTAX.error("A star can only be selected by itself.");
    }
    return counted(
        find(columns, column)
            .or(() -> cutOf(column))
            .orElseThrow(
                () ->
                    schema.withholds(column)
                        ? SqlState.NOT_ALLOWED.error(
                            "The metric '%s' cannot be limited to the rows that you may see."
                                .formatted(column))
                        : SqlState.UNKNOWN_COLUMN.error(
                            "%s has no column '%s'.%s"
                                .formatted(
                                    alias.isEmpty() ? "The subquery" : alias,
                                    column,
                                    Spelling.hint(
                                        column,
                                        columns.stream().map(Block.Output::name).toList())))));
  }

  /**
   * Takes the names that {@code cairn query} has for a time of the table, such as {@code
   * metric_time__month}.
   */
  private Optional<Expr> cutOf(String name) {
    List<Expr.Dimension> times =
        columns.stream()
            .map(Block.Output::value)
            .filter(Expr.Dimension.class::isInstance)
            .map(Expr.Dimension.class::cast)
            .filter(time -> time.grain().isPresent())
            .sorted(Comparator.comparing(time -> time.grain().orElseThrow()))
            .toList();
    for (Expr.Dimension time : times) {
      String cut = StringUtils.removeStart(name, time.base() + "__");
      if (name.equals(time.base())
          || (!cut.equals(name) && cut.matches("[\\p{L}\\p{N}]+(_[\\p{L}\\p{N}]+)*"))) {
        return Optional.of(name.equals(time.base()) ? time : time.cutBy(cut));
      }
    }
    return Optional.empty();
  }

  private static Optional<Expr> find(List<Block.Output> among, String name) {
    Expr found = null;
    for (Block.Output column : among) {
      if (column.name().equals(name)) {
        if (found != null && !found.equals(column.value())) {
          throw SqlState.AMBIGUOUS_COLUMN.error(
              "Two columns are called '%s'. Give one another alias.".formatted(name));
        }
        found = column.value();
      }
    }
    return Optional.ofNullable(found);
  }

  private void requireOwn(Expr.Name name) {
    List<String> qualifier = name.qualifier();
    if (!qualifier.isEmpty() && !qualifier.get(qualifier.size() - 1).equalsIgnoreCase(alias)) {
      throw SqlState.UNKNOWN_TABLE.error(
          "FROM has no table called '%s'.".formatted(String.join(".", qualifier)));
    }
  }

  private Expr counted(Expr value) {
    count();
    value.children().forEach(this::counted);
    return value;
  }

  private void count() {
    if (++parts > MOST_PARTS) {
      throw SqlState.TOO_LARGE.error(
          "A SELECT can have %d parts, with those of the columns that it names."
              .formatted(MOST_PARTS));
    }
  }

  /** Names a column as PostgreSQL would, except that a metric keeps its name under MEASURE. */
  private static String nameOf(Expr value) {
    if (value instanceof Expr.Name name) {
      return String.valueOf(name.column());
    }
    if (value instanceof Expr.Aggregate aggregate) {
      return aggregate.name().equals("measure") ? nameOf(aggregate.value()) : aggregate.name();
    }
    if (value instanceof Expr.Cast cast) {
      return nameOf(cast.value()).equals("?column?") ? cast.type().name() : nameOf(cast.value());
    }
    if (value instanceof Expr.Window window) {
      return window.name();
    }
    return value instanceof Expr.Call call
            && call.name().matches("\\w+")
            && !call.name().equals("negative")
            && !Functions.forgetsItsInputs(call)
        ? call.name()
        : "?column?";
  }

  private static OptionalInt rows(Expr count) {
    Expr plain = count instanceof Expr.Cast cast ? cast.value() : count;
    if (plain.equals(Expr.Literal.NULL) || plain instanceof Expr.Parameter) {
      return OptionalInt.empty();
    }
    String text =
        plain instanceof Expr.Literal literal ? String.valueOf(literal.value()).strip() : "";
    if (!text.matches("\\d{1,30}")) {
      throw SqlState.BAD_VALUE.error("LIMIT and OFFSET take a whole number that is not negative.");
    }
    // Spark adds the two up, as an int.
    return OptionalInt.of(
        new BigDecimal(text).min(BigDecimal.valueOf(Integer.MAX_VALUE / 2)).intValue());
  }
}
