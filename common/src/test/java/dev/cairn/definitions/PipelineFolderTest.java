package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.model.View;
import org.junit.jupiter.api.Test;

class PipelineFolderTest {
  private final Folder folder =
      new Folder().with("pipeline.yml", "name: ferries\nschedule: hourly");

  @Test
  void whatIsNoSqlIsLeftToThePipeline() {
    folder
        .with(
            "assets/piers.asset.yml",
            "name: raw.piers\ntype: bq.seed\nparameters: {path: piers.csv}")
        .with(
            "tasks/fetch/task.yml",
            "name: fetch\ntype: python\nrun: fetch.py\nmaterialization: {type: table}")
        .with("glossary.yml", "entities: {Pier: {description: A landing}}");
    assertThat(folder.project().views()).isEmpty();
    assertThat(folder.reading().passedOver()).hasSize(3);
  }

  @Test
  void aTaskConfiguresTheFileThatItRuns() {
    View view =
        folder
            .with(
                "tasks/a/task.yml",
                "name: mart.sailings\ntype: bq.sql\nrun: query.sql\nmaterialization: {type: table}")
            .with("tasks/a/query.sql", "SELECT 1")
            .project()
            .views()
            .get(0);
    assertThat(view.name()).hasToString("mart.sailings");
    assertThat(view.kind()).isEqualTo(View.Kind.REPLACE);
  }

  @Test
  void aSqlAssetWithoutItsSqlIsRefused() {
    assertThat(folder.with("a.asset.yml", "name: a.b\ntype: bq.sql").problem())
        .startsWith("a.asset.yml:1: The SQL of this asset is missing.");
  }

  @Test
  void aTimeIntervalReplacesItsDays() {
    String sql =
        """
        /* @bruin
        name: a.b
        domains: [sea]
        materialization: {type: table, strategy: time_interval, incremental_key: d, time_granularity: date}
        @bruin */
        SELECT current_date AS d
        """;
    assertThat(folder.with("b.sql", sql).project().views().get(0).kind())
        .isEqualTo(View.Kind.DELETE_INSERT);
  }

  @Test
  void whatWouldNotRunIsRefused() {
    assertThat(folder.with("b.sql", "-- @bruin.hooks: {pre: [{query: x}]}\nSELECT 1").problem())
        .contains("Hooks are not run");
  }

  @Test
  void aMisspelledDefinitionIsStillRefused() {
    assertThat(folder.with("m.yml", "data_sorce: {name: a}").problem())
        .contains("Did you mean 'data_source'?");
  }

  @Test
  void aHeaderThatSparkWouldNotCloseIsRefused() {
    assertThat(
            folder
                .with("b.sql", "/* @bruin\ndescription: from in/*.csv\n@bruin */\nSELECT 1")
                .problem())
        .startsWith("b.sql:1: This header is never closed.");
  }
}
