package dev.cairn.resolve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DocumentedExamplesTest {
  private static final Pattern YAML_BLOCK = Pattern.compile("```yaml\\R(.*?)```", Pattern.DOTALL);

  private static List<DefinitionFile> examples(String page) throws IOException {
    return YAML_BLOCK
        .matcher(Files.readString(Path.of("../docs", page)))
        .results()
        .map(block -> new DefinitionFile(page, block.group(1)))
        .toList();
  }

  @Test
  void examplesOfTheDefinitionsPageMakeOneProject() throws IOException {
    Resolver resolver = new Resolver(Definitions.read(examples("definitions.md"), ""));
    assertThat(resolver.problems()).isEmpty();
    assertThat(resolver.materialization("sales").rollups()).hasSize(2);
  }

  @Test
  void savedQueryOfTheDbtPageFitsTheExampleProject() throws IOException {
    Path models = Path.of("../examples/dbt/models/semantic_models.yml");
    List<DefinitionFile> files = new ArrayList<>(examples("dbt.md"));
    files.add(new DefinitionFile(models.toString(), Files.readString(models)));
    Resolver resolver = new Resolver(Definitions.read(files, ""));
    assertThat(resolver.problems()).isEmpty();
    assertThat(resolver.materializationNames())
        .containsExactly("daily_revenue", "revenue_for_finance");
  }
}
