package dev.cairn.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The check of what a run left in its tables, read as any Delta reader would.
 *
 * @param report the run's JSON, which names the tables
 * @param range the days that the run was asked for. Others may be stale
 */
record StoredRows(World world, JsonNode report, Optional<Days> range) {
  void compare() {
    if (range.isEmpty() && world.project().hasView(view -> view.strategy().stored())) {
      List<Row> rows = world.warehouse().read("shop." + View.NAME);
      world
          .oracle()
          .require("A view differs after a run", oracle -> oracle.view().difference(rows));
    }
    world.project().materializations().forEach(this::compare);
  }

  /** Notes what the first materialization holds, if the run has written it. */
  void remember() {
    Materialization first = world.project().first();
    for (JsonNode entry : report.path("materializations")) {
      if (range.isEmpty()
          && entry.path("name").asText().equals(first.name())
          && !entry.path("work").isEmpty()) {
        for (Question table : first.tables()) {
          List<String> columns =
              Stream.concat(
                      table.groupBy(world.setup()).stream(), table.metrics().keySet().stream())
                  .toList();
          world
              .published()
              .add(
                  new AuditSteps.Published(
                      report.path("run").asText(),
                      table,
                      read(first, table).stream().map(row -> row.only(columns)).toList()));
        }
      }
    }
  }

  /** All the tables of a materialization have to break ties in the same way. */
  void compare(Materialization stored) {
    Map<Question, List<Row>> tables = new LinkedHashMap<>();
    stored.tables().stream()
        .filter(
            table ->
                range.isEmpty() || (table.slice().period().isPresent() && !stored.builtWhole()))
        .filter(table -> !(world.project().factsExpire() && table.freezes()))
        .forEach(table -> tables.put(table, read(stored, table)));
    world
        .oracle()
        .require(
            "A table differs after a run",
            oracle ->
                tables.keySet().stream()
                    .flatMap(
                        table ->
                            oracle
                                .stored(stored, table, range)
                                .difference(tables.get(table))
                                .map(difference -> name(stored, table) + "\n" + difference)
                                .stream())
                    .findFirst());
  }

  List<Row> read(Materialization stored, Question table) {
    List<Row> rows = world.warehouse().read(name(stored, table));
    if (range.isEmpty()) {
      return rows;
    }
    Days asked = table.slice().period().orElseThrow().widen(range.get());
    String time = table.groupBy(world.setup()).get(0);
    return rows.stream()
        .filter(row -> asked.contains(row.time(time, world.project().zone())))
        .toList();
  }

  private String name(Materialization stored, Question table) {
    Set<String> columns = Set.copyOf(table.groupBy(world.setup()));
    for (JsonNode entry : report.path("materializations")) {
      for (JsonNode listed : entry.path("tables")) {
        Set<String> dimensions = new HashSet<>();
        listed.path("dimensions").forEach(name -> dimensions.add(name.asText()));
        if (entry.path("name").asText().equals(stored.name()) && dimensions.equals(columns)) {
          return listed.path("table").asText();
        }
      }
    }
    throw new Finding("A run reports no such table", columns + " in " + report);
  }
}
