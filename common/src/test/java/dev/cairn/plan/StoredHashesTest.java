package dev.cairn.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.TableName;
import dev.cairn.resolve.Resolver;
import dev.cairn.text.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * Ledgers hold these hashes. One that changes rebuilds users' tables, or is refused where they have
 * frozen days, so each is pinned at its value in format 1.
 */
class StoredHashesTest {
  @ParameterizedTest(name = "{0}: {1} by {2} where {3}")
  @CsvFileSource(resources = "/hashes/pinned.csv", delimiter = '|', quoteCharacter = '`')
  void definitionKeepsItsHashes(
      String files, String metrics, String groupBy, @Nullable String where, String pinned)
      throws IOException {
    MaterializationDesign design = design(files, metrics, groupBy, where);
    TableDesign table = design.wide();
    Stream<String> states = design.requiredStates().stream().map(State::hash);
    Stream<String> inputs = design.trackedInputs().stream().map(design::keyOf);

    assertThat(
            "columns %s, states %s, inputs %s"
                .formatted(
                    digest(Stream.of(table.configHash())),
                    digest(Stream.concat(states, Stream.of(design.statesShape()))),
                    digest(inputs)))
        .isEqualTo(pinned);
  }

  private static String digest(Stream<String> hashes) {
    return Hashes.ofUnordered(hashes).substring(0, 8);
  }

  static MaterializationDesign design(
      String files, String metrics, String groupBy, @Nullable String where) throws IOException {
    List<DefinitionFile> definitions = new ArrayList<>();
    for (String name : files.split(" ", -1)) {
      try (InputStream file = StoredHashesTest.class.getResourceAsStream("/hashes/" + name)) {
        definitions.add(
            new DefinitionFile(name, new String(requireNonNull(file).readAllBytes(), UTF_8)));
      }
    }
    String saved =
        files.startsWith("transform")
            ? "materialization: {name: t, metrics: [%s], dimensions: [%s]%s}"
            : "saved_queries: [{name: t, query_params: {metrics: [%s], group_by: [%s]%s}}]";
    String filter = where == null ? "" : ", where: [\"" + where + "\"]";
    definitions.add(new DefinitionFile("t.yml", saved.formatted(metrics, groupBy, filter)));
    return MaterializationDesign.of(
        new Resolver(Definitions.read(definitions, "city")).materialization("t"),
        new TableName(List.of("cairn", "t")),
        ZoneId.of("Europe/Oslo"));
  }
}
