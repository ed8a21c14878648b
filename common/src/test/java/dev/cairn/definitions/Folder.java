package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.model.Origin;
import dev.cairn.model.Project;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Definition files in memory, read with {@code analytics} as dbt's schema. */
final class Folder {
  private final Map<String, String> files = new TreeMap<>();

  Folder with(String path, String text) {
    files.put(path, text);
    return this;
  }

  Definitions.Reading reading() {
    return Definitions.attempt(
        files.entrySet().stream()
            .map(file -> new DefinitionFile(file.getKey(), file.getValue()))
            .toList(),
        "analytics");
  }

  List<String> problems() {
    return reading().problems();
  }

  String problem() {
    assertThat(problems()).hasSize(1);
    return problems().get(0);
  }

  Project project() {
    assertThat(problems()).isEmpty();
    return reading().project();
  }

  /** Returns the table of the first source. */
  String table() {
    return ((Origin.Table) project().models().get(0).source().origin()).name().toString();
  }
}
