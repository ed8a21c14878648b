package dev.cairn.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.api.ProjectSnapshot;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.source.Sources;
import dev.cairn.time.DaySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks at tables of a release that stored no row without values. */
class MissingGroupsTest {
  @Test
  void theStatesShowJustTheDaysThatLackAGroup(@TempDir Path root) throws IOException {
    Lakehouse.copy(Path.of("src/test/formats/1-corrections"), root);
    Lakehouse lake = new Lakehouse(root);
    try (ProjectSnapshot snapshot = lake.library().snapshot()) {
      Graph graph = snapshot.graph();
      assertThat(lacking(graph, "null_groups").format()).isEqualTo("2025-01-10,2025-02-10");
      assertThat(lacking(graph, "untouched")).isEqualTo(DaySet.NONE);
      assertThat(lacking(graph, "herd").format()).isEqualTo("1999-12-30..1999-12-31");
    }
  }

  private static DaySet lacking(Graph graph, String name) {
    MaterializationNode target = (MaterializationNode) graph.node(name, Optional.empty());
    return MissingGroups.of(
        new Sources(graph.warehouse()),
        target.design(),
        target.design().wide(),
        target.nodeStorage().open(target.nodeStorage().wide()).orElseThrow(),
        target.nodeStorage().open(target.design().statesTable()));
  }
}
