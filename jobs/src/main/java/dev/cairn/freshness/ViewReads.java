package dev.cairn.freshness;

import dev.cairn.model.Source;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewPlan;
import dev.cairn.resolve.SourceUse;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewQuery;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Estimates what computing some days of a view reads. */
public record ViewReads(Sources sources, ViewQuery query, ViewPlan plan) {
  long rows(DaySet days) {
    return reads(days).entrySet().stream()
        .mapToLong(read -> sources.rows(read.getKey(), read.getValue()))
        .sum();
  }

  public long bytes(DaySet days) {
    return reads(days).values().stream().mapToLong(size -> size).sum();
  }

  /** Estimates the bytes that computing some days reads of each table. */
  private Map<Source, Long> reads(DaySet days) {
    Map<Source, Long> reads = new HashMap<>();
    for (ViewDependencies.Read read :
        days.isEmpty() ? List.<ViewDependencies.Read>of() : plan.design().dependencies().reads()) {
      if (read.role() != ViewDependencies.Role.TIMED) {
        reads.put(query.source(read.name()), sources.bytes(query.source(read.name())));
      }
    }
    timed()
        .forEach(
            input ->
                bytesByDay(input, days)
                    .forEach(
                        day -> reads.merge(input.facts().source(), day.getValue(), Long::sum)));
    return reads;
  }

  /** Estimates the same for the timed tables, by their days. */
  public NavigableMap<LocalDate, Long> bytesByDay(DaySet days) {
    return timed()
        .flatMap(input -> bytesByDay(input, days))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum, TreeMap::new));
  }

  /**
   * Estimates what one scan of the timed tables reads for some days, with the other rows of their
   * files.
   */
  public long scannedBytes(DaySet days) {
    return timed()
        .mapToLong(
            input ->
                sources.scans().bytes(input.facts(), input.reach().reads(days), plan.sourceDays()))
        .sum();
  }

  private Stream<Map.Entry<LocalDate, Long>> bytesByDay(SourceUse input, DaySet days) {
    DaySet read = input.reach().reads(days);
    return read.isEmpty()
        ? Stream.empty()
        : sources.bytes(input.facts(), plan.sourceDays()).entrySet().stream()
            .filter(day -> read.contains(day.getKey()));
  }

  private Stream<SourceUse> timed() {
    return plan.design().inputs().stream()
        .filter(input -> !input.spine() && !plan.sourceDays().isEmpty());
  }
}
