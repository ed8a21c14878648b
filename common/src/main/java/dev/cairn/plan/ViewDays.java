package dev.cairn.plan;

import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which days a view's table is meant to hold, given a request and the days of its tables. */
final class ViewDays {
  private final ViewDesign design;
  private final PlanRequest request;
  private final DaySet range;
  private final DaySet sourceDays;
  private final boolean dated;

  /** {@code range} is the request's, with the days outside it that are needed downstream. */
  ViewDays(ViewDesign design, PlanRequest request, DaySet range, DaySet sourceDays) {
    this.design = design;
    this.request = request;
    this.range = range;
    this.sourceDays = sourceDays;
    this.dated = design.view().sql().dated();
  }

  /** Returns whether it is run for certain days, and nothing says which is the first. */
  boolean lacksStart(DaySet held) {
    return dated && !holdsOneDay() && first(held).isEmpty();
  }

  /** Returns the days that the view has. An open start includes the rows of no day. */
  DaySet all(DaySet held) {
    DaySet toCome = sourceDays.intersect(DaySet.from(request.today().plusDays(1)));
    if (!design.byDay() || holdsOneDay() || request.end().isPresent() || !timed()) {
      return upToToday(held);
    }
    if (design.view().sql().daily()) {
      // Each day is a query, so a far-off date does not bring the days in between along.
      return upToToday(held).plus(upTo(DayRange.MAX, held).intersect(toCome));
    }
    if (!dated && !design.dependencies().sourced()) {
      return upTo(DayRange.MAX, held);
    }
    return toCome.isEmpty() ? upToToday(held) : upTo(toCome.last(), held);
  }

  /**
   * Returns those of them to store now. A day that is stored too early would stay incomplete if it
   * is appended, or if it falls out of the lookback between two runs.
   */
  DaySet storable(DaySet held) {
    DaySet later =
        request.end().map(end -> range.intersect(DaySet.from(end.plusDays(1)))).orElse(DaySet.NONE);
    if (later.isEmpty() || holdsOneDay()) {
      return storableToEnd(held);
    }
    ViewDays endless = new ViewDays(design, request.reaching(DaySet.ALL), range, sourceDays);
    return storableToEnd(held).plus(endless.storableToEnd(held).intersect(later));
  }

  private DaySet storableToEnd(DaySet held) {
    if (design.mode() == ViewDesign.Mode.APPEND) {
      return upToToday(held).intersect(DaySet.before(request.today()));
    }
    boolean looksBack =
        !design.dependencies().repeatable() && design.options().lookback().isPresent();
    return looksBack && design.byDay() && request.end().isEmpty()
        ? upToToday(held).intersect(DaySet.before(request.today().plusDays(1)))
        : all(held);
  }

  /** Templates need real days, so what was built without them is cut to those of the sources. */
  DaySet bounded(DaySet held) {
    if (held.isEmpty() || !(held.hasUntimed() || held.last().equals(DayRange.MAX))) {
      return held;
    }
    return sourceDays.isEmpty()
        ? DaySet.NONE
        : held.intersect(
            DaySet.between(
                held.hasUntimed() ? sourceDays.first() : held.first(),
                held.last().equals(DayRange.MAX) ? sourceDays.last() : held.last()));
  }

  private DaySet upToToday(DaySet held) {
    if (!design.byDay()) {
      return allowed();
    }
    LocalDate last = request.end().orElseGet(this::lastUpToToday);
    if (holdsOneDay()) {
      return last.equals(DayRange.MIN) ? held : DaySet.of(List.of(last));
    }
    return upTo(last, held);
  }

  private DaySet upTo(LocalDate last, DaySet held) {
    return DaySet.between(first(held).orElse(DayRange.MAX), last).intersect(allowed());
  }

  private DaySet allowed() {
    return DaySet.from(
        design
            .options()
            .firstDay()
            .filter(day -> design.byDay() || design.dayColumn().isPresent())
            .orElse(DayRange.MIN));
  }

  private Optional<LocalDate> first(DaySet held) {
    LocalDate first = range.isEmpty() ? DayRange.MAX : range.first();
    if (!dated || !first.equals(DayRange.MIN)) {
      return Optional.of(first);
    }
    return design
        .options()
        .firstDay()
        .or(
            () ->
                Stream.concat(
                        bounded(held).ranges().stream().map(DayRange::first),
                        request.start().stream())
                    .min(Comparator.naturalOrder()));
  }

  private LocalDate lastUpToToday() {
    if (!timed()) {
      return dated ? request.today() : DayRange.MAX;
    }
    if (!dated && !design.dependencies().sourced()) {
      return request.today();
    }
    DaySet past = sourceDays.intersect(DaySet.between(DayRange.MIN, request.today()));
    if (past.isEmpty()) {
      return request.start().isPresent() ? request.today() : DayRange.MIN;
    }
    return past.last();
  }

  private boolean holdsOneDay() {
    return design.mode() == ViewDesign.Mode.REPLACE && design.view().sql().daily();
  }

  private boolean timed() {
    return !design.dependencies().reads(ViewDependencies.Role.TIMED).isEmpty();
  }
}
