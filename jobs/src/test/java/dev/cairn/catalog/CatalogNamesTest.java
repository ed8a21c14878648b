package dev.cairn.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogNamesTest {
  private Lakehouse lake;

  @BeforeEach
  void create(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.sql("CREATE TABLE @farm.hives USING delta AS SELECT DATE '2025-01-01' AS day, 3 AS jars");
    source("north", "sql_table: north.farm.hives");
  }

  private void source(String name, String origin) {
    lake.write(
        name + ".yaml",
        """
        data_source:
          name: %s
          %s
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: %1$s_jars, agg: sum, expr: jars, create_metric: true}]
        """
            .formatted(name, origin));
  }

  @Test
  void aCatalogMayBeGivenWhileNoOtherHasThatTable() {
    source("same", "sql_query: SELECT * FROM NORTH.farm.hives UNION ALL SELECT * FROM farm.hives");
    source("other", "sql_table: south.farm.barns");

    assertThat(lake.cairn("query", "--metrics", "north_jars").path("rows")).hasToString("[[3]]");
  }

  @Test
  void twoCatalogsForOneFolderAreRefusedEvenIfTheQueryReadsOne() {
    source("south", "sql_query: SELECT * FROM south.`farm`.hives");

    assertThat(lake.refused(2, "query", "--metrics", "north_jars"))
        .contains("north.farm.hives and south.farm.hives are different tables");
  }
}
