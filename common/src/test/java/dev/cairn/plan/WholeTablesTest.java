package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.error.Refusal;
import dev.cairn.model.TableName;
import dev.cairn.resolve.Resolver;
import dev.cairn.time.DaySet;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table that is computed whole has no frozen days, though its source has a retention. */
class WholeTablesTest {
  private static final String DEFINITIONS =
      """
      semantic_models:
        - name: orders
          model: ref('orders')
          config: {meta: {cairn: {retention: %d days}}}
          primary_entity: order
          defaults: {agg_time_dimension: day}
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures:
            - {name: revenue, agg: sum, create_metric: true}
            - {name: dearest, agg: max, expr: revenue, create_metric: true}
      saved_queries: [{name: sales, query_params: {%s}}]
      """;

  private final Model source = new Model();
  private final Map<TableName, Ledger> ledgers = new HashMap<>();
  private int retention = 30;
  private boolean allowLoss;

  @BeforeEach
  void writeSource() {
    source.write(days("05-01..06-30"));
  }

  private Plan run(String query) {
    var file = new DefinitionFile("a.yml", DEFINITIONS.formatted(retention, query));
    MaterializationDesign design =
        MaterializationDesign.of(
            new Resolver(Definitions.read(List.of(file), "shop")).materialization("sales"),
            new TableName(List.of("cairn", "sales")),
            ZoneOffset.UTC);
    Plan plan =
        Planner.plan(
            design,
            new PlanRequest(
                Optional.empty(), Optional.empty(), false, false, allowLoss, Model.TODAY),
            name -> Optional.ofNullable(ledgers.get(name)),
            source,
            source);
    if (plan.refusals().isEmpty()) {
      ledgers.put(design.wide().name(), plan.wide().after());
    }
    return plan;
  }

  @Test
  void droppedRowsMakeTheTotalStaleOnce() {
    run("metrics: [revenue]");
    source.drop(days("05-01..05-20"));

    Plan plan = run("metrics: [revenue]");

    assertThat(DayStatuses.of(plan, plan.wide()).fresh()).isEqualTo(DaySet.NONE);
    assertThat(plan.wide().step().days()).isEqualTo(DaySet.ALL);
    assertThat(run("metrics: [revenue]").idle()).isTrue();
  }

  @Test
  void metricsAreAddedAndRemovedWithoutLoss() {
    run("metrics: [revenue]");
    source.write(days("06-30"));

    assertThat(run("metrics: [revenue, dearest]").wide().step().blank()).isEmpty();
    assertThat(run("metrics: [dearest]").refusals()).isEmpty();
  }

  @Test
  void takingTheTimeFromATableWithFrozenDaysIsRefused() {
    retention = 300;
    run("metrics: [revenue], group_by: [metric_time]");
    retention = 30;

    assertThat(run("metrics: [revenue]").refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("would erase frozen days of cairn.sales (2025-05-01", "--allow-loss");
  }

  @Test
  void aTableByDayWithALimitLosesNoExpiredDayUnasked() {
    String best = "metrics: [revenue], group_by: [metric_time], order_by: [metric_time], limit: 9";
    assertThat(run(best).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("has a limit", "each day that expires in source 'orders'", "--allow-loss");
    allowLoss = true;
    run(best);
    allowLoss = false;
    source.write(days("06-30"));
    assertThat(run(best).refusals()).isEmpty();

    source.drop(days("05-01..05-20"));
    assertThat(run(best).refusals())
        .extracting(Refusal::message)
        .singleElement()
        .asString()
        .contains("(2025-05-01..2025-05-20)");
    allowLoss = true;
    assertThat(run(best).wide().step().days()).isEqualTo(DaySet.ALL);
    allowLoss = false;
    assertThat(run(best).refusals()).isEmpty();
  }
}
