package dev.cairn.answer;

import dev.cairn.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where an answer comes from. With neither a table nor states, it is the sources alone.
 *
 * @param supplies with an exact table, they only tell which groups have rows
 * @param choices one for each table that was considered
 */
record Route(
    Optional<RollupScan> exact, List<StateAnswer.StateScan> supplies, List<TableChoice> choices) {
  static final Route SOURCES = new Route(Optional.empty(), List.of(), List.of());

  boolean filtersStoredRows() {
    return exact.filter(table -> !table.match().filters().isEmpty()).isPresent()
        || supplies.stream().anyMatch(supply -> !supply.part().filters().isEmpty());
  }

  boolean readsSources() {
    return exact
        .map(table -> !table.rest().isEmpty())
        .orElseGet(
            () ->
                supplies.isEmpty()
                    || supplies.stream().anyMatch(StateAnswer.StateScan::readsSource));
  }

  Stream<TableName> tables() {
    return Stream.concat(
        exact.map(RollupScan::table).stream(),
        supplies.stream().map(supply -> supply.part().table()));
  }
}
