package dev.cairn.simulation;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * SQL between the table of orders and their metrics. It has the columns of the table.
 *
 * @param hidden the status whose rows it leaves out
 */
record View(Shape shape, Strategy strategy, String hidden) {
  static final String NAME = "order_view";
  static final List<String> COLUMNS =
      List.of("id", Data.TIME, "customer", "status", "tag", "amount", "units", "fee");

  enum Shape {
    FILTERED,
    GROUPED,
    JOINED,
    /** A window function that reaches across days. */
    RUNNING,
    /** {@code SELECT *} of two tables, whose columns are matched by position. */
    UNITED
  }

  enum Strategy {
    /** No view, but the {@code sql_query} of the source. */
    SOURCE_QUERY(""),
    INLINE(""),
    CATALOG_VIEW("type: view"),
    REPLACE("type: table"),
    BY_DAY("strategy: delete+insert, incremental_key: happened"),
    DAY_TEMPLATE("strategy: delete+insert, incremental_key: happened"),
    RANGE_TEMPLATE("strategy: delete+insert, incremental_key: happened"),
    APPEND("strategy: append, incremental_key: happened"),
    MERGE("strategy: merge, unique_key: id"),
    BY_KEY("strategy: delete+insert, incremental_key: customer");

    private final String yaml;

    Strategy(String yaml) {
      this.yaml = yaml;
    }

    boolean stored() {
      return this != SOURCE_QUERY && this != INLINE && this != CATALOG_VIEW;
    }

    boolean templated() {
      return this == DAY_TEMPLATE || this == RANGE_TEMPLATE;
    }

    /** Returns whether a retention makes its table keep the expired days. */
    boolean freezes() {
      return this == BY_DAY || templated();
    }

    /** Returns whether its table keeps rows that the SQL no longer gives. */
    boolean gathers() {
      return this == APPEND || this == MERGE || this == BY_KEY;
    }
  }

  boolean fits(Setup setup) {
    boolean oddTimes =
        setup.hasAny(Feature.ROWS_WITHOUT_TIME, Feature.STRAY_DATES, Feature.DAYS_TO_COME);
    boolean strategyFits =
        switch (strategy) {
          case SOURCE_QUERY -> !setup.has(Feature.DBT);
          case DAY_TEMPLATE, RANGE_TEMPLATE ->
              !oddTimes && shape != Shape.RUNNING && shape != Shape.UNITED;
          case APPEND -> !oddTimes && !setup.has(Feature.RECENT) && shape == Shape.FILTERED;
          case MERGE, BY_KEY -> shape == Shape.FILTERED || shape == Shape.JOINED;
          default -> true;
        };
    return strategyFits
        && (!setup.has(Feature.RETENTION) || canExpire(setup))
        && !(shape == Shape.GROUPED && setup.tag() == ColumnType.MAP)
        && !(shape == Shape.UNITED && setup.tag() == ColumnType.CHAR);
  }

  /** Returns whether each day reads only its own rows, so that the oracle knows what stays. */
  private boolean canExpire(Setup setup) {
    return shape != Shape.RUNNING
        && shape != Shape.UNITED
        && !strategy.gathers()
        && !(strategy.freezes() && setup.has(Feature.ROWS_WITHOUT_TIME));
  }

  /** Returns the view with a text changed in letter case alone. */
  View edited() {
    return new View(shape, strategy, hidden.equals("void") ? "VOID" : "void");
  }

  String file(Project project) {
    Setup setup = project.setup();
    String retention =
        project.freezesView() ? ", retention: " + Project.RETENTION_DAYS + " days" : "";
    String start = strategy.templated() ? ", first_timestamp: " + setup.days().get(0) : "";
    String settings =
        strategy.yaml.isEmpty()
            ? ""
            : "materialization: {" + strategy.yaml + start + retention + "}\n";
    return "/* @cairn\nname: shop.%s\n%s@cairn */\n%s\n".formatted(NAME, settings, sql());
  }

  String sql() {
    String where =
        "/* it /* really */ isn't wanted */ WHERE status IS DISTINCT FROM '%s'".formatted(hidden)
            + switch (strategy) {
              case DAY_TEMPLATE -> " AND date(happened) = {{ ds }}";
              case RANGE_TEMPLATE ->
                  " AND date(happened) BETWEEN {{ start_date }} AND {{ end_date }}";
              default -> "";
            };
    return switch (shape) {
      case FILTERED ->
          "SELECT id, happened, customer, status, tag, amount, units, fee FROM shop.orders "
              + where;
      case GROUPED ->
          "SELECT min(id) AS id, happened, customer, status, tag, max(amount) AS amount, int(count(*)) AS units, max(fee) AS fee FROM shop.orders "
              + where
              + " GROUP BY happened, customer, status, tag";
      case JOINED ->
          "SELECT id, happened, customer, segment AS status, tag, amount, units, fee FROM shop.orders LEFT JOIN shop.customers USING (customer) "
              + where;
      case RUNNING ->
          "SELECT id, happened, customer, status, tag, amount, row_number() OVER (PARTITION BY customer ORDER BY id) AS units, fee FROM shop.orders "
              + where;
      case UNITED -> "SELECT * FROM shop.orders " + where + " UNION ALL SELECT * FROM shop.visits";
    };
  }

  /** Returns what the SQL gives. */
  List<Row> rows(Map<String, Table> tables) {
    Table orders = tables.get(Data.ORDERS).without(row -> hidden.equals(row.get("status")));
    List<Row> rows = orders.rows();
    return switch (shape) {
      case FILTERED -> rows;
      case GROUPED ->
          rows.stream()
              .collect(
                  groupingBy(
                      row ->
                          Stream.of(Data.TIME, "customer", "status", "tag").map(row::get).toList()))
              .values()
              .stream()
              .map(View::summary)
              .toList();
      case JOINED ->
          rows.stream()
              .map(
                  row ->
                      row.with(
                          "status",
                          tables.get(Data.CUSTOMERS).match(row, "customer").get("segment")))
              .toList();
      case RUNNING -> rows.stream().map(row -> row.with("units", position(row, rows))).toList();
      case UNITED -> orders.plus(tables.get(Data.VISITS).renamed(orders.names())).rows();
    };
  }

  private static Row summary(List<Row> group) {
    return Collections.min(group, Comparator.comparing(Row::id))
        .with("amount", largest(group, "amount"))
        .with("units", group.size())
        .with("fee", largest(group, "fee"));
  }

  private static Object largest(List<Row> rows, String column) {
    return rows.stream()
        .map(row -> (Number) row.get(column))
        .filter(Objects::nonNull)
        .max(Comparator.comparing(Number::doubleValue))
        .orElse(null);
  }

  private static int position(Row row, List<Row> rows) {
    return (int)
        rows.stream()
            .filter(
                other ->
                    Objects.equals(other.get("customer"), row.get("customer"))
                        && other.id() <= row.id())
            .count();
  }
}
