package dev.cairn.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.cli.DefinitionFiles;
import dev.cairn.config.Settings;
import dev.cairn.definitions.Definitions;
import dev.cairn.graph.Graph;
import dev.cairn.graph.Target;
import dev.cairn.lake.Engine;
import dev.cairn.model.Project;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks at tables of a release that stored no row without values. */
class MissingGroupsTest {
  @Test
  void theStatesShowJustTheDaysThatLackAGroup(@TempDir Path root) throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1-corrections"), root);
    Lakehouse lake = new Lakehouse(root);
    Project project =
        Definitions.read(
            DefinitionFiles.load(lake.definitions().toString(), Configuration::new), "");

    try (Engine engine =
        new Engine(
            Settings.load(Optional.empty(), Map.of()), Optional.of(lake.warehouse().toString()))) {
      Graph graph = new Graph(engine, project);
      assertThat(lacking(engine, graph, "null_groups").format()).isEqualTo("2025-01-10,2025-02-10");
      assertThat(lacking(engine, graph, "untouched")).isEqualTo(DaySet.NONE);
      assertThat(lacking(engine, graph, "herd").format()).isEqualTo("1999-12-30..1999-12-31");
    }
  }

  private static DaySet lacking(Engine engine, Graph graph, String name) {
    Target target = (Target) graph.node(name, Optional.empty());
    return MissingGroups.of(
        engine,
        target.design(),
        target.design().wide(),
        target.site().open(target.site().wide()).orElseThrow(),
        target.site().open(target.design().statesTable()));
  }
}
