package dev.cairn.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.error.UserError;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionFilesTest {
  @TempDir Path root;

  private void create(String... names) throws IOException {
    for (String name : names) {
      Files.createDirectories(root.resolve(name).getParent());
      Files.writeString(root.resolve(name), "model-paths: [transform/marts]");
    }
  }

  private static List<DefinitionFile> local(Path path) {
    return DefinitionFiles.load(
        path.toString(),
        () -> {
          throw new AssertionError("A local path needs no Hadoop");
        });
  }

  private List<String> loaded() {
    return local(root).stream()
        .map(file -> root.relativize(Path.of(file.path())).toString())
        .toList();
  }

  @Test
  void folderGivesItsYamlAtAnyDepth() throws IOException {
    create("a.yaml", "deep/er/B.YML", "notes.md", ".github/ci.yml", "._a.yaml");
    assertThat(loaded()).containsExactly("a.yaml", "deep/er/B.YML");
  }

  @Test
  void dbtProjectGivesItsModelsAndManifestsOnly() throws IOException {
    create(
        "dbt_project.yml",
        "packages.yml",
        "transform/marts/a.yml",
        "transform/marts/a.sql",
        "dbt_packages/p/b.yml",
        "target/compiled/a.yml",
        "target/manifest.json",
        "target/run_results.json",
        "target/semantic_manifest.json");
    assertThat(loaded())
        .containsExactly(
            "dbt_project.yml",
            "target/manifest.json",
            "target/semantic_manifest.json",
            "transform/marts/a.yml");
  }

  @Test
  void withoutAManifestTheModelsAndSeedsAreLoadedForTheirConfigs() throws IOException {
    create("dbt_project.yml", "transform/marts/a.sql", "seeds/b.csv", "macros/c.sql");
    assertThat(loaded()).containsExactly("dbt_project.yml", "seeds/b.csv", "transform/marts/a.sql");
  }

  @Test
  void uriIsReadThroughHadoop() throws IOException {
    create("deep/a.yaml");
    assertThat(DefinitionFiles.load(root.toUri().toString(), Configuration::new))
        .extracting(DefinitionFile::path)
        .containsExactly("file:" + root.resolve("deep/a.yaml"));
  }

  @Test
  void otherEncodingIsRefused() throws IOException {
    Files.writeString(root.resolve("a.yaml"), "name: Malmö", StandardCharsets.ISO_8859_1);
    assertThatThrownBy(this::loaded)
        .hasMessageEndingWith("a.yaml:1: The file is not UTF-8 text. Save it as UTF-8.");
  }

  @Test
  void missingFolderIsNamed() {
    assertThatThrownBy(() -> local(root.resolve("gone")))
        .isInstanceOf(UserError.class)
        .hasMessageContaining("No definitions at " + root.resolve("gone"));
  }
}
