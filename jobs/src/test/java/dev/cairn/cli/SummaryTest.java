package dev.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cairn.Lakehouse;
import dev.cairn.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SummaryTest {
  @TempDir Path root;

  private Lakehouse.Outcome list(Path summary, String more) {
    return Lakehouse.runExactly(
        List.of(
            "list-materializations",
            "--definitions=../examples/marketplace/definitions",
            "--summary=" + summary,
            more));
  }

  @Test
  void aFailureReplacesTheSummaryOfASuccess() throws IOException {
    Path file = root.resolve("runs/last.json");
    JsonNode printed = list(file, "--format=json").json();
    JsonNode done = Json.read(Files.readString(file), JsonNode.class);
    assertThat(done.path("outcome").asText()).isEqualTo("done");
    assertThat(done.path("result")).isEqualTo(printed);

    assertThat(list(file, "--set=cairn.shema=x").status()).isEqualTo(2);
    JsonNode failed = Json.read(Files.readString(file), JsonNode.class);
    assertThat(failed.path("outcome").asText()).isEqualTo("failed");
    assertThat(failed.path("status").asInt()).isEqualTo(2);
    assertThat(failed.path("errors").path(0).asText()).contains("Unknown setting 'cairn.shema'");
    assertThat(failed.has("result")).isFalse();
  }

  @Test
  void aPathThatCannotBeWrittenStopsTheCommandBeforeItsWork() throws IOException {
    Lakehouse.Outcome outcome =
        list(Files.createFile(root.resolve("file")).resolve("last.json"), "--format=json");
    assertThat(outcome.status()).isOne();
    assertThat(outcome.err()).containsOnlyOnce("--summary");
    assertThat(outcome.out()).startsWith("{\"error\":\"--summary").hasLineCount(1);
  }
}
