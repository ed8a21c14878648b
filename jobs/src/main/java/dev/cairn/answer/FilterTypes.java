package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.compute.SourceTypes;
import dev.cairn.platform.Session;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceRelations;
import dev.cairn.store.StoredTable;
import java.util.List;
import java.util.Optional;

/** Turns down a table in which a query's filters would mean something else than in the sources. */
record FilterTypes(Session session, SourceRelations sources) {
  void require(ResolvedQuery query, RollupScan exact) {
    List<Aggregate> aggregates =
        query.metrics().stream()
            .flatMap(metric -> metric.formula().stream())
            .flatMap(Formula::leaves)
            .map(Formula.Leaf::aggregate)
            .toList();
    require(exact.coverage().table(exact.table()), exact.match().filters(), aggregates);
  }

  void require(StateAnswer.StateScan stateScan) {
    StateMatch part = stateScan.part();
    Aggregate stored = part.statesByLeaf().values().iterator().next().rows().aggregate();
    require(stateScan.coverage().table(part.table()), part.filters(), List.of(stored));
  }

  private void require(
      Optional<StoredTable> table, List<String> filters, List<Aggregate> aggregates) {
    if (filters.isEmpty() || table.isEmpty()) {
      return;
    }
    if (!filters.stream().allMatch(sources::decidesAlike)) {
      throw new TableRejected("a filter calls a user-defined function, which has to see each row");
    }
    for (String name : aggregates.get(0).groups().keySet()) {
      if (filters.stream().anyMatch(filter -> filter.contains(quote(name)))
          && !SourceTypes.compareAlike(
              session.spark(), table.get().metadata().schema().apply(name), aggregates, sources)) {
        throw new TableRejected(
            "a filter reads %s, which has another type in a source".formatted(name));
      }
    }
  }
}
