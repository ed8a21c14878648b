package dev.cairn.run;

import dev.cairn.error.UserError;
import dev.cairn.lake.Failures;
import dev.cairn.model.TableName;
import dev.cairn.plan.Reason;
import dev.cairn.plan.Request;
import dev.cairn.plan.Work;
import dev.cairn.store.History;
import dev.cairn.store.RunId;
import dev.cairn.time.DaySet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a run ended for one materialization.
 *
 * @param assessment absent if it failed before there was a plan
 * @param rows how many rows were computed for each table
 */
public record Outcome(
    Target target,
    Optional<Assessment> assessment,
    Map<TableName, Long> rows,
    long bytesRead,
    Optional<RuntimeException> failure) {
  static Outcome idle(Assessment assessment) {
    return new Outcome(assessment.target(), Optional.of(assessment), Map.of(), 0, Optional.empty());
  }

  public List<Work> work() {
    return assessment.map(known -> Work.of(known.plan())).orElse(List.of());
  }

  public History.Entry entry(RunId run, Instant started, Request request) {
    List<Work> work = work();
    List<Reason> reasons = work.stream().map(Work::reason).distinct().sorted().toList();
    long days = DaySet.ofRanges(work.stream().map(Work::days)).size();
    return new History.Entry(
        run,
        target.name(),
        started,
        Duration.between(started, Instant.now()),
        request,
        reasons,
        days,
        totalRows(),
        bytesRead,
        label(),
        message());
  }

  public long totalRows() {
    return rows.values().stream().mapToLong(count -> count).sum();
  }

  /** Returns one word for the history. */
  public String label() {
    if (failure.isEmpty()) {
      return "done";
    }
    return switch (Failures.explain(failure.get())
        .map(UserError::kind)
        .orElse(UserError.Kind.REFUSED)) {
      case REFUSED, INVALID -> "failed";
      case LOCKED -> "locked";
      case TIMED_OUT -> "timed_out";
    };
  }

  private String message() {
    return failure
        .map(cause -> Failures.explain(cause).map(UserError::getMessage).orElse(cause.toString()))
        .orElse("");
  }
}
