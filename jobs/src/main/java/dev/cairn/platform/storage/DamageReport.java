package dev.cairn.platform.storage;

import dev.cairn.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The damaged files of Cairn's own that a process has come across, and has done without. Safe for
 * threads.
 */
public final class DamageReport {
  private static final int FILES_SHOWN = 20;

  private final Set<String> found = new TreeSet<>();

  public synchronized void add(DamagedFile damage) {
    found.add("Damaged: " + damage.getMessage());
  }

  /** Returns lines that name the files which were found since the last call. */
  public synchronized List<String> drain() {
    List<String> lines = new ArrayList<>(found.stream().limit(FILES_SHOWN).toList());
    if (found.size() > FILES_SHOWN) {
      lines.add(
          "Damaged: %s.".formatted(NumberFormats.count(found.size() - FILES_SHOWN, "more file")));
    }
    if (!lines.isEmpty()) {
      lines.add("Damaged files are not used. materialize makes them again where it can.");
    }
    found.clear();
    return lines;
  }
}
