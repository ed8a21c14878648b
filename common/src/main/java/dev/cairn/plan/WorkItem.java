package dev.cairn.plan;

import dev.cairn.model.TableName;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One line of a plan's report: days that are recomputed for one reason. */
public record WorkItem(
    DayRange days,
    Reason reason,
    List<String> sources,
    List<String> metrics,
    List<TableName> tables) {
  private record Kind(Reason reason, List<String> metrics) {}

  private record Part(Kind kind, String source, TableName table, DaySet days) {}

  /**
   * Returns a plan's work in the order of the calendar. A day is listed once for the same metrics.
   */
  public static List<WorkItem> of(Plan plan) {
    List<Part> parts = new ArrayList<>();
    plan.tables().forEach(table -> parts.addAll(partsOf(plan, table)));
    if (parts.isEmpty()) {
      parts.add(
          new Part(
              new Kind(Reason.MISSING, names(plan.design().wide().columns())),
              "",
              plan.design().statesTable(),
              plan.stateWork().days()));
    }

    Map<List<String>, DaySet> listed = new HashMap<>();
    List<WorkItem> work = new ArrayList<>();
    for (Kind kind :
        parts.stream()
            .map(Part::kind)
            .distinct()
            .sorted(Comparator.comparing(Kind::reason))
            .toList()) {
      List<Part> alike = parts.stream().filter(part -> part.kind().equals(kind)).toList();
      DaySet days =
          DaySet.union(alike.stream().map(Part::days))
              .minus(listed.getOrDefault(kind.metrics(), DaySet.NONE));
      listed.merge(kind.metrics(), days, DaySet::plus);
      for (DayRange range : days.ranges()) {
        List<Part> here =
            alike.stream()
                .filter(part -> part.days().overlaps(DaySet.between(range.first(), range.last())))
                .toList();
        List<String> sources =
            here.stream().map(Part::source).filter(source -> !source.isEmpty()).distinct().toList();
        work.add(
            new WorkItem(
                range,
                kind.reason(),
                sources,
                kind.metrics(),
                here.stream().map(Part::table).distinct().toList()));
      }
    }
    work.sort(Comparator.comparing(line -> line.days().first()));
    return work;
  }

  private static List<Part> partsOf(Plan plan, TablePlan table) {
    TableName name = table.table().name();
    List<Part> parts = new ArrayList<>();
    table
        .migration()
        .ifPresent(
            migration -> {
              ComputeStep step = migration.remaining();
              DaySet days =
                  migration.whole()
                      ? step.days().minus(table.table().widen(table.work().days()))
                      : step.days();
              parts.add(
                  new Part(
                      new Kind(Reason.DEFINITION_CHANGED, names(step.columns())),
                      "",
                      name,
                      shown(plan, days)));
            });
    for (StaleDays.StaleRange mark : table.work().list()) {
      parts.add(
          new Part(
              new Kind(mark.reason(), names(table.table().columns())),
              mark.source(),
              name,
              shown(plan, mark.days())));
    }
    parts.removeIf(part -> part.days().isEmpty());
    return parts;
  }

  /**
   * Leaves out what only widening added, and gives a table that totals everything the sources'
   * days.
   */
  private static DaySet shown(Plan plan, DaySet days) {
    DaySet held = plan.wide().after().held();
    if (held.hasUntimed()) {
      DaySet known =
          plan.sourceDays().isEmpty()
              ? DaySet.of(List.of(plan.request().today()))
              : plan.sourceDays().hull();
      return days.isEmpty() || days.overlaps(known) ? days.intersect(known) : known;
    }
    return days.overlaps(held) ? days.intersect(held) : days;
  }

  private static List<String> names(List<TableDesign.Column> columns) {
    return columns.stream().map(TableDesign.Column::name).toList();
  }
}
