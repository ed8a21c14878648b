package dev.cairn.store;

import dev.cairn.model.TableOptions;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * What a node's checks have found, in a file beside its tables. Without the file, every check is
 * tried on the stored rows again.
 *
 * @param passed the hashes of the checks that have been tried on the stored rows
 * @param rejected the days on which a run has found a check false
 */
public record CheckResults(Set<String> passed, DaySet rejected) {
  public static final CheckResults NONE = new CheckResults(Set.of(), DaySet.NONE);

  public CheckResults {
    passed = Set.copyOf(passed);
  }

  public static CheckResults of(NodeStorage nodeStorage) {
    return nodeStorage.checkResults().read(CheckResults.class).orElse(NONE);
  }

  /** Changes what is stored. Only the holder of the lock may do that. */
  public static void update(NodeStorage nodeStorage, UnaryOperator<CheckResults> change) {
    CheckResults before = of(nodeStorage);
    CheckResults after = change.apply(before);
    if (after.equals(NONE) && !before.equals(NONE)) {
      nodeStorage.checkResults().delete();
    } else if (!after.equals(before)) {
      nodeStorage.checkResults().replace(after);
    }
  }

  /** Returns whether the stored rows have been tested by all of a node's checks. */
  public static boolean areTried(NodeStorage nodeStorage, TableOptions options) {
    return options.checks().isEmpty()
        || options.checks().stream().allMatch(of(nodeStorage)::hasPassed);
  }

  public boolean hasPassed(TableOptions.Check check) {
    return passed.contains(check.hash());
  }

  public CheckResults passing(List<TableOptions.Check> checks) {
    return new CheckResults(
        checks.stream().map(TableOptions.Check::hash).collect(Collectors.toSet()), rejected);
  }

  public CheckResults rejecting(DaySet days) {
    return new CheckResults(passed, rejected.plus(days));
  }

  public CheckResults accepting(DaySet days) {
    return new CheckResults(passed, rejected.minus(days));
  }
}
