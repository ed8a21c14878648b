package dev.cairn.answer;

import dev.cairn.model.TableName;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Where an answer comes from. With neither a table nor states, it is the sources alone.
 *
 * @param stateScans with an exact table, they only tell which groups have rows
 * @param choices one for each table that was considered
 */
record Route(
    Optional<RollupScan> exact, List<StateAnswer.StateScan> stateScans, List<TableChoice> choices) {
  private static final int FEW_DAYS = 31;

  static final Route SOURCES = new Route(Optional.empty(), List.of(), List.of());

  boolean filtersStoredRows() {
    return exact.filter(table -> !table.match().filters().isEmpty()).isPresent()
        || stateScans.stream().anyMatch(stateScan -> !stateScan.part().filters().isEmpty());
  }

  boolean readsSources() {
    return exact
        .map(table -> !table.rest().isEmpty())
        .orElseGet(
            () ->
                stateScans.isEmpty()
                    || stateScans.stream().anyMatch(StateAnswer.StateScan::readsSource));
  }

  /** Returns whether tables give all of the answer but a few days. */
  boolean isMostlyStored() {
    BiPredicate<DaySet, DaySet> mostly =
        (stored, rest) -> rest.size() <= Math.max(FEW_DAYS, stored.size() / 4);
    return exact
        .map(table -> mostly.test(table.stored(), table.rest()))
        .orElseGet(
            () ->
                !stateScans.isEmpty()
                    && stateScans.stream()
                        .allMatch(
                            scan -> !scan.untimed() && mostly.test(scan.stored(), scan.rest())));
  }

  /** Returns the size of its tables. */
  long bytes() {
    return Stream.concat(exact.stream(), stateScans.stream())
        .mapToLong(TableSelector.Candidate::bytes)
        .sum();
  }

  Stream<TableName> tables() {
    return Stream.concat(
        exact.map(RollupScan::table).stream(),
        stateScans.stream().map(stateScan -> stateScan.part().table()));
  }
}
