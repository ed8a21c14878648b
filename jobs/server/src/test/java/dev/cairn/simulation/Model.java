package dev.cairn.simulation;

import static java.util.stream.Collectors.toSet;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** All that the oracle knows: the sources' rows, and what Cairn has been asked to remember. */
final class Model {
  private final Map<String, Table> tables;
  private final Map<String, List<Fact>> expired = new HashMap<>();
  private final Map<String, Set<Object>> seen = new HashMap<>();
  private final Set<LocalDate> appended = new HashSet<>();
  private List<Row> gathered = List.of();
  private List<Row> frozen = List.of();
  private Project project;

  Model(Project project, Map<String, Table> tables) {
    this.project = project;
    this.tables = new TreeMap<>(tables);
  }

  Project project() {
    return project;
  }

  void define(Project changed) {
    project = changed;
  }

  Map<String, Table> tables() {
    return Collections.unmodifiableMap(tables);
  }

  Table table(String name) {
    return tables.getOrDefault(name, new Table(List.of(), List.of()));
  }

  void put(String name, Table table) {
    tables.put(name, table);
  }

  /** Returns the rows of a source of facts. A view has those that a run would leave in it now. */
  List<Row> rows(String source) {
    if (!source.equals(Data.ORDERS) || project.view().isEmpty()) {
      return table(source).rows();
    }
    View view = project.view().get();
    List<Row> result = view.rows(tables);
    return switch (view.strategy()) {
      case APPEND ->
          Stream.concat(
                  gathered.stream(), result.stream().filter(row -> !appended.contains(day(row))))
              .toList();
      case MERGE -> upsert(result, "id");
      case BY_KEY -> upsert(result, "customer");
      default -> Stream.concat(frozen.stream(), result.stream()).toList();
    };
  }

  private List<Row> upsert(List<Row> result, String key) {
    List<Object> keys = result.stream().map(row -> row.get(key)).toList();
    return Stream.concat(
            gathered.stream().filter(row -> !keys.contains(row.get(key))), result.stream())
        .toList();
  }

  /** Returns the day of a fact, or null. */
  LocalDate day(Row row) {
    LocalDateTime time = row.time(Data.TIME, project.zone());
    return time == null ? null : time.toLocalDate();
  }

  private List<LocalDate> days(List<Row> rows) {
    return rows.stream().map(this::day).filter(Objects::nonNull).toList();
  }

  /** Returns the facts that a source has dropped, with the joined values that they had then. */
  List<Fact> expired(String source) {
    return expired.getOrDefault(source, List.of());
  }

  /** Notes that a source is about to drop the facts that are {@code old}. */
  void expire(String source, List<Fact> facts, Predicate<Row> old) {
    if (project.freezesView()) {
      frozen = rows(source).stream().filter(old).toList();
    } else {
      expired.put(source, facts.stream().filter(fact -> old.test(fact.row())).toList());
    }
    seen.remove(source);
    seen.remove(View.NAME);
  }

  /** Notes that a run may have built from the present rows. */
  void runBegins() {
    present()
        .forEach(
            (name, values) -> seen.computeIfAbsent(name, unused -> new HashSet<>()).addAll(values));
  }

  /** Notes that a run has brought everything up to date. */
  void runCompletes() {
    if (project.gathers()) {
      gathered = rows(Data.ORDERS);
    }
    if (project.hasView(view -> view.strategy() == View.Strategy.APPEND)) {
      appended.addAll(Days.around(days(table(Data.ORDERS).rows())).list());
    }
    seen.clear();
    runBegins();
  }

  /** Returns whether a source has lost its first day, or half of its days or keys, since a run. */
  boolean somethingVanished() {
    return present().entrySet().stream()
        .anyMatch(
            now -> {
              Set<Object> before = seen.getOrDefault(now.getKey(), Set.of());
              List<Object> lost =
                  before.stream().filter(one -> !now.getValue().contains(one)).toList();
              return now.getValue().isEmpty()
                  || (!lost.isEmpty() && 2 * lost.size() >= before.size())
                  || dates(before.stream())
                      .min(Comparator.naturalOrder())
                      .filter(lost::contains)
                      .isPresent();
            });
  }

  /** Returns the days that a run may have built. */
  Days daysSeen() {
    return Days.around(dates(seen.values().stream().flatMap(Set::stream)).toList())
        .notAfter(project.setup().today());
  }

  private static Stream<LocalDate> dates(Stream<Object> values) {
    return values.filter(LocalDate.class::isInstance).map(LocalDate.class::cast);
  }

  /** Returns the days of each source of facts, and the keys of each joined one. */
  private Map<String, Set<Object>> present() {
    Map<String, Set<Object>> present = new HashMap<>();
    tables.forEach(
        (name, table) ->
            present.put(
                name,
                table.names().contains(Data.TIME)
                    ? new HashSet<>(days(table.rows()))
                    : table.rows().stream()
                        .map(row -> row.get(table.names().get(0)))
                        .collect(toSet())));
    if (project.setup().has(Feature.TTL)) {
      // The guard counts only the days that a table holds.
      LocalDate today = project.setup().today();
      Days held = new Days(today.minusDays(Materialization.TTL_DAYS), today);
      for (String facts : List.of(Data.ORDERS, Data.VISITS)) {
        Set<Object> days = new HashSet<>(days(rows(facts)));
        days.retainAll(held.list());
        if (!days.isEmpty() || seen.containsKey("held " + facts)) {
          present.put("held " + facts, days);
        }
      }
    }
    project
        .view()
        .ifPresent(view -> present.put(View.NAME, new HashSet<>(days(rows(Data.ORDERS)))));
    return present;
  }
}
