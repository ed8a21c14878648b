package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.source.csv.CsvTypes;
import dev.cairn.source.file.PinnedFiles;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.math.BigInteger;
import java.net.URI;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Fingerprints of each day of facts that keep no history: files, and SQL over files. Only files
 * whose size or time changed are read again.
 *
 * @param parts by file; SQL is one part
 * @param columns the name and type of each, in order; none if they were not recorded
 */
record DayFingerprints(NavigableMap<String, Part> parts, List<String> columns) {
  /** {@code days} maps a {@link DayRange#formatDay day} to {@code rows/fingerprint}. */
  record Part(String stamp, NavigableMap<String, String> days) {
    void add(DayScan.Total total) {
      days.put(DayRange.formatDay(total.day()), total.rows() + "/" + total.print());
    }
  }

  static final DayFingerprints NONE = new DayFingerprints(new TreeMap<>());

  DayFingerprints {
    columns = List.copyOf(Objects.requireNonNullElse(columns, List.of()));
  }

  DayFingerprints(NavigableMap<String, Part> parts) {
    this(parts, List.of());
  }

  static List<String> columnsOf(Dataset<Row> rows) {
    return Arrays.stream(rows.schema().fields())
        .filter(field -> !CsvTypes.isAmbiguous(field))
        .map(SchemaChanges::identity)
        .toList();
  }

  DayFingerprints with(List<String> named) {
    return new DayFingerprints(parts, named);
  }

  /**
   * Returns whether equal stamps and fingerprints still mean equal values in the columns that are
   * read. A fingerprint takes values by their place, and a stamp knows nothing of columns.
   */
  boolean fits(List<String> now, TrackedInput tracked) {
    if (columns.isEmpty() || columns.equals(now)) {
      return true;
    }
    // Fingerprints of more or fewer values are never equal, so then the place does not matter.
    return !SchemaChanges.readsEveryColumn(tracked)
        && Stream.concat(columns.stream(), now.stream())
            .filter(
                column ->
                    SchemaChanges.reads(tracked, column.substring(0, column.lastIndexOf(' '))))
            .allMatch(
                column ->
                    columns.size() == now.size()
                        ? columns.indexOf(column) == now.indexOf(column)
                        : now.contains(column) && columns.contains(column));
  }

  /** Returns the fingerprints of the facts as they are now. */
  DayFingerprints update(Sources sources, Facts facts, String version) {
    OpenSource source = sources.open(facts.source());
    Optional<PinnedFiles> files = source.plain(PinnedFiles.class);
    Map<String, Path> paths = new HashMap<>();
    Map<String, String> stamps = new HashMap<>(files.isPresent() ? Map.of() : Map.of("", version));
    files
        .map(PinnedFiles::stamps)
        .orElse(Map.of())
        .forEach(
            (path, stamp) -> {
              paths.put(path.toUri().getPath(), path);
              stamps.put(path.toUri().getPath(), stamp);
            });

    NavigableMap<String, Part> now = new TreeMap<>();
    Set<String> changed = new TreeSet<>();
    stamps.forEach(
        (name, stamp) -> {
          Part known = parts.get(name);
          if (known == null || !known.stamp().equals(stamp)) {
            changed.add(name);
            known = new Part(stamp, new TreeMap<>());
          }
          now.put(name, known);
        });
    if (!changed.isEmpty()) {
      Dataset<Row> rows =
          files
              .map(
                  found ->
                      source.reading(() -> found.rowsOf(changed.stream().map(paths::get).toList())))
              .orElseGet(source::rows);
      for (DayScan.Total total :
          new DayScan(sources, facts)
              .fingerprints(rows, files.isPresent() ? "input_file_name()" : "''")) {
        String name = URI.create(total.part()).getPath();
        Part part = requireNonNull(now.get(name), name);
        if (changed.contains(name)) {
          part.add(total);
        }
      }
    }
    return new DayFingerprints(now);
  }

  RowCountsByDay rowCounts() {
    Map<LocalDate, Long> counts = new TreeMap<>();
    totals().forEach((day, total) -> counts.put(day, total.get(0).longValue()));
    return new RowCountsByDay(counts);
  }

  /** Returns the days whose rows differ, wherever they are stored. */
  DaySet differences(DayFingerprints other) {
    Map<LocalDate, List<BigInteger>> mine = totals();
    Map<LocalDate, List<BigInteger>> theirs = other.totals();
    return DaySet.of(
        Stream.concat(mine.keySet().stream(), theirs.keySet().stream())
            .filter(day -> !Objects.equals(mine.get(day), theirs.get(day)))
            .toList());
  }

  private Map<LocalDate, List<BigInteger>> totals() {
    Map<LocalDate, List<BigInteger>> totals = new HashMap<>();
    for (Part part : parts.values()) {
      part.days()
          .forEach(
              (day, total) ->
                  totals.merge(
                      DayRange.parseDay(day),
                      Arrays.stream(total.split("/", -1)).map(BigInteger::new).toList(),
                      (a, b) -> List.of(a.get(0).add(b.get(0)), a.get(1).add(b.get(1)))));
    }
    return totals;
  }
}
