package dev.cairn.simulation;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The rows of a right answer, in any order.
 *
 * @param optional rows that may be there or not, where the manual leaves that open
 */
record Expected(List<Row> required, List<Row> optional, ZoneId zone) {
  private static final int SHOWN = 8;

  Expected where(Predicate<Row> kept) {
    return new Expected(
        required.stream().filter(kept).toList(), optional.stream().filter(kept).toList(), zone);
  }

  /** Describes how some rows differ. Columns beyond the expected ones do not count. */
  Optional<String> difference(List<Row> actual) {
    List<Row> missing = plain(required);
    List<Row> spare = plain(optional);
    List<Row> wrong = plain(actual);
    wrong.removeIf(row -> take(missing, row) || take(spare, row));
    return missing.isEmpty() && wrong.isEmpty()
        ? Optional.empty()
        : Optional.of(
            show("Expected, and not there", missing) + show("There, and not expected", wrong));
  }

  private List<Row> plain(List<Row> rows) {
    return rows.stream().map(row -> Cells.plain(row, zone)).collect(toCollection(ArrayList::new));
  }

  private static boolean take(List<Row> candidates, Row actual) {
    return candidates.stream()
        .filter(
            row ->
                actual.cells().keySet().containsAll(row.cells().keySet())
                    && row.cells().keySet().stream()
                        .allMatch(name -> Cells.same(row.get(name), actual.get(name))))
        .findFirst()
        .map(candidates::remove)
        .orElse(false);
  }

  private static String show(String heading, List<Row> rows) {
    return rows.isEmpty()
        ? ""
        : rows.stream()
            .map(row -> "  " + row + "\n")
            .sorted()
            .limit(SHOWN)
            .collect(joining("", "%s (%d):\n".formatted(heading, rows.size()), ""));
  }
}
