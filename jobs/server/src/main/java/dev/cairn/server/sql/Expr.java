package dev.cairn.server.sql;

import dev.cairn.time.Grain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression of a client's. The parser gives it {@link Name}s, which planning turns into the
 * other kinds of column.
 */
public sealed interface Expr {

  default List<Expr> children() {
    return List.of();
  }

  /** Returns it with each child changed. */
  default Expr map(UnaryOperator<Expr> change) {
    return this;
  }

  default boolean has(Predicate<Expr> test) {
    if (test.test(this)) {
      return true;
    }
    for (Expr child : children()) {
      if (child.has(test)) {
        return true;
      }
    }
    return false;
  }

  /** Adds its parts of one kind, from left to right. */
  default <T extends Expr> void collect(Class<T> kind, Collection<? super T> found) {
    if (kind.isInstance(this)) {
      found.add(kind.cast(this));
    }
    children().forEach(child -> child.collect(kind, found));
  }

  /** Returns whether it reads no column. */
  default boolean isConstant() {
    return !has(
        part ->
            part instanceof Dimension
                || part instanceof Metric
                || part instanceof Slot
                || part instanceof Name
                || part instanceof Aggregate
                || part instanceof Window);
  }

  /** Returns the conditions that it joins by AND, where a BETWEEN counts as two. */
  default List<Expr> conjuncts() {
    return this instanceof Call call && call.name().equals("and")
        ? call.arguments().stream().flatMap(part -> part.conjuncts().stream()).toList()
        : List.of(this);
  }

  static Expr call(String name, Expr... arguments) {
    return new Call(name, List.of(arguments));
  }

  private static List<Expr> mapAll(List<Expr> all, UnaryOperator<Expr> change) {
    List<Expr> changed = new ArrayList<>(all.size());
    all.forEach(one -> changed.add(change.apply(one)));
    return changed;
  }

  /**
   * A column as it is written, with any table and schema before it. The last part of a star is
   * null.
   */
  record Name(List<String> qualifier, @Nullable String column) implements Expr {}

  /**
   * Text, a boolean, an Integer, a Long, a BigDecimal, a Double, a LocalDate, a LocalDateTime, an
   * Instant or NULL.
   */
  record Literal(@Nullable Object value) implements Expr {
    public static final Expr TRUE = new Literal(true);
    public static final Expr NULL = new Literal(null);
  }

  /** {@code sql} is Spark's, and is made of numbers and units alone. */
  record Interval(String sql) implements Expr {}

  /** Counts from 1. */
  record Parameter(int number) implements Expr {}

  /** A function or an operator among the {@link Functions}. */
  record Call(String name, List<Expr> arguments) implements Expr {
    @Override
    public List<Expr> children() {
      return arguments;
    }

    @Override
    public Expr map(UnaryOperator<Expr> change) {
      return new Call(name, mapAll(arguments, change));
    }
  }

  record Cast(Expr value, SqlType type) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(value);
    }

    @Override
    public Expr map(UnaryOperator<Expr> change) {
      return new Cast(change.apply(value), type);
    }
  }

  /** {@code count(*)} counts the constant 1. */
  record Aggregate(String name, boolean distinct, Expr value) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(value);
    }

    @Override
    public Expr map(UnaryOperator<Expr> change) {
      return new Aggregate(name, distinct, change.apply(value));
    }
  }

  /** {@code frame} is made of keywords and numbers alone, and may be empty. */
  record Window(
      String name, List<Expr> arguments, List<Expr> partition, List<Order> order, String frame)
      implements Expr {
    @Override
    public List<Expr> children() {
      return Stream.of(arguments, partition, order.stream().map(Order::key).toList())
          .flatMap(List::stream)
          .toList();
    }

    @Override
    public Expr map(UnaryOperator<Expr> change) {
      return new Window(
          name,
          mapAll(arguments, change),
          mapAll(partition, change),
          order.stream().map(key -> key.map(change)).toList(),
          frame);
    }
  }

  /**
   * Something that metrics are grouped by.
   *
   * @param cut the grain or the date part of a time, and otherwise empty
   * @param finest the finest grain that the table has of a time
   */
  record Dimension(String base, String cut, Optional<Grain> finest) implements Expr {
    public static final String METRIC_TIME = "metric_time";

    /** Returns the name by which a metric query asks for it. */
    public String name() {
      return cut.isEmpty() ? base : base + "__" + cut;
    }

    /** Returns the period whose start it is, if it is one. */
    public Optional<Grain> grain() {
      return finest.isEmpty() ? Optional.empty() : Grain.named(cut);
    }

    public boolean isDate() {
      return grain().filter(grain -> !grain.finerThan(Grain.DAY)).isPresent();
    }

    public boolean isDatePart() {
      return finest.isPresent() && cut.startsWith("extract_");
    }

    public Dimension cutBy(String other) {
      return new Dimension(base, other, finest);
    }
  }

  /** {@code additive} says whether its values in some groups add up to that of the whole. */
  record Metric(String name, boolean additive) implements Expr {}

  /** A column of the rows that the step before gives, by its place. */
  record Slot(int index, Traits traits) implements Expr {}
}
