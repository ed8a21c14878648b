package dev.cairn.plan;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.Refusal;
import dev.cairn.text.NumberFormats;
import dev.cairn.time.DaySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Refuses a run whose source has lost so many rows that recomputing from it could erase history.
 */
public final class DataLossGuard {
  private static final String ACCEPT =
      "to accept the change, run with --force and the range, as --start-time and --end-time.";

  private final PlanRequest request;
  private final Map<String, DaySet> lapsed = new TreeMap<>();
  private final List<Refusal> refusals = new ArrayList<>();
  private final List<Refusal> expiredEarly = new ArrayList<>();

  DataLossGuard(PlanRequest request) {
    this.request = request;
  }

  /** Notes a refusal, if there is cause for one. {@code held} are the unexpired days at stake. */
  void check(
      TrackedInput tracked, InputCheckpoint before, InputInspector.Observation now, DaySet held) {
    DaySet gone = before.lapsed(now.days()).intersect(held).minus(request.accepted());
    if (gone.overlaps(before.lost())) {
      lapsed.put(tracked.facts().hash(), gone);
      refusals.add(lapsedDays(tracked.source().name(), gone));
    } else {
      vanished(tracked, before, now, held).ifPresent(refusals::add);
    }
  }

  /**
   * Returns the stored days that expired under an earlier, shorter retention: see {@link
   * Plan#lapsed}.
   */
  Map<String, DaySet> lapsed() {
    return lapsed;
  }

  /** Returns why the run must not go on, if following the sources could erase history. */
  List<Refusal> refusals() {
    return Stream.concat(refusals.stream(), expiredEarly.stream()).distinct().toList();
  }

  /** Returns those of the refusals that are about rows which expired before their day. */
  List<Refusal> expiredEarly() {
    return expiredEarly.stream().distinct().toList();
  }

  private Optional<Refusal> vanished(
      TrackedInput tracked, InputCheckpoint before, InputInspector.Observation now, DaySet held) {
    if (held.isEmpty()) {
      return Optional.empty();
    }
    String source = tracked.source().name();
    if (tracked.join().isPresent()) {
      return request.accepted().isEmpty() ? dimension(source, before, now) : Optional.empty();
    }
    return facts(
        "Source '%s'".formatted(source),
        before.days().plus(before.lost()).intersect(held).minus(request.accepted()),
        now.days());
  }

  /** Returns the refusal for days that had expired before the retention was made longer. */
  private static Refusal lapsedDays(String source, DaySet gone) {
    return new Refusal(
        ErrorCode.ROWS_VANISHED,
        ("Source '%s' has no rows left on %s (%s), which expired under an earlier retention, so nothing was changed."
                + "\nDeclare a retention that they are past, and the days are kept; %s")
            .formatted(source, NumberFormats.count(gone.size(), "built day"), gone, ACCEPT));
  }

  /** Notes the refusal for days that are not frozen, and have lost rows that expired. */
  void refuseExpiredEarly(TrackedInput tracked, DaySet days) {
    String cause = tracked.join().isPresent() ? "were joined to" : "count for";
    String remedy =
        tracked.join().isPresent()
            ? "Set dimension_changes: keep, or give source '%s' a retention that those days are past"
                .formatted(tracked.facts().source().name())
            : "Declare a retention that those days are past";
    expiredEarly.add(
        new Refusal(
            ErrorCode.WOULD_LOSE_HISTORY,
            ("Source '%s' has dropped expired rows that %s days which are not frozen (%s), so nothing was changed."
                    + "\n%s, and the days are kept; to accept the loss, run with --allow-loss.")
                .formatted(tracked.source().name(), cause, days, remedy)));
  }

  private static Optional<Refusal> dimension(
      String source, InputCheckpoint before, InputInspector.Observation now) {
    long lost = now.count() == 0 ? before.count() : now.keysLost();
    if (2 * lost <= before.count()) {
      return Optional.empty();
    }
    String what =
        now.count() == 0
            ? "is empty"
            : "has lost %d of its %d keys".formatted(lost, before.count());
    return Optional.of(
        new Refusal(
            ErrorCode.ROWS_VANISHED,
            "Source '%s' %s, so nothing was changed.\nIf it is being reloaded, wait and run again; %s"
                .formatted(source, what, ACCEPT)));
  }

  /**
   * Returns the refusal for rows that were on the days {@code known}, if there is cause for one.
   */
  public static Optional<Refusal> facts(String subject, DaySet known, DaySet now) {
    DaySet gone = known.minus(now);
    if (gone.isEmpty()
        || !(now.isEmpty()
            || now.first().isAfter(known.first())
            || 2 * gone.size() > known.size())) {
      return Optional.empty();
    }
    String what =
        now.isEmpty()
            ? "is empty"
            : "has no rows left on %s".formatted(NumberFormats.count(gone.size(), "built day"));
    return Optional.of(
        new Refusal(
            ErrorCode.ROWS_VANISHED,
            ("%s %s (%s), so nothing was changed.\nIf it is being reloaded, wait and run again; if it drops old rows,"
                    + " declare its retention, and the days are kept; %s")
                .formatted(subject, what, gone, ACCEPT)));
  }
}
