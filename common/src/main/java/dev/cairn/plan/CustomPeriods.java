package dev.cairn.plan;

import dev.cairn.resolve.CustomGrain;
import dev.cairn.time.DaySet;
import java.util.List;

/** Tells where the periods of custom grains begin and end. */
public interface CustomPeriods {
  /** Returns the days of each period that the grain's spine has. */
  List<DaySet> of(CustomGrain grain);

  /**
   * Widens days to whole periods. A row lies in one period of each grain, so in what those share.
   */
  default DaySet widen(DaySet days, List<CustomGrain> grains) {
    return grains.stream()
        .map(grain -> DaySet.union(of(grain).stream().filter(days::overlaps)).plus(days))
        .reduce(DaySet::intersect)
        .orElse(days);
  }
}
