package dev.cairn.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Definitions as a thin client gets them, through Spark's own listing. */
class ServerDefinitionsTest {
  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
  }

  private List<String> fetched(String... names) throws IOException {
    List.of(names).forEach(name -> lake.write(name, "name: a"));
    Store store = Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty());
    try (Warehouse warehouse = store.warehouse()) {
      return DefinitionFiles.fetch(store.warehouse().session(), lake.definitions().toString())
          .children()
          .stream()
          .map(FileEntry::name)
          .toList();
    }
  }

  @Test
  void aFileThatSparkWouldSkipIsRefused() {
    assertThatThrownBy(
            () -> fetched("dbt_project.yml", "models/a.yml", "models/marts/sales/_models.yml"))
        .hasMessageContaining("models holds a .yml or .sql file whose name starts with '_'");
  }

  @Test
  void aFolderThatSparkWouldSkipIsRead() throws IOException {
    assertThat(fetched("a.yml", "_shared/deep/b.yml", "_notes.md", ".git/_c.yml"))
        .containsExactly("_shared", "a.yml");
  }

  @Test
  void whatIsNotReadAnywayMayBeSkipped() throws IOException {
    assertThat(fetched("dbt_project.yml", "models/a.yml", "dbt_packages/p/_models.yml"))
        .containsExactly("dbt_project.yml", "models");
  }
}
