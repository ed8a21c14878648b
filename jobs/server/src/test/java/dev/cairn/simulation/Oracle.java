package dev.cairn.simulation;

import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out from scratch what Cairn has to answer and to store. It uses none of Cairn's code. */
final class Oracle {
  /** Enough orders of the facts that every way of breaking a history's few ties is among them. */
  private static final int TIE_BREAKS = 300;

  private final Model model;
  private final Project project;
  private final Setup setup;
  private final boolean withExpired;
  private final int tieBreak;

  private Oracle(Model model, boolean withExpired, int tieBreak) {
    this.model = model;
    this.project = model.project();
    this.setup = project.setup();
    this.withExpired = withExpired;
    this.tieBreak = tieBreak;
  }

  /** Returns an oracle that remembers expired facts, as Cairn's tables do. */
  static Oracle of(Model model) {
    return new Oracle(model, true, 0);
  }

  /** Returns one that knows only what is in the sources now. */
  Oracle ofSources() {
    return new Oracle(model, false, tieBreak);
  }

  /** Fails unless a comparison finds no difference for some one way of breaking ties. */
  void require(String what, Function<Oracle, Optional<String>> difference) {
    Optional<String> found = difference.apply(this);
    boolean ties = project.metrics().values().stream().anyMatch(ConversionMetric.class::isInstance);
    if (found.isPresent()
        && IntStream.range(1, ties ? TIE_BREAKS : 0)
            .allMatch(
                other -> difference.apply(new Oracle(model, withExpired, other)).isPresent())) {
      throw new Finding(what, found.get());
    }
  }

  /** Returns a fact's place among those that it ties with. */
  long rank(Fact fact) {
    return new SplittableRandom(1000L * tieBreak + fact.row().id()).nextLong();
  }

  Setup setup() {
    return setup;
  }

  boolean dbt() {
    return setup.has(Feature.DBT);
  }

  List<Fact> facts(String source) {
    List<Fact> facts = new ArrayList<>(withExpired ? model.expired(source) : List.of());
    List<Row> orders = model.rows(Data.ORDERS);
    for (Row row : model.rows(source)) {
      LocalDateTime time = setup.grain().start(row.time(Data.TIME, project.zone()));
      Row customer = model.table(Data.CUSTOMERS).match(row, "customer");
      Row joined =
          row.with("segment", customer.get("segment"))
              .with("region", model.table(Data.COUNTRIES).match(customer, "country").get("region"))
              .with(
                  "tier",
                  model
                      .table(Data.TIERS)
                      .without(tier -> !valid(tier, time))
                      .match(row, "customer")
                      .get("tier"))
              .with(
                  Filter.Regular.COUNT,
                  orders.stream().filter(order -> order.joins(row, "customer")).count());
      facts.add(new Fact(joined, time));
    }
    return facts;
  }

  private boolean valid(Row tier, LocalDateTime time) {
    LocalDateTime until = tier.time("until", project.zone());
    return time != null
        && !time.isBefore(tier.time("since", project.zone()))
        && (until == null || time.isBefore(until));
  }

  /** Returns the starts of the spine's periods that a slice keeps, in order. */
  List<LocalDateTime> spine(Slice slice, Period period) {
    Days data = Days.around(setup.days());
    Stream<LocalDate> days =
        setup.has(Feature.DECLARED_SPINE)
            ? model.table(Data.SPINE).rows().stream().map(row -> (LocalDate) row.get("day"))
            : slice
                .period()
                .orElse(period)
                .widen(new Days(data.first().minusDays(40), data.last().plusDays(40)))
                .list()
                .stream();
    return days.map(LocalDate::atStartOfDay)
        .filter(slice::keeps)
        .map(period::start)
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the days from the first fact of a question's sources to the last. */
  private Optional<Days> span(Question question) {
    List<LocalDate> days =
        question.sources().stream()
            .flatMap(source -> facts(source).stream())
            .flatMap(fact -> Stream.ofNullable(fact.time()))
            .map(LocalDateTime::toLocalDate)
            .toList();
    return days.isEmpty() ? Optional.empty() : Optional.of(Days.around(days));
  }

  /**
   * A spine that nobody declared has to cover the facts and the range, and may go a little further.
   */
  Expected answer(Question question) {
    return question.slice().range().isPresent()
        ? expected(question, group -> true, group -> true)
        : picked(question);
  }

  /** Returns the rows that a range picks as a filter, for which no spine has to go further. */
  Expected picked(Question question) {
    if (!question.usesUndeclaredSpine(setup)) {
      return expected(question, group -> true, group -> true);
    }
    Optional<Days> span = span(question).map(question.slice().period().orElseThrow()::widen);
    return expected(
        question,
        group -> span.filter(days -> days.contains(group.time())).isPresent(),
        group -> true);
  }

  /** Returns the rows of the view, or of the orders where there is none. */
  Expected view() {
    return inView(model.rows(Data.ORDERS));
  }

  /** Returns what the view's SQL gives, which has no frozen day. */
  Expected viewSql() {
    return inView(project.view().orElseThrow().rows(model.tables()));
  }

  private Expected inView(List<Row> rows) {
    return new Expected(
        rows.stream().map(row -> row.only(View.COLUMNS)).toList(), List.of(), project.zone());
  }

  /** Returns what a table holds after a run, on the days that the run was asked for. */
  Expected stored(Materialization stored, Question table, Optional<Days> range) {
    if (setup.has(Feature.LIMIT)) {
      Comparator<Row> order =
          Comparator.comparing(
              row -> (Integer) row.get("customer"),
              Comparator.nullsLast(Comparator.reverseOrder()));
      return new Expected(
          answer(table).required().stream().sorted(order).limit(Materialization.LIMIT).toList(),
          List.of(),
          project.zone());
    }
    if (stored.builtWhole()) {
      return answer(table);
    }
    Days built = span(table).orElse(new Days(setup.today(), setup.today())).notAfter(setup.today());
    if (table.slice().period().isEmpty()) {
      Days totalled = stored.wide().slice().period().orElseThrow().widen(built);
      return answer(table.sliced(table.slice().within(totalled)));
    }
    Period period = table.slice().period().get();
    Days held = period.widen(built);
    Optional<Days> asked = range.map(period::widen);
    return expected(
        table,
        group ->
            held.contains(group.time())
                && asked.map(days -> days.contains(group.time())).orElse(true)
                && withinTtl(period, group, -1),
        group -> group.time() != null && withinTtl(period, group, 1));
  }

  /** A period goes with its last day. The day on the edge is left to Cairn. */
  private boolean withinTtl(Period period, Group group, int slack) {
    LocalDate day = group.time().toLocalDate();
    return !setup.has(Feature.TTL)
        || !period
            .widen(new Days(day, day))
            .last()
            .isBefore(setup.today().minusDays(Materialization.TTL_DAYS + slack));
  }

  private Expected expected(
      Question question, Predicate<Group> required, Predicate<Group> allowed) {
    Map<String, Map<Group, Double>> values = new TreeMap<>();
    question
        .metrics()
        .forEach((name, metric) -> values.put(name, metric.values(this, question.slice())));
    Map<Boolean, List<Row>> rows =
        values.values().stream()
            .flatMap(byGroup -> byGroup.keySet().stream())
            .distinct()
            .filter(allowed)
            .collect(
                partitioningBy(required, mapping(group -> row(question, group, values), toList())));
    return new Expected(rows.get(true), rows.get(false), project.zone());
  }

  private Row row(Question question, Group group, Map<String, Map<Group, Double>> values) {
    List<Object> keys = new ArrayList<>(group.attributes());
    question.slice().period().ifPresent(period -> keys.add(0, cell(period, group.time())));
    Row row = Row.EMPTY;
    for (String column : question.groupBy(setup)) {
      row = row.with(column, keys.remove(0));
    }
    for (Map.Entry<String, Metric> metric : question.metrics().entrySet()) {
      Double value = values.get(metric.getKey()).getOrDefault(group, metric.getValue().absent());
      boolean rough =
          metric.getValue() instanceof SimpleMetric simple && simple.measure() == Measure.ROUGH_P75;
      row =
          row.with(
              metric.getKey(),
              value == null ? null : new Cells.About(value, rough ? 0.0025 : 1e-6));
    }
    return row;
  }

  private Object cell(Period period, LocalDateTime time) {
    if (time == null || period != Period.HOUR) {
      return time == null ? null : time.toLocalDate();
    }
    return time.atZone(project.zone()).toInstant();
  }
}
