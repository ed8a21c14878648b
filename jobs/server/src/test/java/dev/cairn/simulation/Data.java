package dev.cairn.simulation;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Makes up the rows of the sources. Values come from small pools, so that ties and shared groups
 * are common.
 */
final class Data {
  static final String ORDERS = "orders";
  static final String VISITS = "visits";
  static final String CUSTOMERS = "customers";
  static final String COUNTRIES = "countries";
  static final String TIERS = "tiers";
  static final String SPINE = "days";

  /** The facts' time column. */
  static final String TIME = "happened";

  /** The orders begin with the ids from 1 to this. */
  static final int FIRST_ORDERS = 10;

  private final Dice dice;
  private final Setup setup;
  private List<LocalDate> days;
  private int lastId;

  Data(Dice dice, Setup setup) {
    this.dice = dice;
    this.setup = setup;
    this.days = setup.days();
  }

  /** From now on, no row falls on a day that has expired. */
  void leaveExpiredDays() {
    days = days.stream().filter(day -> day.isAfter(setup.lastExpiredDay())).toList();
  }

  /** Returns every table that a project may read, by name. */
  Map<String, Table> tables() {
    return Map.of(
        ORDERS, facts(-1, FIRST_ORDERS),
        VISITS, facts(-2, 7),
        CUSTOMERS, emptyCustomers().plus(IntStream.range(0, 4).mapToObj(this::customer).toList()),
        COUNTRIES, emptyCountries().plus(IntStream.range(0, 3).mapToObj(this::country).toList()),
        TIERS, tiers(),
        SPINE, spine());
  }

  /** Ordinary steps spare a row with a negative id, so that a source keeps its first day. */
  private Table facts(int firstId, int count) {
    Row first =
        fact(firstId)
            .with(TIME, time(setup.days().get(0)))
            .with("customer", 0)
            .with("status", "ok");
    List<Row> others = newFacts(count);
    // Chance alone would often leave a seed without the very rows that its features ask for.
    others.set(0, others.get(0).with(TIME, time(Collections.max(setup.days()))));
    if (setup.has(Feature.ROWS_WITHOUT_TIME)) {
      others.set(1, others.get(1).with(TIME, null));
    }
    return emptyFacts().plus(List.of(first)).plus(others);
  }

  Table emptyFacts() {
    return empty(
        new Table.Column("id", ColumnType.INT),
        new Table.Column(TIME, setup.time()),
        new Table.Column("customer", ColumnType.INT),
        new Table.Column("status", ColumnType.STRING),
        new Table.Column("tag", setup.tag()),
        new Table.Column("amount", setup.amount()),
        new Table.Column("units", ColumnType.INT),
        new Table.Column("fee", ColumnType.INT));
  }

  static Table emptyCustomers() {
    return empty(
        new Table.Column("customer", ColumnType.INT),
        new Table.Column("country", ColumnType.INT),
        new Table.Column("segment", ColumnType.STRING));
  }

  static Table emptyCountries() {
    return empty(
        new Table.Column("country", ColumnType.INT), new Table.Column("region", ColumnType.STRING));
  }

  private static Table empty(Table.Column... columns) {
    return new Table(List.of(columns), List.of());
  }

  /** Returns facts whose ids no other row has. One may share its time and customer with another. */
  List<Row> newFacts(int count) {
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Row row = fact(++lastId);
      if (i > 0 && dice.chance(20)) {
        Row twin = rows.get(i - 1);
        row = row.with(TIME, twin.get(TIME)).with("customer", twin.get("customer"));
      }
      rows.add(row);
    }
    return rows;
  }

  Row fact(int id) {
    return Row.EMPTY
        .with("id", id)
        .with(TIME, anyTime())
        .with("customer", orNull(10, dice.oneOf(0, 0, 1, 1, 2, 3, 4)))
        .with("status", orNull(20, dice.oneOf("ok", "ok", "", "void", "VOID")))
        .with("tag", orNull(20, dice.pick(setup.tag().samples())))
        .with("amount", orNull(25, amount()))
        .with("units", orNull(15, 1 + dice.below(6)))
        .with("fee", orNull(10, dice.oneOf(0, 2, 8)));
  }

  Row customer(int key) {
    return Row.EMPTY
        .with("customer", key)
        .with("country", orNull(15, dice.below(4)))
        .with("segment", orNull(15, dice.oneOf("ok", "new", "")));
  }

  Row country(int key) {
    return Row.EMPTY.with("country", key).with("region", orNull(15, dice.oneOf("ok", "far", "")));
  }

  /** Each of three customers changes tier once, and the third has none before that. */
  private Table tiers() {
    List<Row> rows = new ArrayList<>();
    for (int key = 0; key < 3; key++) {
      LocalDate change = day();
      Row row = Row.EMPTY.with("customer", key);
      rows.add(row.with("tier", "gold").with("since", change));
      if (key < 2) {
        rows.add(
            row.with("tier", "ok").with("since", LocalDate.of(1990, 1, 1)).with("until", change));
      }
    }
    return empty(
            new Table.Column("customer", ColumnType.INT),
            new Table.Column("tier", ColumnType.STRING),
            new Table.Column("since", ColumnType.DATE),
            new Table.Column("until", ColumnType.DATE))
        .plus(rows);
  }

  private Table spine() {
    return empty(
            new Table.Column("day", ColumnType.DATE),
            new Table.Column("sunday_week", ColumnType.DATE))
        .plus(
            setup.spine().list().stream()
                .map(
                    day ->
                        Row.EMPTY
                            .with("day", day)
                            .with(
                                "sunday_week",
                                Period.SUNDAY_WEEK.start(day.atStartOfDay()).toLocalDate()))
                .toList());
  }

  LocalDate day() {
    return dice.pick(days);
  }

  private Object anyTime() {
    if (setup.has(Feature.ROWS_WITHOUT_TIME) && dice.chance(15)) {
      return null;
    }
    if (setup.has(Feature.STRAY_DATES) && dice.chance(15)) {
      // A zone's offset in the year 1 is a matter of opinion.
      int earliest = setup.time() == ColumnType.TIMESTAMP ? 1969 : 1;
      return time(dice.oneOf(LocalDate.of(earliest, 1, 1), LocalDate.of(9999, 12, 30)));
    }
    return time(day());
  }

  private Object time(LocalDate day) {
    LocalDateTime time =
        day.atTime(dice.oneOf(LocalTime.MIDNIGHT, LocalTime.NOON, LocalTime.of(23, 59, 59)));
    return switch (setup.time()) {
      case DATE -> day;
      case TIMESTAMP -> time.atZone(setup.zone()).toInstant();
      default -> time;
    };
  }

  /** Quarters add up exactly in floating point, in any order. */
  private Object amount() {
    if (setup.has(Feature.NOT_A_NUMBER) && dice.chance(20)) {
      return dice.oneOf(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    }
    int number = dice.below(120) - 20;
    return switch (setup.amount()) {
      case FLOAT, DOUBLE -> Double.valueOf(number / 4.0);
      case DECIMAL -> BigDecimal.valueOf(25L * number, 2);
      default -> Integer.valueOf(number);
    };
  }

  private Object orNull(int percent, Object value) {
    return dice.chance(percent) ? null : value;
  }
}
