package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.Ledger;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.resolve.Resolver;
import dev.cairn.store.Store;
import dev.cairn.time.DaySet;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionChecksTest {
  private static final String DEFINITIONS =
      """
      data_source:
        name: orders
        sql_table: shop.orders
        retention: 30 days
        dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
        measures: [{name: revenue, agg: sum, create_metric: true}]
      ---
      materialization: {name: sales, metrics: [revenue], dimensions: [metric_time]}
      """;
  private static final TableName TABLE = new TableName(List.of("cairn", "sales"));

  private final MaterializationDesign design =
      MaterializationDesign.of(
          new Resolver(Definitions.read(List.of(new DefinitionFile("a.yaml", DEFINITIONS)), ""))
              .materialization("sales"),
          TABLE,
          ZoneOffset.UTC);

  private Ledger at(String version, DaySet past) {
    InputCheckpoint seen =
        new InputCheckpoint(version, DaySet.NONE, DaySet.NONE, DaySet.NONE, 0, past, DaySet.NONE);
    return design
        .wide()
        .emptyLedger()
        .withInputs(Map.of(design.keyOf(design.trackedInputs().get(0)), seen));
  }

  @Test
  void aLookCountsOnlyForTheVersionThatItFound(@TempDir Path root) {
    LocalDate today = LocalDate.of(2025, 3, 20);
    DaySet earlier = DaySet.before(today.minusDays(15));
    Store store =
        Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.of(root.toString()));
    try (Warehouse warehouse = store.warehouse()) {
      RetentionChecks lastChecked =
          new RetentionChecks(
              design, SnapshotStore.readOnly(store.stateRoot(TABLE).child("inputs")));
      lastChecked.note(at("7", earlier), today);

      assertThat(lastChecked.addTo(at("7", earlier))).isEqualTo(at("7", DaySet.before(today)));
      assertThat(lastChecked.addTo(at("6", earlier))).isEqualTo(at("6", earlier));
    }
  }
}
