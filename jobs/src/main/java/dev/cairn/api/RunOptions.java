package dev.cairn.api;

import dev.cairn.error.ErrorCode;
import dev.cairn.error.UserError;
import dev.cairn.freshness.RunScope;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Node;
import dev.cairn.plan.PlanRequest;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run is asked for. Each method returns a changed copy. */
public final class RunOptions {
  private static final int MAX_YEARS_AHEAD = 50;

  /** The command line's switches of the same names. */
  public enum Flag {
    FORCE,
    UPSTREAM,
    DROP_OUTDATED,
    ALLOW_LOSS,
    ALLOW_LARGE,
    ADOPT
  }

  private final Selection selection;
  private final Optional<LocalDate> start;
  private final Optional<LocalDate> end;
  private final Set<Flag> flags;

  private RunOptions(
      Selection selection, Optional<LocalDate> start, Optional<LocalDate> end, Set<Flag> flags) {
    this.selection = selection;
    this.start = start;
    this.end = end;
    this.flags = flags;
  }

  /** Asks for all days of some nodes, and of what they read. */
  public static RunOptions of(Selection selection) {
    return new RunOptions(selection, Optional.empty(), Optional.empty(), Set.of());
  }

  /** Sets the first day, inclusive. */
  public RunOptions from(LocalDate day) {
    return new RunOptions(selection, Optional.of(day), end, flags);
  }

  /** Sets the last day, inclusive. */
  public RunOptions to(LocalDate day) {
    return new RunOptions(selection, start, Optional.of(day), flags);
  }

  public RunOptions with(Flag flag) {
    return new RunOptions(
        selection,
        start,
        end,
        Stream.concat(flags.stream(), Stream.of(flag)).collect(Collectors.toSet()));
  }

  Selection selection() {
    return selection;
  }

  PlanRequest request(LocalDate today) {
    if (start.isPresent() && end.filter(start.get()::isAfter).isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "The last day, %s, is before the first, %s. Swap them."
              .formatted(end.get(), start.get()));
    }
    return new PlanRequest(
        start,
        end,
        flags.contains(Flag.FORCE),
        flags.contains(Flag.DROP_OUTDATED),
        flags.contains(Flag.ALLOW_LOSS),
        today);
  }

  RunScope scope(Graph graph) {
    if (flags.contains(Flag.UPSTREAM) && !flags.contains(Flag.FORCE)) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--upstream goes with --force. What is stale upstream is always refreshed.");
    }
    LocalDate today = graph.warehouse().today();
    if (end.filter(today.plusYears(MAX_YEARS_AHEAD)::isBefore).isPresent()) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--end-time %s is more than %d years ahead. Leave it out to go to the sources' last day."
              .formatted(end.get(), MAX_YEARS_AHEAD));
    }
    if (flags.contains(Flag.ADOPT)
        && (flags.contains(Flag.ALLOW_LOSS) || flags.contains(Flag.DROP_OUTDATED))) {
      throw new UserError(
          ErrorCode.INVALID_ARGUMENT,
          "--adopt keeps every stored row, so it does not go with --allow-loss or --drop-outdated.");
    }
    List<Node> chosen = selection.requireNodes(graph);
    return RunScope.of(
        graph,
        chosen,
        flags.contains(Flag.UPSTREAM) ? graph.withUpstream(chosen) : chosen,
        request(today),
        flags.contains(Flag.ALLOW_LARGE) ? Long.MAX_VALUE : graph.warehouse().settings().maxScan(),
        flags.contains(Flag.ADOPT));
  }
}
