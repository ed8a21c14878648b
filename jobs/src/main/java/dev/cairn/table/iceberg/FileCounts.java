package dev.cairn.table.iceberg;

import dev.cairn.table.DataFile;
import dev.cairn.table.TableFiles;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How many times more each file came than it went. */
final class FileCounts {
  private final Map<DataFile, Integer> counts = new LinkedHashMap<>();

  FileCounts add(List<DataFile> files, int times) {
    files.forEach(file -> counts.merge(file, times, Integer::sum));
    return this;
  }

  TableFiles.Difference difference() {
    return new TableFiles.Difference(counted(-1), counted(1));
  }

  long bytes() {
    return counts.entrySet().stream()
        .mapToLong(file -> file.getKey().size() * Math.abs(file.getValue()))
        .sum();
  }

  private List<DataFile> counted(int sign) {
    return counts.entrySet().stream()
        .flatMap(
            file ->
                Collections.nCopies(Math.max(0, sign * file.getValue()), file.getKey()).stream())
        .toList();
  }
}
