package dev.cairn.simulation;

import java.time.LocalDate;
import java.util.Objects;

/** A condition on facts. */
interface Filter {
  String sql(Names names);

  /** Returns other SQL with the same meaning. */
  default String respelled(Names names) {
    return "NOT (NOT (" + sql(names) + "))";
  }

  boolean test(Fact fact);

  default boolean onTime() {
    return false;
  }

  /** An attribute has a value, or is NULL. */
  record Is(Attribute attribute, Object value) implements Filter {
    @Override
    public String sql(Names names) {
      return names.inFilter(attribute) + (value == null ? " IS NULL" : " = " + literal());
    }

    @Override
    public String respelled(Names names) {
      return names.inFilter(attribute) + (value == null ? " <=> NULL" : " IN (" + literal() + ")");
    }

    /** Nobody writes the padding of a CHAR. */
    private String literal() {
      return ColumnType.literal(value instanceof String text ? text.stripTrailing() : value);
    }

    @Override
    public boolean test(Fact fact) {
      return Objects.equals(attribute.of(fact.row()), value);
    }
  }

  /** The period of the metric time begins on {@code day} or later. */
  record Since(Period period, LocalDate day) implements Filter {
    @Override
    public String sql(Names names) {
      return "%s >= '%s'".formatted(names.inFilter(period), day);
    }

    @Override
    public String respelled(Names names) {
      return "NOT (%s < DATE '%s')".formatted(names.inFilter(period), day);
    }

    @Override
    public boolean test(Fact fact) {
      return fact.time() != null && !period.start(fact.time()).isBefore(day.atStartOfDay());
    }

    @Override
    public boolean onTime() {
      return true;
    }
  }

  /** A metric in a filter: the customer has more than so many orders, over all time. */
  record Regular(int orders) implements Filter {
    /** The column of a fact that holds its customer's number of orders. */
    static final String COUNT = "orders_of_customer";

    @Override
    public String sql(Names names) {
      return "{{ Metric('%s', group_by=['customer']) }} > %d"
          .formatted(Measure.ROWS.nameIn(Data.ORDERS), orders);
    }

    @Override
    public boolean test(Fact fact) {
      return (Long) fact.row().get(COUNT) > orders;
    }
  }
}
