package dev.cairn.simulation;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The definitions and the time zone at one moment of a history.
 *
 * @param retention whether the sources of facts declare that they drop older rows
 */
record Project(
    Setup setup,
    ZoneId zone,
    Optional<View> view,
    List<Materialization> materializations,
    boolean retention) {
  static final int RETENTION_DAYS = 7;

  Materialization first() {
    return materializations.get(0);
  }

  Project withFirst(Materialization changed) {
    List<Materialization> all = new ArrayList<>(materializations);
    all.set(0, changed);
    return with(all);
  }

  Project with(List<Materialization> others) {
    return new Project(setup, zone, view, others, retention);
  }

  Project with(View other) {
    return new Project(setup, zone, Optional.of(other), materializations, retention);
  }

  Project in(ZoneId other) {
    return new Project(setup, other, view, materializations, retention);
  }

  Project withRetention() {
    return new Project(setup, zone, view, materializations, true);
  }

  SortedMap<String, Metric> metrics() {
    SortedMap<String, Metric> all = new TreeMap<>();
    materializations.forEach(one -> all.putAll(one.wide().metrics()));
    return all;
  }

  boolean defines(Question question) {
    return metrics().entrySet().containsAll(question.metrics().entrySet());
  }

  boolean hasView(Predicate<View> condition) {
    return view.filter(condition).isPresent();
  }

  /** Returns whether every table is refreshed day by day, and so can keep some days as they are. */
  boolean inDays() {
    return materializations.stream().noneMatch(Materialization::builtWhole);
  }

  /** Returns whether the view keeps the expired orders, so that no metric loses a row. */
  boolean freezesView() {
    return retention && hasView(one -> one.strategy().freezes());
  }

  boolean factsExpire() {
    return retention && !freezesView();
  }

  boolean gathers() {
    return hasView(one -> one.strategy().gathers());
  }
}
