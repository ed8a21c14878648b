package dev.cairn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.definitions.DefinitionLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LimitsTest {
  @TempDir Path root;

  private Lakehouse.Outcome run(String... command) {
    return Lakehouse.runExactly(
        Stream.concat(
                Stream.of(command), Stream.of("--definitions", root.toString(), "--format", "json"))
            .toList());
  }

  static Stream<Arguments> excesses() {
    String aliases =
        IntStream.range(0, 30)
            .mapToObj(i -> "a%2$s: &a%2$s [*a%1$s, *a%1$s, *a%1$s]\n".formatted(i, i + 1))
            .collect(joining("", "a0: &a0 [x]\n", ""));
    String chain =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    "metric: {name: m%s, type: derived, type_params: {expr: m%2$s, metrics: [m%2$s]}}"
                        .formatted(i, i + 1))
            .collect(joining("\n---\n"));
    return Stream.of(
        Arguments.of("larger than 16 MB", "a.yaml", "#".repeat(DefinitionLimits.YAML_SIZE + 1)),
        Arguments.of("nest more than 64 deep", "a.yaml", "metrics: " + "[".repeat(1_000_000)),
        Arguments.of("nest more than 64 deep", "a.yaml", "- ".repeat(100_000)),
        Arguments.of(
            "nest more than 64 deep",
            "semantic_manifest.json",
            "{\"metrics\":" + "[".repeat(100_000)),
        Arguments.of("Folders nest more than 64 deep", "a/".repeat(70) + "a.yaml", ""),
        Arguments.of("more than 5000000 values", "a.yaml", aliases),
        Arguments.of("names no value that ends before it", "a.yaml", "metrics: &self [*self]"),
        Arguments.of(
            "up to 128 letters", "a.yaml", "metric: {name: %s}".formatted("a".repeat(129))),
        Arguments.of(
            "a count up to 100000",
            "a.yaml",
            "data_source: {name: a, sql_table: a.b, retention: 100001 days}"),
        Arguments.of("more than 32 deep", "a.yaml", chain));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("excesses")
  void definitionsBeyondALimitAreRefused(String message, String file, String text)
      throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
    Lakehouse.Outcome outcome = run("validate", "--offline");
    assertThat(outcome.err()).contains(message);
    assertThat(outcome.status()).isEqualTo(2);
  }

  @Test
  void aRangeOfCenturiesIsRefused() {
    assertThat(run("plan", "--all", "--start-time", "0025-01-01").err())
        .contains("more than 200 years");
    assertThat(
            run("materialize", "--all", "--start-time", "1800-01-01", "--end-time", "2025-01-01")
                .err())
        .contains("more than 200 years");
  }
}
