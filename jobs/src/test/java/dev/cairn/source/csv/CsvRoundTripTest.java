package dev.cairn.source.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.text.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CsvRoundTripTest {
  private static final List<String> PIECES =
      List.of(
          "a", "Oslo", "7", "1.5", " ", ",", ";", "|", "\t", "\"", "\n", "#", "\\", "é", "sep=;");
  private static final List<String> TITLES = List.of("", "Sales\n", "Sales in 2025\n\nBy: us\n");

  private static <T> T any(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  @Test
  void everyRowThatIsWrittenIsRead() throws IOException {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      String separator = any(random, List.of(",", ";", "\t", "|"));
      int width = 2 + random.nextInt(4);
      List<List<String>> rows =
          new ArrayList<>(List.of(IntStream.range(0, width).mapToObj(i -> "name " + i).toList()));
      for (int row = 1 + random.nextInt(80); row > 0; row--) {
        rows.add(
            IntStream.range(0, width)
                .mapToObj(
                    i ->
                        Stream.generate(() -> any(random, PIECES))
                            .limit(random.nextInt(4))
                            .collect(joining("", i == 0 ? "x" : "", "")))
                .toList());
      }
      String table =
          rows.stream()
              .map(
                  row ->
                      row.stream()
                          .map(
                              cell ->
                                  cell.matches("(name )?[\\w#\\\\.]*")
                                      ? cell
                                      : '"' + cell.replace("\"", "\"\"") + '"')
                          .collect(joining(separator)))
              .collect(joining("\n"));
      String text =
          (any(random, TITLES) + table).replace("\n", any(random, List.of("\n", "\r\n", "\r")));

      try (CsvFile file =
          new CsvFile(
              "a.csv",
              new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)),
              new CsvOptions(Map.of()))) {
        List<List<String>> read = new ArrayList<>(List.of(file.columns()));
        file.forEachRemaining(row -> read.add(List.of(row)));
        for (int i = 0; i < rows.size(); i++) {
          assertThat(Json.write(read.get(i)))
              .as("seed %d", seed)
              .isEqualTo(Json.write(rows.get(i)));
        }
        assertThat(read).hasSameSizeAs(rows);
      }
    }
  }
}
