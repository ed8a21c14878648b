package dev.cairn.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cairn.compute.ViewMaintenance;
import dev.cairn.freshness.Assessment;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.model.Origin;
import dev.cairn.model.Source;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One view's plan. */
final class ViewPlanReport implements PlanOutput {
  private final Assessment planned;
  private final Optional<ViewPlan> plan;

  ViewPlanReport(Assessment planned) {
    this.planned = planned;
    this.plan =
        planned instanceof ViewAssessment view ? Optional.of(view.plan()) : Optional.empty();
  }

  @Override
  public ObjectNode json() {
    ObjectNode json = PlanOutput.json(planned).putPOJO("notes", notes());
    plan.ifPresent(
        known ->
            json.put("incremental", incremental(known.design()))
                .put("method", method(known.design()))
                .putPOJO("row_level", rowLevel(known))
                .putPOJO("stale", PlanReport.marks(known.leftStale().map(known::shown)))
                .putPOJO("frozen", PlanReport.ranges(known.shown(known.frozen()))));
    return json;
  }

  @Override
  public String text() {
    String name = planned.node().name();
    if (planned.idle() || plan.isEmpty()) {
      return name + (planned.idle() ? ": nothing to do" : ": the view is put in the catalog");
    }
    ViewPlan known = plan.get();
    List<String> lines = new ArrayList<>(WorkLines.of(planned.work(), item -> ""));
    DaySet staged = known.days().minus(known.remaining());
    if (!staged.isEmpty()) {
      lines.add("  goes on from an earlier run, which computed " + known.shown(staged));
    }
    if (known.rewrite() == ViewPlan.Rewrite.LAYOUT) {
      lines.add("~ the rows are laid out anew");
    }
    DaySet removed = known.ledger().held().minus(known.after().held());
    if (!removed.isEmpty()) {
      lines.add("- loses " + known.shown(removed));
    }
    if (known.idle()) {
      lines.add("~ only the comment or the properties change");
    }
    lines.add(
        "  "
            + maintenance()
                .map(
                    one ->
                        one.tables().entrySet().stream()
                            .map(
                                table ->
                                    NumberFormats.count(table.getValue().rows(), "changed row")
                                        + " of "
                                        + nameOf(table.getKey()))
                            .collect(joining(" and ", "applies about ", " to the stored rows")))
                .orElseGet(() -> method(known.design())));
    if (planned.bytes() > 0) {
      lines.add("  reads about " + NumberFormats.bytes(planned.bytes()));
    }
    return lines.stream()
        .collect(
            joining(
                "\n  ", "%s (%s)\n  ".formatted(name, known.design().view().kind().label()), ""));
  }

  @Override
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    plan.ifPresent(
        known -> {
          String name = planned.node().name();
          known
              .complete()
              .filter(unused -> !known.waiting().isEmpty())
              .ifPresent(complete -> notes.add("%s, so %s waits there.".formatted(complete, name)));
          boolean appends = known.design().mode() == ViewDesign.Mode.APPEND;
          StaleDays untimed =
              known
                  .leftStale()
                  .map(
                      days ->
                          appends && days.hasUntimed() && !days.contains(DayRange.MIN.plusDays(1))
                              ? DaySet.UNTIMED
                              : DaySet.NONE);
          for (StaleDays.StaleRange mark : untimed.list()) {
            notes.add(
                "%s: %s changed in rows without a time after those were appended. Stored rows never change."
                    .formatted(name, mark.source()));
          }
          for (StaleDays.StaleRange mark :
              known.leftStale().minus(untimed.days()).map(known::shown).list()) {
            notes.add(
                appends
                    ? "%s: %s changed on %s after that was appended. Stored rows never change."
                        .formatted(name, mark.source(), mark.days())
                    : "%s: outside the range and still stale: %s (%s)."
                        .formatted(
                            name,
                            mark.days(),
                            PlanReport.because(mark.reason(), List.of(mark.source()))));
          }
          if (known.request().force() && appends) {
            notes.add(name + ": --force adds no day twice. To start over, drop the view.");
          }
          DaySet old =
              known
                  .after()
                  .stale()
                  .only(Reason.DEFINITION_CHANGED::equals)
                  .days()
                  .intersect(known.frozen());
          if (!old.isEmpty() && !planned.idle()) {
            notes.add(
                "%s: %s is frozen, and keeps the rows of the earlier SQL."
                    .formatted(name, known.shown(old)));
          }
        });
    if (planned instanceof ViewAssessment view) {
      view.pendingDaysNote().ifPresent(notes::add);
    }
    return notes;
  }

  private Optional<ViewMaintenance> maintenance() {
    return planned instanceof ViewAssessment view ? view.maintenance() : Optional.empty();
  }

  private List<ObjectNode> rowLevel(ViewPlan known) {
    List<ObjectNode> tables = new ArrayList<>();
    maintenance()
        .ifPresent(
            one ->
                one.tables()
                    .forEach(
                        (table, size) ->
                            tables.add(
                                PlanReport.rowLevel(
                                    nameOf(table),
                                    size.rows(),
                                    size.bytes(),
                                    known.shown(one.days())))));
    return tables;
  }

  private static String nameOf(Source table) {
    return ((Origin.Table) table.origin()).name().toString();
  }

  private static boolean incremental(ViewDesign design) {
    ViewDependencies dependencies = design.dependencies();
    return design.byDay()
        && design.mode() != ViewDesign.Mode.REPLACE
        && !dependencies.together()
        && !dependencies.reads(ViewDependencies.Role.TIMED).isEmpty();
  }

  /** Says what a change of each input costs, and why. */
  private static String method(ViewDesign design) {
    ViewDependencies dependencies = design.dependencies();
    List<String> parts = new ArrayList<>();
    if (!design.byDay() || design.mode() == ViewDesign.Mode.REPLACE) {
      parts.add("the whole query is run when an input changes");
    } else if (design.mode() == ViewDesign.Mode.APPEND && dependencies.together()) {
      parts.add(
          "the query sees only the range that a run appends, and its rows depend on that range");
    } else if (!incremental(design)) {
      parts.add(
          "any change recomputes every day, because "
              + (dependencies.together()
                  ? "a day's rows depend on the range that is run"
                  : dependencies.obstacle()));
    } else {
      dependencies.reads().forEach(read -> parts.add(describe(read)));
    }
    if (!dependencies.repeatable()) {
      parts.add(
          "it reads the clock, chance or a source that cannot be inspected, so no day can be proved fresh");
    }
    return parts.stream().distinct().collect(joining("; "));
  }

  private static String describe(ViewDependencies.Read read) {
    return switch (read.role()) {
      case WHOLE -> "any day may read any row of " + read.name();
      case JOINED -> "a day reads the rows of %s that it joins".formatted(read.name());
      case TIMED ->
          read.from() == 0 && read.to() == 0
              ? "a day reads that day of " + read.name()
              : "a day reads %s from %s to %s"
                  .formatted(read.name(), offset(read.from()), offset(read.to()));
    };
  }

  private static String offset(int days) {
    if (Math.abs(days) == ViewDependencies.ENDLESS) {
      return days < 0 ? "its start" : "its end";
    }
    return days == 0
        ? "that day"
        : NumberFormats.count(Math.abs(days), "day") + (days < 0 ? " before" : " after");
  }
}
