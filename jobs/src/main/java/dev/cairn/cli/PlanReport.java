package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.compute.Maintenance;
import dev.cairn.freshness.MaterializationAssessment;
import dev.cairn.model.TableName;
import dev.cairn.plan.Plan;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.TablePlan;
import dev.cairn.plan.WorkItem;
import dev.cairn.text.Json;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One materialization's plan, for people and for programs. */
final class PlanReport implements PlanOutput {

  private final MaterializationAssessment assessment;
  private final Plan plan;
  private final List<WorkItem> work;

  PlanReport(MaterializationAssessment assessment) {
    this.assessment = assessment;
    this.plan = assessment.plan();
    this.work = WorkItem.of(plan);
  }

  static ObjectNode range(DayRange range) {
    DayRange shown = range.shown();
    return Json.object().put("start", shown.first().toString()).put("end", shown.last().toString());
  }

  static List<ObjectNode> ranges(DaySet days) {
    return days.ranges().stream().map(PlanReport::range).toList();
  }

  static List<ObjectNode> marks(StaleDays marks) {
    return marks.list().stream()
        .flatMap(
            mark ->
                ranges(mark.days()).stream()
                    .map(
                        range ->
                            range
                                .put("reason", mark.reason().label())
                                .put("source", mark.source())))
        .toList();
  }

  @Override
  public ObjectNode json() {
    return PlanOutput.json(assessment)
        .putPOJO(
            "row_level",
            byRows()
                .map(
                    one ->
                        rowLevel(
                            one.facts().source().name(),
                            one.changedRows(),
                            one.bytes(),
                            one.days().changed()))
                .toList())
        .putPOJO("stale", marks(plan.leftStale()))
        .putPOJO("frozen", ranges(plan.wide().frozen()))
        .putPOJO("closed", ranges(plan.closed().days().intersect(plan.wide().ledger().held())))
        .putPOJO("drift", ranges(plan.closed().changedDays().plus(plan.closed().stale())))
        .put(
            "complete_through",
            plan.complete().map(complete -> complete.day().toString()).orElse(null))
        .putPOJO("dropped", assessment.obsolete())
        .putPOJO("rows_without_time", plan.rowsWithoutTime())
        .putPOJO(
            "open_periods",
            plan.tables().stream()
                .flatMap(
                    table ->
                        plan
                            .openPeriod(table)
                            .map(
                                period ->
                                    range(period).put("table", table.table().name().toString()))
                            .stream())
                .toList())
        .putPOJO("notes", notes());
  }

  /** Returns an entry of {@code row_level}. */
  static ObjectNode rowLevel(String source, long rows, long bytes, DaySet days) {
    return Json.object()
        .put("source", source)
        .put("rows", rows)
        .put("bytes", bytes)
        .putPOJO("days", ranges(days));
  }

  @Override
  public String text() {
    List<String> lines = new ArrayList<>(WorkLines.of(work, this::remark));
    plan.tables().forEach(table -> lines.addAll(reshaping(table)));
    assessment.obsolete().forEach(table -> lines.add("- drop " + table));
    if (lines.isEmpty()) {
      return plan.design().name()
          + (assessment.idle() ? ": nothing to do" : ": only the comment or the properties change");
    }
    Map<String, Long> bytes = new TreeMap<>();
    byRows()
        .forEach(
            one ->
                lines.add(
                    "  applies about %s of %s to the states of %s"
                        .formatted(
                            NumberFormats.count(one.changedRows(), "changed row"),
                            one.facts().source().name(),
                            NumberFormats.count(one.days().changed().size(), "day"))));
    assessment
        .maintenance()
        .forEach(one -> bytes.merge(one.facts().source().name(), one.bytes(), Long::sum));
    assessment
        .reads()
        .forEach(
            (facts, days) ->
                bytes.merge(
                    facts.source().name(), assessment.bytes(Map.of(facts, days)), Long::sum));
    bytes.values().removeIf(size -> size == 0);
    if (!bytes.isEmpty()) {
      lines.add(
          bytes.entrySet().stream()
              .map(read -> NumberFormats.bytes(read.getValue()) + " of " + read.getKey())
              .collect(joining(", ", "  reads about ", "")));
    }
    int rollups = plan.tables().size() - 1;
    String heading =
        "%s -> %s%s"
            .formatted(
                plan.design().name(),
                plan.design().wide().name(),
                rollups == 0 ? "" : " and " + NumberFormats.count(rollups, "rollup"));
    return lines.stream().collect(joining("\n  ", heading + "\n  ", ""));
  }

  @Override
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    plan.leftStale()
        .list()
        .forEach(
            mark ->
                notes.add(
                    "%s: outside the range and still stale: %s (%s)."
                        .formatted(
                            plan.design().wide().name(),
                            mark.days(),
                            because(mark.reason(), List.of(mark.source())))));
    for (TablePlan table : plan.tables()) {
      TableName name = table.table().name();
      plan.openPeriod(table)
          .ifPresent(
              period ->
                  notes.add(
                      "%s: the %s %s is still open."
                          .formatted(name, table.table().grain().label(), period)));
      if (!table.unbuildable().isEmpty()) {
        notes.add(
            "%s cannot hold %s: that reads days which expired, or were closed and have changed, before they were stored."
                .formatted(name, table.unbuildable()));
      }
      DaySet held =
          plan.request().force()
              ? table.frozen()
              : plan.design().due(table.ledger().stale()).days().intersect(table.frozen());
      held = held.minus(plan.closed().days());
      if (held.overlaps(plan.request().range())) {
        notes.add(
            "%s: %s is frozen and stays as it is."
                .formatted(name, held.intersect(plan.request().range())));
      }
    }
    DaySet drift = plan.closed().changedDays().plus(plan.closed().stale());
    if (!drift.isEmpty()) {
      notes.add(
          "%s: the sources have changed on closed days (%s), which stay as they are. cairn diff shows by how much."
              .formatted(plan.design().wide().name(), drift));
    } else if (plan.request().force() && plan.closed().days().overlaps(plan.request().range())) {
      notes.add(
          "%s: the days through %s are closed and stay as they are."
              .formatted(plan.design().wide().name(), plan.closed().days().last()));
    }
    plan.complete()
        .filter(
            complete ->
                !plan.waiting().isEmpty()
                    || plan.request().end().filter(complete.day()::isBefore).isPresent())
        .ifPresent(
            complete ->
                notes.add(
                    "%s, so %s waits there.".formatted(complete, plan.design().wide().name())));
    plan.endingEarly()
        .forEach(
            (source, last) ->
                notes.add(
                    "Source '%s' ends on %s, before another source of %s. If its later days are still to come, give it complete_through."
                        .formatted(source, last, plan.design().wide().name())));
    plan.rowsWithoutTime()
        .forEach(
            (source, count) ->
                notes.add(
                    "Source '%s' has %s without a time, which count for no day."
                        .formatted(source, NumberFormats.count(count, "row"))));
    if (!plan.opaque().isEmpty()
        && plan.design().options().lookback().isEmpty()
        && plan.request().start().isEmpty()) {
      notes.add(
          "Changes to %s cannot be seen, so every day is recomputed. Declare a lookback, or give --start-time."
              .formatted(String.join(", ", plan.opaque())));
    }
    return notes;
  }

  private Stream<Maintenance> byRows() {
    return assessment.maintenance().stream().filter(one -> one.rows().isPresent());
  }

  private String remark(WorkItem line) {
    boolean allMetrics = line.metrics().size() == plan.design().wide().columns().size();
    boolean rollupsOnly = !line.tables().contains(plan.design().wide().name());
    return String.join(
        "",
        allMetrics ? "" : "; only " + String.join(", ", line.metrics()),
        rollupsOnly
            ? line.tables().stream().map(TableName::toString).collect(joining(", ", "; in ", ""))
            : "");
  }

  static String because(Reason reason, List<String> sources) {
    String named = String.join(", ", sources);
    return reason.label() + (named.isEmpty() ? "" : ": " + named);
  }

  private List<String> reshaping(TablePlan table) {
    List<String> lines = new ArrayList<>();
    TableName name = table.table().name();
    DaySet removed = table.ledger().held().minus(table.after().held());
    if (!removed.isEmpty()
        && table.table().time().isPresent()
        && !table.ledger().held().equals(DaySet.ALL)) {
      lines.add("- %s loses %s".formatted(name, removed));
    }
    table
        .migration()
        .filter(migration -> !migration.whole() && name.equals(plan.design().wide().name()))
        .ifPresent(
            migration -> {
              new TreeMap<>(migration.kept())
                  .entrySet().stream()
                      .filter(column -> !column.getKey().equals(column.getValue()))
                      .forEach(
                          column ->
                              lines.add(
                                  "~ column %s takes the values of %s"
                                      .formatted(column.getKey(), column.getValue())));
              table.ledger().columns().keySet().stream()
                  .filter(column -> !migration.after().columns().containsKey(column))
                  .forEach(column -> lines.add("- column " + column));
              if (!table.ledger().layout().equals(migration.after().layout())) {
                lines.add("~ the rows are laid out anew");
              }
            });
    return lines;
  }
}
