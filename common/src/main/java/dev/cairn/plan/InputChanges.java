package dev.cairn.plan;

import static java.util.Objects.requireNonNull;

import dev.cairn.model.CompleteThrough;
import dev.cairn.model.Completeness;
import dev.cairn.resolve.DayMapping;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out how a node's inputs have changed since its ledgers were written, which days that makes
 * stale, and which days have expired.
 */
final class InputChanges {
  private final InputConsumer design;
  private final PlanRequest request;
  private final InputInspector inspector;
  private final DaySet unverifiable;
  private final DaySet read;
  private final Map<String, InputCheckpoint> now = new TreeMap<>();
  private final List<Ledger> ledgers;
  private final DataLossGuard guard;
  private final ClosedDays closed;
  private final Optional<CompleteThrough> complete;

  /**
   * Looks at every input.
   *
   * @param ledgers those that exist, the wide table's first
   * @param closedDays the days whose changes wait until they are reopened
   * @param staleWhenClosed those of them whose states had missed a change already
   */
  InputChanges(
      InputConsumer design,
      PlanRequest request,
      InputInspector inspector,
      List<Ledger> ledgers,
      DaySet closedDays,
      DaySet staleWhenClosed) {
    this.design = design;
    this.request = request;
    this.inspector = inspector;
    this.ledgers = ledgers;
    this.guard = new DataLossGuard(request);
    DaySet held = ledgers.isEmpty() ? DaySet.NONE : ledgers.get(0).held();
    this.unverifiable = unverifiable(held);
    DaySet anyHeld = DaySet.union(ledgers.stream().map(Ledger::held));
    this.read =
        DaySet.union(
            design.inputs().stream().map(input -> input.reach().reads(anyHeld).plus(anyHeld)));
    inspector.lookAhead(design.trackedInputs(), tracked -> observe(tracked, lastSeen(tracked)));
    for (TrackedInput tracked : design.trackedInputs()) {
      Optional<InputCheckpoint> before = lastSeen(tracked);
      InputInspector.Observation observed =
          ledgers.stream().anyMatch(Ledger::needsUpgrade)
              ? recounted(tracked, observe(tracked, before))
              : observe(tracked, before);
      InputCheckpoint seen = seen(tracked, before, observed, held);
      // Kept dimension values stay anyway, so they need not wait.
      DaySet deferred =
          tracked.join().isPresent() && design.options().keepDimensions()
              ? DaySet.NONE
              : observed
                  .changed()
                  .days()
                  .plus(before.map(InputCheckpoint::deferred).orElse(DaySet.NONE))
                  .plus(staleWhenClosed)
                  .intersect(closedDays)
                  .minus(ignored(tracked));
      now.put(design.keyOf(tracked), seen.deferring(deferred));
      if (before.isPresent() && !tracked.spine()) {
        DaySet old = tooOld(tracked).plus(design.expiredByAge(request.today()));
        // A closed day loses nothing, but it counts among the days that are left.
        DaySet harmless = old.plus(pastTtl()).plus(closedDays.minus(observed.days()));
        guard.check(tracked, before.get(), observed, held.minus(harmless));
      }
    }
    this.closed =
        new ClosedDays(
            closedDays,
            design.trackedInputs().stream()
                .collect(
                    Collectors.toMap(
                        TrackedInput::key, tracked -> now(tracked).deferred(), DaySet::plus)),
            DaySet.NONE);
    this.complete = CompleteThrough.of(design.awaited(), this::dateOf);
    if (design.freezes() && !request.allowLoss()) {
      design
          .trackedInputs()
          .forEach(tracked -> lastSeen(tracked).ifPresent(seen -> guardExpiry(tracked, seen)));
    }
  }

  /** Returns the closed days, without those that are {@link ClosedDays#stale}. */
  ClosedDays closed() {
    return closed;
  }

  Optional<CompleteThrough> complete() {
    return complete;
  }

  /** The days of facts that are tracked are known already, and need no scan. */
  private LocalDate dateOf(Completeness rule) {
    String own = new Facts(rule.source(), rule.time(), rule.grain()).hash();
    return facts()
        .filter(
            tracked ->
                rule.query().isEmpty() && tracked.facts().hash().equals(own) && !isOpaque(tracked))
        .findFirst()
        .map(tracked -> rule.from(now(tracked).days(), request.today()))
        .orElseGet(() -> inspector.completeThrough(rule));
  }

  private Optional<InputCheckpoint> lastSeen(TrackedInput tracked) {
    return ledgers.stream().flatMap(ledger -> design.seen(ledger, tracked).stream()).findFirst();
  }

  /** A row that expires before the day that it counts for would be lost to that day for good. */
  private void guardExpiry(TrackedInput tracked, InputCheckpoint before) {
    boolean kept = tracked.join().isPresent() && design.options().keepDimensions();
    if (kept || tracked.source().retention().isEmpty()) {
      return;
    }
    DaySet changed =
        observe(tracked, Optional.of(before))
            .changed()
            .days()
            .intersect(read)
            .minus(expired().plus(pastTtl()).plus(DaySet.UNTIMED));
    DaySet thinned = changed.isEmpty() ? changed : inspector.lostToExpiry(tracked, before, changed);
    if (!thinned.isEmpty()) {
      guard.refuseExpiredEarly(tracked, thinned);
    }
  }

  /** Returns what stands against following these changes. */
  DataLossGuard guard() {
    return guard;
  }

  /** Returns the days on which any facts have rows. */
  DaySet sourceDays() {
    return DaySet.union(factDays().values().stream());
  }

  Map<String, DaySet> factDays() {
    return facts()
        .filter(tracked -> !tracked.spine())
        .collect(
            Collectors.toMap(tracked -> tracked.facts().hash(), tracked -> now(tracked).days()));
  }

  /** Returns the days that must not be read from the sources: expired, or closed and changed. */
  DaySet expired() {
    return design.freezes() ? pastRetention().plus(closed.changedDays()) : DaySet.NONE;
  }

  /** Returns the days for which some source may have dropped rows. */
  DaySet pastRetention() {
    DaySet expired =
        DaySet.union(facts().map(tracked -> tooOld(tracked).minus(now(tracked).unborn())));
    return request.force() && request.allowLoss() ? expired.minus(request.range()) : expired;
  }

  /** Returns the days that are past the materialization's {@code ttl}. */
  DaySet pastTtl() {
    return design.options().pastTtl(request.today());
  }

  /** Returns the days to recompute for an input that cannot be inspected. */
  DaySet unverifiable() {
    return unverifiable;
  }

  /**
   * Returns the inputs without a time column that had rows when a ledger was written, and have none
   * of them now.
   */
  List<String> emptied(Ledger ledger) {
    return facts()
        .filter(tracked -> tracked.spine() && now(tracked).days().isEmpty())
        .filter(
            tracked ->
                design.seen(ledger, tracked).filter(seen -> !seen.days().isEmpty()).isPresent())
        .map(tracked -> tracked.source().name())
        .distinct()
        .toList();
  }

  /** Returns the fact sources that were replaced as a whole since a ledger was written. */
  List<ReplacedFacts.Replacement> replaced(Ledger ledger) {
    return facts()
        .flatMap(
            tracked ->
                design
                    .seen(ledger, tracked)
                    .flatMap(seen -> since(tracked, seen).replacement())
                    .stream())
        .toList();
  }

  private ReplacedFacts since(TrackedInput tracked, InputCheckpoint before) {
    DaySet held = DaySet.union(ledgers.stream().map(Ledger::held));
    return new ReplacedFacts(
        tracked,
        before,
        observe(tracked, Optional.of(before)),
        before.days().intersect(held).minus(ignored(tracked)),
        reaches(tracked, design.inputs()),
        inspector);
  }

  private DaySet keptBy(Ledger ledger) {
    Stream<DaySet> unrecorded =
        design.trackedInputs().stream()
            .filter(tracked -> tracked.join().isPresent())
            .flatMap(
                tracked ->
                    design.seen(ledger, tracked).map(seen -> changes(tracked, seen)).stream())
            .map(StaleDays::days);
    return design.keeping(ledger.stale()).days().plus(DaySet.union(unrecorded));
  }

  private static List<DayMapping> reaches(TrackedInput tracked, List<SourceUse> inputs) {
    String key = tracked.key();
    return inputs.stream()
        .filter(input -> TrackedInput.keysOf(input).contains(key))
        .map(SourceUse::reach)
        .distinct()
        .toList();
  }

  /** Returns the names of the facts that drop days which are still within the time to live. */
  List<String> expiring() {
    return facts()
        .filter(tracked -> !tooOld(tracked).minus(pastTtl()).isEmpty())
        .map(tracked -> tracked.source().name())
        .distinct()
        .toList();
  }

  /** Returns the expired days that have lost rows since a ledger saw them. */
  DaySet dropped(Ledger ledger) {
    return DaySet.union(
        facts().filter(TrackedInput::expires).map(tracked -> dropped(ledger, tracked)));
  }

  private DaySet dropped(Ledger ledger, TrackedInput tracked) {
    Optional<InputCheckpoint> before = design.seen(ledger, tracked);
    // Under another definition of the source, any of the ledger's inputs may be the same rows.
    DaySet had =
        before
            .map(InputCheckpoint::days)
            .orElseGet(
                () -> DaySet.union(ledger.inputs().values().stream().map(InputCheckpoint::days)));
    DaySet left = now(tracked).days();
    DaySet first = left.isEmpty() ? left : DaySet.between(left.first(), left.first());
    DaySet cut =
        first.intersect(before.map(seen -> changes(tracked, seen).days()).orElse(DaySet.NONE));
    return had.intersect(tooOld(tracked)).minus(left.minus(cut));
  }

  /** Returns the names of the facts that cannot be inspected. */
  List<String> opaque() {
    return facts()
        .filter(this::isOpaque)
        .map(tracked -> tracked.source().name())
        .distinct()
        .toList();
  }

  boolean isOpaque(TrackedInput tracked) {
    return now(tracked).version().equals(InputCheckpoint.OPAQUE);
  }

  Map<String, Long> rowsWithoutTime() {
    Map<String, Long> counts = new TreeMap<>();
    facts()
        .filter(tracked -> now(tracked).count() > 0)
        .forEach(tracked -> counts.merge(tracked.source().name(), now(tracked).count(), Math::max));
    return counts;
  }

  /**
   * Moves a ledger to the current versions, and marks the days that changes to {@code inputs}
   * reach.
   */
  Ledger advance(Ledger ledger, List<SourceUse> inputs) {
    StaleDays marks = StaleDays.NONE;
    for (TrackedInput tracked : design.trackedInputs()) {
      StaleDays changed = changedSince(ledger, tracked);
      if (!changed.isEmpty()) {
        List<DayMapping> reaches = reaches(tracked, inputs);
        marks =
            marks.plus(
                changed.map(
                    days -> DaySet.union(reaches.stream().map(reach -> reach.affects(days)))));
      }
    }
    Ledger next = ledger.marking(marks).withInputs(now);
    return ledger.needsUpgrade() ? next.withStale(harmless(next.stale())).upgraded() : next;
  }

  /**
   * Takes an upgrade's marks off the days that it must not recompute: those that have expired or
   * keep dimension values, and all days of facts that may have dropped rows unseen.
   */
  private StaleDays harmless(StaleDays stale) {
    DaySet kept = design.keeping(stale).days();
    return stale
        .only(reason -> reason != Reason.UPGRADED)
        .plus(
            stale
                .only(Reason.UPGRADED::equals)
                .minus(opaque().isEmpty() ? expired().plus(kept) : DaySet.ALL));
  }

  /** The first release counted the rows of 0001-01-01 among those without a time. */
  private InputInspector.Observation recounted(
      TrackedInput tracked, InputInspector.Observation observed) {
    if (tracked.join().isPresent()
        || observed.count() == 0
        || observed.version().equals(InputCheckpoint.OPAQUE)) {
      return observed;
    }
    InputInspector.Observation anew = observe(tracked, Optional.empty());
    return new InputInspector.Observation(
        observed.version(), anew.days(), anew.count(), 0, observed.changed());
  }

  private StaleDays changedSince(Ledger ledger, TrackedInput tracked) {
    if (ledger.held().isEmpty()) {
      return StaleDays.NONE;
    }
    String source = tracked.source().name();
    return design
        .seen(ledger, tracked)
        .map(
            seen ->
                changes(tracked, seen)
                    .plus(StaleDays.of(Reason.SOURCE_CHANGED, source, seen.lost()))
                    .plus(
                        StaleDays.of(
                            tracked.join().isPresent()
                                ? Reason.DIMENSION_CHANGED
                                : Reason.SOURCE_CHANGED,
                            source,
                            seen.deferred())))
        .orElseGet(() -> StaleDays.of(Reason.UNVERIFIABLE, source, DaySet.ALL))
        // A row without a time has no age.
        .minus(ignored(tracked).minus(DaySet.UNTIMED))
        .plus(
            StaleDays.of(
                Reason.SOURCE_CHANGED, source, missed(tracked, design.seen(ledger, tracked))))
        .minus(now(tracked).deferred());
  }

  /** Returns the days that changed before they expired, with no run in between. */
  private DaySet missed(TrackedInput tracked, Optional<InputCheckpoint> before) {
    if (!tracked.expires() || !design.freezes()) {
      return DaySet.NONE;
    }
    return before
        .map(
            seen ->
                new FactExpiry(tracked, request.today())
                    .missed(seen, observe(tracked, before), inspector))
        .orElse(DaySet.NONE)
        .minus(DaySet.UNTIMED);
  }

  /** Kept values stay kept, also where it cannot be told how their source has changed. */
  private StaleDays changes(TrackedInput tracked, InputCheckpoint before) {
    StaleDays changed = observe(tracked, Optional.of(before)).changed();
    if (!design.options().keepDimensions()) {
      return changed;
    }
    return tracked.join().isPresent()
        ? StaleDays.of(Reason.DIMENSION_CHANGED, tracked.source().name(), changed.days())
        : changed.minus(
            since(tracked, before).spared(() -> DaySet.union(ledgers.stream().map(this::keptBy))));
  }

  private InputCheckpoint seen(
      TrackedInput tracked,
      Optional<InputCheckpoint> before,
      InputInspector.Observation observed,
      DaySet held) {
    if (tracked.join().isPresent()) {
      return new InputCheckpoint(
          observed.version(), DaySet.NONE, DaySet.NONE, DaySet.NONE, observed.count());
    }
    DaySet days = observed.days();
    DaySet beforeFirst = days.isEmpty() ? DaySet.ALL : DaySet.before(days.first());
    // Days that are held already may have had rows, before the source was defined this way.
    DaySet beforeHeld =
        held.isEmpty() || tooOld(tracked).isEmpty()
            ? DaySet.ALL
            : DaySet.before(held.first()).plus(design.beforeRows(tracked));
    DaySet unborn =
        before
            .map(InputCheckpoint::unborn)
            .filter(known -> !known.overlaps(days))
            .orElseGet(() -> untouchedByRetention(tracked, days) ? beforeHeld : DaySet.NONE);
    DaySet had =
        before
            .map(
                seen ->
                    seen.days().plus(days).intersect(observed.changed().days()).plus(seen.lost()))
            .orElse(DaySet.NONE);
    return new InputCheckpoint(
        observed.version(),
        days,
        had.intersect(ignored(tracked)).plus(missed(tracked, before)),
        unborn.intersect(beforeFirst),
        observed.count(),
        tracked.expires() ? DaySet.before(request.today()) : DaySet.NONE,
        DaySet.NONE);
  }

  /**
   * A source whose first rows are well inside its retention has lost none yet. One that begins
   * close to the edge may have, with a quiet weekend in between.
   */
  private boolean untouchedByRetention(TrackedInput tracked, DaySet days) {
    DaySet old = tooOld(tracked);
    if (old.isEmpty() || days.isEmpty()) {
      return true;
    }
    long margin = Math.max(1, ChronoUnit.DAYS.between(old.last(), request.today()) / 4);
    return days.first().isAfter(old.last().plusDays(margin));
  }

  private DaySet tooOld(TrackedInput tracked) {
    return new FactExpiry(tracked, request.today()).days();
  }

  /** Returns the days whose changes are not followed. */
  private DaySet ignored(TrackedInput tracked) {
    return design.freezes() ? tooOld(tracked) : DaySet.NONE;
  }

  /** The lookback counts from the last day held, so that missed runs leave no day unsettled. */
  private DaySet unverifiable(DaySet held) {
    Optional<Span> lookback = design.options().lookback();
    if (request.start().isPresent() || lookback.isEmpty() || held.isEmpty()) {
      return request.range();
    }
    LocalDate last =
        Collections.min(List.of(held.last(), request.end().orElse(DayRange.MAX), request.today()));
    return DaySet.from(lookback.get().before(last).plusDays(1))
        .plus(held.complement())
        .intersect(request.range());
  }

  private Stream<TrackedInput> facts() {
    return design.trackedInputs().stream().filter(tracked -> tracked.join().isEmpty());
  }

  private InputCheckpoint now(TrackedInput tracked) {
    return requireNonNull(now.get(design.keyOf(tracked)));
  }

  private InputInspector.Observation observe(
      TrackedInput tracked, Optional<InputCheckpoint> before) {
    return inspector.observe(tracked, before, tracked.join().isPresent() ? read : unverifiable);
  }
}
