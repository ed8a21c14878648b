package dev.cairn.time;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable set of days, kept as sorted ranges that neither touch nor overlap. */
public final class DaySet {
  public static final DaySet NONE = new DaySet(List.of());

  /** Every day, and the rows without a time. */
  public static final DaySet ALL = between(DayRange.MIN, DayRange.MAX);

  /** The rows without a time. Any set with an open start has them too. */
  public static final DaySet UNTIMED = between(DayRange.MIN, DayRange.MIN);

  private static final int RANGES_SHOWN = 4;

  private final List<DayRange> ranges;

  private DaySet(List<DayRange> ranges) {
    this.ranges = List.copyOf(ranges);
  }

  /** Returns the days from {@code first} to {@code last} inclusive: none if they are reversed. */
  public static DaySet between(LocalDate first, LocalDate last) {
    return last.isBefore(first) ? NONE : new DaySet(List.of(new DayRange(first, last)));
  }

  public static DaySet from(LocalDate first) {
    return between(first, DayRange.MAX);
  }

  public static DaySet through(LocalDate last) {
    return between(DayRange.MIN, last);
  }

  public static DaySet before(LocalDate day) {
    return between(DayRange.MIN, day.minusDays(1));
  }

  public static DaySet of(Collection<LocalDate> days) {
    return ofRanges(days.stream().map(day -> new DayRange(day, day)));
  }

  public static DaySet ofRanges(Stream<DayRange> ranges) {
    List<DayRange> merged = new ArrayList<>();
    for (DayRange next : ranges.sorted(Comparator.comparing(DayRange::first)).toList()) {
      int top = merged.size() - 1;
      if (top < 0 || next.first().isAfter(merged.get(top).last().plusDays(1))) {
        merged.add(next);
      } else if (next.last().isAfter(merged.get(top).last())) {
        merged.set(top, new DayRange(merged.get(top).first(), next.last()));
      }
    }
    return new DaySet(merged);
  }

  public static DaySet union(Stream<DaySet> sets) {
    return ofRanges(sets.flatMap(set -> set.ranges.stream()));
  }

  /** Reads what {@link #format} writes. */
  @JsonCreator
  public static DaySet parse(String text) {
    return ofRanges(
        Arrays.stream(text.split(",", -1))
            .filter(range -> !range.isBlank())
            .map(range -> DayRange.parse(range.strip())));
  }

  /** Returns the stored form: {@code 2025-01-01..2025-01-31,2025-03-02}. */
  @JsonValue
  public String format() {
    return ranges.stream().map(DayRange::format).collect(joining(","));
  }

  public List<DayRange> ranges() {
    return ranges;
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  public long size() {
    return ranges.stream().mapToLong(DayRange::size).sum();
  }

  /** Returns the first day of a set that is not empty. */
  public LocalDate first() {
    return ranges.get(0).first();
  }

  /** Returns the last day of a set that is not empty. */
  public LocalDate last() {
    return ranges.get(ranges.size() - 1).last();
  }

  public Stream<LocalDate> days() {
    return ranges.stream().flatMap(range -> range.first().datesUntil(range.last().plusDays(1)));
  }

  public boolean contains(LocalDate day) {
    return ranges.stream()
        .anyMatch(range -> !day.isBefore(range.first()) && !day.isAfter(range.last()));
  }

  /** Returns whether it has the rows without a time. */
  public boolean hasUntimed() {
    return contains(DayRange.MIN);
  }

  public boolean overlaps(DaySet other) {
    return !intersect(other).isEmpty();
  }

  public DaySet plus(DaySet other) {
    return union(Stream.of(this, other));
  }

  public DaySet minus(DaySet other) {
    return intersect(other.complement());
  }

  public DaySet intersect(DaySet other) {
    List<DayRange> shared = new ArrayList<>();
    int mine = 0;
    int theirs = 0;
    while (mine < ranges.size() && theirs < other.ranges.size()) {
      DayRange left = ranges.get(mine);
      DayRange right = other.ranges.get(theirs);
      LocalDate first = left.first().isAfter(right.first()) ? left.first() : right.first();
      LocalDate last = left.last().isBefore(right.last()) ? left.last() : right.last();
      if (!last.isBefore(first)) {
        shared.add(new DayRange(first, last));
      }
      if (last.equals(left.last())) {
        mine++;
      } else {
        theirs++;
      }
    }
    return new DaySet(shared);
  }

  public DaySet complement() {
    List<DayRange> gaps = new ArrayList<>();
    LocalDate next = DayRange.MIN;
    for (DayRange range : ranges) {
      if (next.isBefore(range.first())) {
        gaps.add(new DayRange(next, range.first().minusDays(1)));
      }
      next = range.last().plusDays(1);
    }
    if (!next.isAfter(DayRange.MAX)) {
      gaps.add(new DayRange(next, DayRange.MAX));
    }
    return new DaySet(gaps);
  }

  /** Returns this set with its gaps filled. */
  public DaySet hull() {
    return isEmpty() ? this : between(first(), last());
  }

  /** Returns every day of the periods that this set touches. */
  public DaySet widen(Grain grain) {
    return stretch(grain::first, grain::last);
  }

  /** Moves the two ends of each range. An open end stays open, and {@link #UNTIMED} stays put. */
  public DaySet stretch(UnaryOperator<LocalDate> start, UnaryOperator<LocalDate> end) {
    return union(
        ranges.stream()
            .map(
                range ->
                    between(
                        range.first().equals(DayRange.MIN)
                            ? range.first()
                            : start.apply(range.first()),
                        range.last().equals(DayRange.MAX) || range.last().equals(DayRange.MIN)
                            ? range.last()
                            : end.apply(range.last()))));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DaySet set && ranges.equals(set.ranges);
  }

  @Override
  public int hashCode() {
    return ranges.hashCode();
  }

  /** Returns a form for messages, which names the first few ranges. */
  @Override
  public String toString() {
    String shown =
        ranges.stream().limit(RANGES_SHOWN).map(DayRange::toString).collect(joining(", "));
    int more = ranges.size() - RANGES_SHOWN;
    return more > 0 ? shown + " and " + more + " more" : shown;
  }
}
