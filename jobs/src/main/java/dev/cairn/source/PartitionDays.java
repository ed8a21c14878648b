package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.platform.Lazy;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.table.DataFile;
import dev.cairn.table.PartitionValues;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.DayRange;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/**
 * A table whose partition values decide a row's day, so that its history alone says which days a
 * file holds.
 */
final class PartitionDays {
  private final Sources sources;
  private final Facts facts;
  private final PinnedTable table;
  private final Lazy<Map<DataFile, LocalDate>> dayByFile = new Lazy<>(this::placeFiles);
  private final Lazy<NavigableMap<LocalDate, Long>> bytes = new Lazy<>(this::measure);

  private PartitionDays(Sources sources, Facts facts, PinnedTable table) {
    this.sources = sources;
    this.facts = facts;
    this.table = table;
  }

  static Optional<PartitionDays> of(Sources sources, Facts facts) {
    Set<String> words = SqlTokens.names(facts.time());
    return sources
        .open(facts.source())
        .plain(PinnedTable.class)
        .filter(table -> table.table().listing().isPresent())
        .filter(
            table -> {
              List<String> used =
                  table.metadata().columnNames().stream()
                      .filter(name -> words.contains(name.toLowerCase(Locale.ROOT)))
                      .toList();
              return !used.isEmpty() && table.metadata().partitionColumns().containsAll(used);
            })
        .map(table -> new PartitionDays(sources, facts, table));
  }

  /** Returns the size of each day's files. {@link DayRange#MIN} stands for rows without a time. */
  NavigableMap<LocalDate, Long> bytes() {
    return bytes.get();
  }

  DaySet daysOf(List<DataFile> files) {
    return DaySet.of(days(files).values());
  }

  Map<DataFile, DaySet> daysByFile() {
    return dayByFile.get().entrySet().stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey, file -> DaySet.between(file.getValue(), file.getValue())));
  }

  /** Says which days have rows, and reads rows only to count those without a time. */
  RowCountsByDay rowCounts() {
    Map<LocalDate, Long> counts = new TreeMap<>(bytes());
    counts.computeIfPresent(
        DayRange.MIN,
        (day, size) ->
            table
                .rows()
                .where(TimeSql.term(facts.source(), facts.day(), sources) + " IS NULL")
                .count());
    return new RowCountsByDay(counts);
  }

  private NavigableMap<LocalDate, Long> measure() {
    NavigableMap<LocalDate, Long> sizes = new TreeMap<>();
    dayByFile.get().forEach((file, day) -> sizes.merge(day, file.size(), Long::sum));
    return sizes;
  }

  private Map<DataFile, LocalDate> placeFiles() {
    List<DataFile> files = table.table().listing().orElseThrow().list();
    Map<Map<String, String>, LocalDate> days = days(files);
    return files.stream()
        .collect(
            Collectors.toMap(file -> file, file -> requireNonNull(days.get(file.partition()))));
  }

  private Map<Map<String, String>, LocalDate> days(List<DataFile> files) {
    List<Map<String, String>> partitions =
        files.stream().map(DataFile::partition).distinct().toList();
    List<LocalDate> days =
        new DayScan(sources, facts)
            .daysOf(
                PartitionValues.rows(
                    sources.session(), table.metadata(), new StructType(), List.of(), partitions));
    return IntStream.range(0, days.size())
        .boxed()
        .collect(Collectors.toMap(partitions::get, days::get));
  }
}
