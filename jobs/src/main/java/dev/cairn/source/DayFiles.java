package dev.cairn.source;

import static dev.cairn.text.Sql.quote;

import dev.cairn.resolve.Facts;
import dev.cairn.resolve.TimeSql;
import dev.cairn.table.DataFile;
import dev.cairn.table.TableMetadata;
import dev.cairn.table.VersionedTable;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The days that each file of a table of facts may hold, by its partition or by the statistics of
 * its time.
 */
record DayFiles(Map<DataFile, DaySet> days) {
  /** Returns nothing unless the facts are one versioned table whose history tells that. */
  static Optional<DayFiles> of(Sources sources, Facts facts) {
    return sources
        .partitions(facts)
        .map(PartitionDays::daysByFile)
        .or(
            () ->
                sources
                    .open(facts.source())
                    .plain(PinnedTable.class)
                    .flatMap(table -> byStatistics(table.table(), facts)))
        .map(DayFiles::new);
  }

  private static Optional<Map<DataFile, DaySet>> byStatistics(VersionedTable table, Facts facts) {
    Optional<TableMetadata.Column> time =
        table.metadata().columnNames().stream()
            .filter(name -> TimeSql.isDayOf(facts.time(), quote(name)))
            .findFirst()
            .flatMap(table.metadata()::timeColumn);
    // Monthly facts count for the first of their month.
    Grain grain = facts.day().grain().orElseThrow();
    return table
        .listing()
        .flatMap(
            files ->
                time.map(files::daysByFile)
                    .map(
                        byPath ->
                            files.list().stream()
                                .collect(
                                    Collectors.toMap(
                                        file -> file,
                                        file ->
                                            byPath
                                                .getOrDefault(file.path(), DaySet.ALL)
                                                .widen(grain)))));
  }

  boolean mayHold(DataFile file, DaySet wanted) {
    return days.getOrDefault(file, DaySet.ALL).overlaps(wanted);
  }

  /** Returns the size of the files that a scan of some days has to read. */
  long bytes(DaySet wanted) {
    return days.keySet().stream()
        .filter(file -> mayHold(file, wanted))
        .mapToLong(DataFile::size)
        .sum();
  }
}
