package dev.cairn.table;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** How many times more each file came than it went. */
public final class FileCounts {
  private final Function<DataFile, Object> identity;
  private final Map<Object, Count> counts = new LinkedHashMap<>();

  private record Count(DataFile file, int times) {}

  /** Two files are the same if they are equal. */
  public FileCounts() {
    this(file -> file);
  }

  /** Two files are the same if {@code identity} gives equal values for them. */
  public FileCounts(Function<DataFile, Object> identity) {
    this.identity = identity;
  }

  public void count(DataFile file, int times) {
    counts.merge(
        identity.apply(file),
        new Count(file, times),
        (one, other) -> one.times() == -times ? null : new Count(file, one.times() + times));
  }

  public FileCounts add(List<DataFile> files, int times) {
    files.forEach(file -> count(file, times));
    return this;
  }

  public void addTo(FileCounts total) {
    counts.values().forEach(count -> total.count(count.file(), count.times()));
  }

  /** Returns the number of files that came more often than they went, or less often. */
  public int size() {
    return counts.size();
  }

  public boolean hasEachOnce() {
    return counts.values().stream().allMatch(count -> Math.abs(count.times()) == 1);
  }

  /** Returns the size of the files of {@link #difference}. */
  public long bytes() {
    return counts.values().stream()
        .mapToLong(count -> count.file().size() * Math.abs(count.times()))
        .sum();
  }

  /** Lists each file as many times as it counts. */
  public FileListing.Difference difference() {
    return new FileListing.Difference(counted(-1), counted(1));
  }

  private List<DataFile> counted(int sign) {
    return counts.values().stream()
        .flatMap(
            count -> Collections.nCopies(Math.max(0, sign * count.times()), count.file()).stream())
        .toList();
  }
}
