package dev.cairn.api;

import dev.cairn.refresh.Outcome;
import dev.cairn.store.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a run did.
 *
 * @param outcomes one for each node, each after those that it reads
 * @param mirrored whether it wrote or removed a mirror
 */
public record RunResult(RunId run, List<Outcome> outcomes, boolean mirrored, Duration took) {
  public RunResult {
    outcomes = List.copyOf(outcomes);
  }

  /** Returns how many rows it computed for each table that got any. */
  public Map<String, Long> rowsWritten() {
    Map<String, Long> rows = new TreeMap<>();
    for (Outcome outcome : outcomes) {
      outcome
          .rows()
          .forEach(
              (table, count) -> {
                if (count > 0) {
                  rows.put(table.toString(), count);
                }
              });
    }
    return rows;
  }

  /** Returns why nodes failed or were skipped. It is empty if all are up to date. */
  public List<RuntimeException> failures() {
    return outcomes.stream().flatMap(outcome -> outcome.failure().stream()).distinct().toList();
  }
}
