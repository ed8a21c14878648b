package dev.cairn.freshness;

import dev.cairn.compute.Maintenance;
import dev.cairn.config.Method;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.Plan;
import dev.cairn.plan.StateReuse;
import dev.cairn.plan.StateWork;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.source.ChangedFacts;
import dev.cairn.source.SourceInspector;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Chooses, for each source of facts, between reading the stale days again and applying the changed
 * rows. Costs are in bytes of a scan.
 */
final class MethodChoice {
  /** A changed row is joined, shuffled and merged twice, where a scan only adds it up. */
  static final int COST_OF_A_CHANGED_ROW = 6;

  /** Looking for some keys is this many times quicker than joining and aggregating. */
  static final int SPEED_OF_A_SEARCH = 4;

  /** The further Spark jobs take about as long as a scan of this much. */
  static final long FIXED_COST = 48L << 20;

  private final MaterializationAssessment assessment;
  private final Sources sources;
  private final SourceInspector inspector;
  private final Plan plan;
  private final Method method;

  MethodChoice(MaterializationAssessment assessment, Sources sources, SourceInspector inspector) {
    this.assessment = assessment;
    this.sources = sources;
    this.inspector = inspector;
    this.plan = assessment.plan();
    this.method = sources.session().settings().method();
  }

  /** Returns an entry for each source of facts whose stored states the run uses. */
  List<Maintenance> choose() {
    DaySet replaced = plan.stateWork().replaced();
    if (method == Method.DAYS || replaced.isEmpty() || !sources.session().capabilities().cache()) {
      return List.of();
    }
    Map<Facts, DaySet> readAnyway =
        plan.reads(new StateWork(DaySet.NONE, Map.of()), plan.daySteps(), Map.of());
    return plan.reuse().entrySet().stream()
        .map(
            reuse ->
                choose(
                    reuse.getKey(),
                    reuse.getValue().within(replaced),
                    method == Method.ROWS
                        ? DaySet.NONE
                        : readAnyway.getOrDefault(reuse.getKey(), DaySet.NONE)))
        .filter(maintenance -> !maintenance.days().days().isEmpty())
        .toList();
  }

  /** {@code readAnyway} are the days that metrics without states read. */
  private Maintenance choose(Facts facts, StateReuse days, DaySet readAnyway) {
    Optional<ChangedFacts> changed =
        days.changed().isEmpty() ? Optional.empty() : inspector.changedFacts(seen(facts));
    if (changed.isPresent()) {
      ChangedFacts rows = changed.get();
      long count = rows.ownSize().rows() + 2 * rows.rejoined();
      long read =
          rows.ownSize().bytes()
              + assessment.scannedBytes(facts, rows.rejoinedDays().intersect(days.changed()));
      double byRows =
          FIXED_COST
              + (double) read / SPEED_OF_A_SEARCH
              + COST_OF_A_CHANGED_ROW * sources.bytesPerRow(facts.source()) * (double) count;
      // A scan that takes place anyway gives the states for about half the cost.
      long byDays =
          (assessment.scannedBytes(facts, days.changed())
                  + assessment.scannedBytes(facts, days.changed().minus(readAnyway)))
              / 2;
      if (method == Method.ROWS || byRows < (double) byDays) {
        return new Maintenance(facts, days, changed, count, read);
      }
    }
    return Maintenance.unchanged(
        facts, days.unchanged().minus(readAnyway).isEmpty() ? DaySet.NONE : days.unchanged());
  }

  private Map<TrackedInput, InputCheckpoint> seen(Facts facts) {
    MaterializationDesign design = plan.design();
    Ledger ledger = assessment.ledger(design.statesTable()).orElseThrow();
    Map<TrackedInput, InputCheckpoint> seen = new LinkedHashMap<>();
    design
        .trackedInputsOf(facts)
        .forEach(tracked -> seen.put(tracked, design.seen(ledger, tracked).orElseThrow()));
    return seen;
  }
}
