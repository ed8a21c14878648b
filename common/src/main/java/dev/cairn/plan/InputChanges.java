package dev.cairn.plan;

import static java.util.Objects.requireNonNull;

import dev.cairn.error.Refusal;
import dev.cairn.resolve.DayMapping;
import dev.cairn.resolve.SourceUse;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What became of some inputs since the ledgers last saw them. */
final class InputChanges {
  private final InputConsumer design;
  private final PlanRequest request;
  private final InputInspector inspector;
  private final DaySet doubted;
  private final DaySet read;
  private final Map<String, InputCheckpoint> now = new TreeMap<>();
  private final Map<String, DaySet> lapsed = new TreeMap<>();
  private final List<Ledger> ledgers;
  private final List<Refusal> refusals = new ArrayList<>();
  private final List<Refusal> expiredEarly = new ArrayList<>();

  /** {@code ledgers} are those that exist, the wide table's first. */
  InputChanges(
      InputConsumer design, PlanRequest request, InputInspector inspector, List<Ledger> ledgers) {
    this.design = design;
    this.request = request;
    this.inspector = inspector;
    this.ledgers = ledgers;
    DaySet held = ledgers.isEmpty() ? DaySet.NONE : ledgers.get(0).held();
    this.doubted = doubted(held);
    DaySet anyHeld = DaySet.union(ledgers.stream().map(Ledger::held));
    this.read =
        DaySet.union(
            design.inputs().stream().map(input -> input.reach().reads(anyHeld).plus(anyHeld)));
    for (TrackedInput watch : design.watches()) {
      Optional<InputCheckpoint> before = lastSeen(watch);
      InputInspector.Observation observed =
          ledgers.stream().anyMatch(Ledger::needsUpgrade)
              ? recounted(watch, observe(watch, before))
              : observe(watch, before);
      now.put(design.keyOf(watch), seen(watch, before, observed, held));
      if (before.isPresent() && !watch.spine()) {
        DaySet old = tooOld(watch).plus(design.expiredByAge(request.today()));
        guard(watch, before.get(), observed, held.minus(old).minus(outlived()));
      }
    }
    if (design.freezes() && !request.allowLoss()) {
      design
          .watches()
          .forEach(watch -> lastSeen(watch).ifPresent(seen -> guardExpiry(watch, seen)));
    }
  }

  private Optional<InputCheckpoint> lastSeen(TrackedInput watch) {
    return ledgers.stream().flatMap(ledger -> design.seen(ledger, watch).stream()).findFirst();
  }

  /** A row that expires before the day that it counts for would be lost to that day for good. */
  private void guardExpiry(TrackedInput watch, InputCheckpoint before) {
    boolean kept = watch.join().isPresent() && design.options().keepDimensions();
    if (kept || watch.source().retention().isEmpty()) {
      return;
    }
    DaySet changed =
        observe(watch, Optional.of(before))
            .changed()
            .days()
            .intersect(read)
            .minus(expired().plus(outlived()).plus(DaySet.UNTIMED));
    DaySet thinned = changed.isEmpty() ? changed : inspector.lostToExpiry(watch, before, changed);
    if (!thinned.isEmpty()) {
      expiredEarly.add(DataLossGuard.expiredEarly(watch, thinned));
    }
  }

  /** {@code held} are the days that are stored and count as unexpired. */
  private void guard(
      TrackedInput watch,
      InputCheckpoint before,
      InputInspector.Observation observed,
      DaySet held) {
    DaySet gone = before.lapsed(observed.days()).intersect(held).minus(request.accepted());
    if (gone.overlaps(before.lost())) {
      lapsed.put(watch.facts().hash(), gone);
      refusals.add(DataLossGuard.lapsed(watch.source().name(), gone));
    } else {
      DataLossGuard.check(watch, before, observed, held, request).ifPresent(refusals::add);
    }
  }

  /** Returns {@link Plan#lapsed}. */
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

  /** Returns the days on which any facts have rows. */
  DaySet sourceDays() {
    return DaySet.union(factDays().values().stream());
  }

  Map<String, DaySet> factDays() {
    return facts()
        .filter(watch -> !watch.spine())
        .collect(Collectors.toMap(watch -> watch.facts().hash(), watch -> now(watch).days()));
  }

  /** Returns the days that must not be read from the sources again. */
  DaySet expired() {
    return design.freezes() ? pastRetention() : DaySet.NONE;
  }

  /** Returns the days for which some source may have dropped rows. */
  DaySet pastRetention() {
    DaySet expired = DaySet.union(facts().map(watch -> tooOld(watch).minus(now(watch).unborn())));
    return request.force() && request.allowLoss() ? expired.minus(request.range()) : expired;
  }

  /** Returns the days that are past the materialization's time to live. */
  DaySet outlived() {
    return design
        .options()
        .ttl()
        .map(ttl -> DaySet.before(ttl.before(request.today())))
        .orElse(DaySet.NONE);
  }

  /** Returns the days to recompute for an input that cannot be inspected. */
  DaySet doubted() {
    return doubted;
  }

  /** Returns the inputs that place no row in time, and have lost all that a ledger saw of them. */
  List<String> emptied(Ledger ledger) {
    return facts()
        .filter(watch -> watch.spine() && now(watch).days().isEmpty())
        .filter(
            watch -> design.seen(ledger, watch).filter(seen -> !seen.days().isEmpty()).isPresent())
        .map(watch -> watch.source().name())
        .distinct()
        .toList();
  }

  /** Returns the facts that were made over since a ledger saw them, and not just on some days. */
  List<ReplacedFacts.Replacement> replaced(Ledger ledger) {
    return facts()
        .flatMap(
            watch ->
                design
                    .seen(ledger, watch)
                    .flatMap(seen -> since(watch, seen).replacement())
                    .stream())
        .toList();
  }

  private ReplacedFacts since(TrackedInput watch, InputCheckpoint before) {
    DaySet held = DaySet.union(ledgers.stream().map(Ledger::held));
    return new ReplacedFacts(
        watch,
        before,
        observe(watch, Optional.of(before)),
        before.days().intersect(held).minus(ignored(watch)),
        reaches(watch, design.inputs()),
        inspector);
  }

  private DaySet keptBy(Ledger ledger) {
    Stream<DaySet> unrecorded =
        design.watches().stream()
            .filter(watch -> watch.join().isPresent())
            .flatMap(watch -> design.seen(ledger, watch).map(seen -> changes(watch, seen)).stream())
            .map(StaleDays::days);
    return design.keeping(ledger.stale()).days().plus(DaySet.union(unrecorded));
  }

  private static List<DayMapping> reaches(TrackedInput watch, List<SourceUse> inputs) {
    String key = watch.key();
    return inputs.stream()
        .filter(input -> TrackedInput.keysOf(input).contains(key))
        .map(SourceUse::reach)
        .distinct()
        .toList();
  }

  /** Returns the names of the facts that drop days which are still within the time to live. */
  List<String> expiring() {
    return facts()
        .filter(watch -> !tooOld(watch).minus(outlived()).isEmpty())
        .map(watch -> watch.source().name())
        .distinct()
        .toList();
  }

  /** Returns the expired days that have lost rows since a ledger saw them. */
  DaySet dropped(Ledger ledger) {
    return DaySet.union(facts().filter(TrackedInput::expires).map(watch -> dropped(ledger, watch)));
  }

  private DaySet dropped(Ledger ledger, TrackedInput watch) {
    Optional<InputCheckpoint> before = design.seen(ledger, watch);
    // Under another definition of the source, any of the ledger's inputs may be the same rows.
    DaySet had =
        before
            .map(InputCheckpoint::days)
            .orElseGet(
                () -> DaySet.union(ledger.inputs().values().stream().map(InputCheckpoint::days)));
    DaySet left = now(watch).days();
    DaySet first = left.isEmpty() ? left : DaySet.between(left.first(), left.first());
    DaySet cut =
        first.intersect(before.map(seen -> changes(watch, seen).days()).orElse(DaySet.NONE));
    return had.intersect(tooOld(watch)).minus(left.minus(cut));
  }

  /** Returns the names of the facts that cannot be inspected. */
  List<String> opaque() {
    return facts()
        .filter(watch -> now(watch).version().equals(InputCheckpoint.OPAQUE))
        .map(watch -> watch.source().name())
        .distinct()
        .toList();
  }

  Map<String, Long> rowsWithoutTime() {
    Map<String, Long> counts = new TreeMap<>();
    facts()
        .filter(watch -> now(watch).count() > 0)
        .forEach(watch -> counts.merge(watch.source().name(), now(watch).count(), Math::max));
    return counts;
  }

  /**
   * Moves a ledger to the current versions, and marks the days that changes to {@code inputs}
   * reach.
   */
  Ledger catchUp(Ledger ledger, List<SourceUse> inputs) {
    StaleDays marks = StaleDays.NONE;
    for (TrackedInput watch : design.watches()) {
      StaleDays changed = changedSince(ledger, watch);
      if (!changed.isEmpty()) {
        List<DayMapping> reaches = reaches(watch, inputs);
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
      TrackedInput watch, InputInspector.Observation observed) {
    if (watch.join().isPresent()
        || observed.count() == 0
        || observed.version().equals(InputCheckpoint.OPAQUE)) {
      return observed;
    }
    InputInspector.Observation anew = observe(watch, Optional.empty());
    return new InputInspector.Observation(
        observed.version(), anew.days(), anew.count(), 0, observed.changed());
  }

  private StaleDays changedSince(Ledger ledger, TrackedInput watch) {
    if (ledger.held().isEmpty()) {
      return StaleDays.NONE;
    }
    String source = watch.source().name();
    return design
        .seen(ledger, watch)
        .map(
            seen ->
                changes(watch, seen).plus(StaleDays.of(Reason.SOURCE_CHANGED, source, seen.lost())))
        .orElseGet(() -> StaleDays.of(Reason.UNVERIFIABLE, source, DaySet.ALL))
        // A row without a time has no age.
        .minus(ignored(watch).minus(DaySet.UNTIMED))
        .plus(
            StaleDays.of(Reason.SOURCE_CHANGED, source, missed(watch, design.seen(ledger, watch))));
  }

  /** Returns the days that changed before they expired, with no run in between. */
  private DaySet missed(TrackedInput watch, Optional<InputCheckpoint> before) {
    if (!watch.expires() || !design.freezes()) {
      return DaySet.NONE;
    }
    return before
        .map(
            seen ->
                new FactExpiry(watch, request.today())
                    .missed(seen, observe(watch, before), inspector))
        .orElse(DaySet.NONE)
        .minus(DaySet.UNTIMED);
  }

  /** Kept values stay kept, also where it cannot be told how their source has changed. */
  private StaleDays changes(TrackedInput watch, InputCheckpoint before) {
    StaleDays changed = observe(watch, Optional.of(before)).changed();
    if (!design.options().keepDimensions()) {
      return changed;
    }
    return watch.join().isPresent()
        ? StaleDays.of(Reason.DIMENSION_CHANGED, watch.source().name(), changed.days())
        : changed.minus(
            since(watch, before).spared(() -> DaySet.union(ledgers.stream().map(this::keptBy))));
  }

  private InputCheckpoint seen(
      TrackedInput watch,
      Optional<InputCheckpoint> before,
      InputInspector.Observation observed,
      DaySet held) {
    if (watch.join().isPresent()) {
      return new InputCheckpoint(
          observed.version(), DaySet.NONE, DaySet.NONE, DaySet.NONE, observed.count());
    }
    DaySet days = observed.days();
    DaySet beforeFirst = days.isEmpty() ? DaySet.ALL : DaySet.before(days.first());
    // Days that are held already may have had rows, before the source was defined this way.
    DaySet beforeHeld =
        held.isEmpty() || tooOld(watch).isEmpty()
            ? DaySet.ALL
            : DaySet.before(held.first()).plus(design.beforeRows(watch));
    DaySet unborn =
        before
            .map(InputCheckpoint::unborn)
            .filter(known -> !known.overlaps(days))
            .orElseGet(() -> untouchedByRetention(watch, days) ? beforeHeld : DaySet.NONE);
    DaySet had =
        before
            .map(
                seen ->
                    seen.days().plus(days).intersect(observed.changed().days()).plus(seen.lost()))
            .orElse(DaySet.NONE);
    return new InputCheckpoint(
        observed.version(),
        days,
        had.intersect(ignored(watch)).plus(missed(watch, before)),
        unborn.intersect(beforeFirst),
        observed.count(),
        watch.expires() ? DaySet.before(request.today()) : DaySet.NONE);
  }

  /**
   * A source whose first rows are well inside its retention has lost none yet. One that begins
   * close to the edge may have, with a quiet weekend in between.
   */
  private boolean untouchedByRetention(TrackedInput watch, DaySet days) {
    DaySet old = tooOld(watch);
    if (old.isEmpty() || days.isEmpty()) {
      return true;
    }
    long margin = Math.max(1, ChronoUnit.DAYS.between(old.last(), request.today()) / 4);
    return days.first().isAfter(old.last().plusDays(margin));
  }

  private DaySet tooOld(TrackedInput watch) {
    return new FactExpiry(watch, request.today()).days();
  }

  /** Returns the days whose changes are not followed. */
  private DaySet ignored(TrackedInput watch) {
    return design.freezes() ? tooOld(watch) : DaySet.NONE;
  }

  /** The lookback counts from the last day held, so that missed runs leave no day unsettled. */
  private DaySet doubted(DaySet held) {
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
    return design.watches().stream().filter(watch -> watch.join().isEmpty());
  }

  private InputCheckpoint now(TrackedInput watch) {
    return requireNonNull(now.get(design.keyOf(watch)));
  }

  private InputInspector.Observation observe(TrackedInput watch, Optional<InputCheckpoint> before) {
    return inspector.observe(watch, before, watch.join().isPresent() ? read : doubted);
  }
}
