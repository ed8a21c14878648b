package dev.cairn.refresh;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.Assessment;
import dev.cairn.graph.Node;
import dev.cairn.model.TableName;
import dev.cairn.plan.PlanRequest;
import dev.cairn.plan.Reason;
import dev.cairn.plan.WorkItem;
import dev.cairn.platform.Failures;
import dev.cairn.store.History;
import dev.cairn.store.RunId;
import dev.cairn.time.DaySet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a run ended for one node.
 *
 * @param planned absent if it failed before there was a plan
 * @param rows how many rows were computed for each table
 * @param notes a sentence for each way in which the run had to leave its plan
 */
public record Outcome(
    Node node,
    Optional<Assessment> planned,
    Map<TableName, Long> rows,
    long bytesRead,
    List<String> notes,
    MovedValues moved,
    Optional<RuntimeException> failure) {

  static Outcome skipped(Node node, Node input) {
    String message =
        "%s was skipped, because %s is not up to date.".formatted(node.name(), input.name());
    return new Outcome(
        node,
        Optional.empty(),
        Map.of(),
        0,
        List.of(),
        MovedValues.NONE,
        Optional.of(new UserError(ErrorCode.UPSTREAM_FAILED, message)));
  }

  public List<WorkItem> work() {
    return planned.map(Assessment::work).orElse(List.of());
  }

  public History.Entry entry(RunId run, Instant started, PlanRequest request) {
    List<WorkItem> work = work();
    List<Reason> reasons = work.stream().map(WorkItem::reason).distinct().sorted().toList();
    long days = DaySet.ofRanges(work.stream().map(WorkItem::days)).size();
    return new History.Entry(
        run,
        node.name(),
        started,
        Duration.between(started, Instant.now()),
        request,
        reasons,
        days,
        totalRows(),
        bytesRead,
        bytesRead == 0 ? 0 : planned.map(Assessment::rowsRead).orElse(0L),
        label(),
        message());
  }

  public long totalRows() {
    return rows.values().stream().mapToLong(count -> count).sum();
  }

  /** Returns one word for the history. */
  public String label() {
    if (failure.isEmpty()) {
      return History.DONE;
    }
    ErrorCode code = Failures.code(failure.get());
    if (code == ErrorCode.UPSTREAM_FAILED) {
      return "skipped";
    }
    return switch (code.kind()) {
      case REFUSED, INVALID -> "failed";
      case LOCKED -> "locked";
      case TIMED_OUT -> "timed_out";
    };
  }

  public String message() {
    return failure.map(Failures::message).orElse("");
  }
}
