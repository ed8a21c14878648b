package dev.cairn.freshness;

import dev.cairn.error.UserError;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.DayStatuses;
import dev.cairn.plan.Reason;
import dev.cairn.plan.StaleDays;
import dev.cairn.plan.ViewDesign;
import dev.cairn.platform.RequestContext;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The state of a node's days. A day is fresh only if an answer would be the same, and an answer
 * also reads the rows upstream that are too early to store.
 *
 * @param waiting the days that are stale for no other reason, which no run can mend yet
 */
public record Status(Assessment planned, Map<TableName, DayStatuses> calendars, DaySet waiting) {
  public static List<Status> of(Graph graph, Sources sources, List<Node> nodes) {
    Preview preview = new Preview(graph, sources);
    SourcesWithPendingWork current = new SourcesWithPendingWork(graph, sources);
    return nodes.stream().map(node -> of(graph, preview, current, node)).toList();
  }

  public static Status of(Graph graph, Preview preview, SourcesWithPendingWork current, Node node) {
    Assessment planned = preview.state(node);
    Optional<Node> early =
        graph.withUpstream(graph.upstream(node)).stream()
            .filter(input -> preview.state(input).hasUnstoredDays())
            .findFirst();
    if (early.isEmpty() || appends(planned)) {
      return new Status(planned, planned.calendars(), DaySet.NONE);
    }
    Map<TableName, DayStatuses> answered = answered(current, node);
    Map<TableName, DayStatuses> calendars = new LinkedHashMap<>();
    DaySet waiting = DaySet.NONE;
    for (Map.Entry<TableName, DayStatuses> table : planned.calendars().entrySet()) {
      DayStatuses own = table.getValue();
      DaySet days =
          Optional.ofNullable(answered.get(table.getKey()))
              .map(other -> own.fresh().intersect(other.stale().days()))
              .orElse(own.fresh());
      calendars.put(
          table.getKey(),
          own.marking(StaleDays.of(Reason.SOURCE_CHANGED, early.get().name(), days)));
      waiting = waiting.plus(days);
    }
    return new Status(planned, calendars, waiting);
  }

  /** An answer leaves the days that were appended as they are. */
  private static boolean appends(Assessment planned) {
    return planned instanceof ViewAssessment view
        && view.plan().design().mode() == ViewDesign.Mode.APPEND;
  }

  /** Returns no calendar where an answer is refused, since no day is then known to equal it. */
  private static Map<TableName, DayStatuses> answered(SourcesWithPendingWork current, Node node) {
    try {
      return current.calendars(node);
    } catch (UserError e) {
      RequestContext.checkNotCancelled();
      return Map.of();
    }
  }

  /** Returns whether a run has work to do, or would be refused. Days that wait are no such work. */
  public boolean isBehind() {
    return !planned.work().isEmpty() || !planned.planRefusals().isEmpty();
  }

  /** Returns a sentence about the days that wait, if any do. */
  public Optional<String> note() {
    if (planned instanceof ViewAssessment view && view.pendingDaysNote().isPresent()) {
      return view.pendingDaysNote();
    }
    return Optional.of(waiting)
        .filter(days -> !days.isEmpty())
        .map(
            "Waiting for rows upstream that are too early to store, or that a view lacks: %s. Answers need them, and a run will include them once they are stored."
                ::formatted);
  }
}
