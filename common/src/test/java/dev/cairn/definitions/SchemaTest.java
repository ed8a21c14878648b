package dev.cairn.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keeps the JSON Schema for editors in step with the readers. */
class SchemaTest {
  private static JsonNode schema() throws IOException {
    return Json.read(Files.readString(Path.of("../docs/cairn.schema.json")), JsonNode.class);
  }

  @ParameterizedTest
  @EnumSource(AllowedKeys.class)
  void schemaListsExactlyTheKeysThatAreRead(AllowedKeys shape) throws IOException {
    JsonNode definition = schema().path("$defs").path(shape.name().toLowerCase(Locale.ROOT));
    assertThat(definition.path("properties").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(shape.keys());
    assertThat(definition.path("additionalProperties").asBoolean(true)).isFalse();
  }

  @Test
  void everyDefinitionIsUsedAndEveryReferenceIsDefined() throws IOException {
    JsonNode schema = schema();
    assertThat(schema.path("$defs").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(
            schema.findValuesAsText("$ref").stream()
                .map(ref -> ref.replace("#/$defs/", ""))
                .distinct()
                .toList());
  }
}
