package dev.cairn.source;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.model.TableName;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.InputInspector;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Watches one source as a run does, and says which days changed between two looks. */
abstract class Watched {
  Lakehouse lake;
  Path root;
  TrackedInput tracked;
  Map<String, String> settings = Map.of();
  boolean inCatalog;
  Optional<InputCheckpoint> seen = Optional.empty();

  @BeforeEach
  void open(@TempDir Path root) {
    this.root = root;
    lake = new Lakehouse(root);
  }

  private Store store() {
    Map<String, String> all = new HashMap<>(settings);
    if (inCatalog) {
      all.put("cairn.state-dir", root.resolve("state").toString());
    }
    return Lakehouse.store(
        Settings.load(Optional.empty(), all),
        inCatalog ? Optional.empty() : Optional.of(lake.warehouse().toString()));
  }

  static Source source(Origin origin) {
    return new Source("events", origin, Optional.empty(), new Position("a.yaml", 1));
  }

  static Origin table(String name) {
    return new Origin.Table(TableName.parse(name).orElseThrow());
  }

  void watchFacts(Origin origin) {
    watchFacts(origin, "shop");
  }

  void watchFacts(Origin origin, String expr) {
    watchFacts(origin, expr, "");
  }

  void watchFacts(Origin origin, String expr, String atFirst) {
    tracked =
        new TrackedInput(
            new Facts(source(origin), "day", Grain.DAY),
            Optional.empty(),
            List.of(SourceExpression.of(expr)),
            false);
    seen = Optional.empty();
    assertThat(changes()).isEqualTo(atFirst);
  }

  /** Returns the days of January that were written to since the last look, or "unknown". */
  String written() {
    Store store = store();
    try (Warehouse warehouse = store.warehouse()) {
      return new LoggedWrites(new Sources(warehouse), tracked, seen.orElseThrow())
          .among(DaySet.parse("2025-01-01..2025-01-31"))
          .map(days -> days.format().replace("2025-", ""))
          .orElse("unknown");
    }
  }

  /** Returns what changed since the last call, as in {@code 01-02 source_changed}. */
  String changes() {
    Store store = store();
    try (Warehouse warehouse = store.warehouse()) {
      SnapshotStore snapshotStore =
          SnapshotStore.writable(
              store.stateRoot(new TableName(List.of("cairn", "t"))).child("records"));
      InputInspector.Observation now =
          new SourceInspector(new Sources(warehouse), snapshotStore, () -> true)
              .observe(tracked, seen, DaySet.ALL);
      seen =
          Optional.of(
              new InputCheckpoint(
                  now.version(), now.days(), DaySet.NONE, DaySet.NONE, now.count()));
      return now.changed().list().stream()
          .map(
              mark ->
                  (mark.days().equals(DaySet.ALL)
                          ? "all"
                          : mark.days().format().replace("2025-", ""))
                      + " "
                      + mark.reason().label())
          .collect(joining("; "));
    }
  }

  String after(String... statements) {
    Stream.of(statements).forEach(lake::sql);
    return changes();
  }
}
