package dev.cairn.plan;

import static dev.cairn.plan.Model.days;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.resolve.CustomGrain;
import dev.cairn.resolve.Resolver;
import dev.cairn.time.DaySet;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A rollup by a custom grain that the wide table lacks. Its first term has an expired day. */
class FrozenPeriodsTest implements CustomPeriods {
  private static final String SOURCES =
      """
      models:
        - name: terms
          time_spine: {standard_granularity_column: day, custom_granularities: [{name: term}]}
          columns: [{name: day, granularity: day}]
      semantic_models:
        - name: orders
          model: ref('orders')
          config: {meta: {cairn: {retention: %d days}}}
          primary_entity: order
          defaults: {agg_time_dimension: day}
          dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
          measures: [{name: revenue, agg: sum, create_metric: true}]
      """;
  private static final String TABLE =
      "materialization: {name: sales, metrics: [revenue], dimensions: [metric_time], destinations: [{location: DW, rollups: [[metric_time__term]]}]}";
  private static final DaySet FIRST = days("06-01..06-10");
  private static final DaySet SECOND = days("06-11..06-20");
  private static final DaySet THIRD = days("06-21..06-30");

  private final Model source = new Model();
  private final Map<TableName, Ledger> ledgers = new HashMap<>();
  private Map<String, DaySet> names = Map.of("a", FIRST, "b", SECOND, "c", THIRD);

  @BeforeEach
  void build() {
    source.write(days("06-01..06-15"));
    run(300);
    source.write(days("06-16..06-25"));
  }

  @Override
  public List<DaySet> of(CustomGrain grain) {
    return List.of(FIRST, SECOND, THIRD);
  }

  @Override
  public PeriodValues values(PeriodColumn column) {
    return new PeriodValues(column.name(), names);
  }

  private TablePlan run(int retention) {
    List<DefinitionFile> files =
        List.of(
            new DefinitionFile("a.yml", SOURCES.formatted(retention)),
            new DefinitionFile("b.yml", TABLE));
    MaterializationDesign design =
        MaterializationDesign.of(
            new Resolver(Definitions.read(files, "shop")).materialization("sales"),
            new TableName(List.of("cairn", "sales")),
            ZoneOffset.UTC);
    Plan plan =
        Planner.plan(
            design,
            Model.everything(),
            name -> Optional.ofNullable(ledgers.get(name)),
            source,
            this);
    plan.tables().forEach(table -> ledgers.put(table.table().name(), table.after()));
    return plan.tables().get(1);
  }

  @Test
  void laterPeriodsGoOn() {
    TablePlan rollup = run(28);
    assertThat(rollup.frozen()).isEqualTo(FIRST);
    assertThat(rollup.step().days()).isEqualTo(SECOND.plus(THIRD));
    assertThat(run(28).idle()).isTrue();
  }

  @Test
  void aPeriodWithTheNameOfAFrozenOneIsLeftOut() {
    names = Map.of("a", FIRST.plus(THIRD), "b", SECOND);
    TablePlan rollup = run(28);
    assertThat(rollup.step().days()).isEqualTo(SECOND);
    assertThat(rollup.unbuildable()).isEqualTo(THIRD);
  }

  @Test
  void aRollupThatIsAddedLaterGetsThePeriodsThatAreLeft() {
    ledgers.keySet().removeIf(name -> !name.table().equals("sales"));
    assertThat(run(28).after().held()).isEqualTo(SECOND.plus(THIRD));
  }

  @Test
  void rowsThatTheSpineNoLongerNamesAllStay() {
    source.change(Reason.DIMENSION_CHANGED, days("06-12"));
    assertThat(run(28).frozen()).isEqualTo(FIRST.plus(SECOND));
  }
}
