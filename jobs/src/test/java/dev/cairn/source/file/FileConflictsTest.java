package dev.cairn.source.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that Spark would fail on, or read only in part, are refused with the place. */
class FileConflictsTest {
  private static final String RECORD = "{\"day\": \"2025-01-01\", \"n\": 1}";

  private Lakehouse lake;

  @BeforeEach
  void open(@TempDir Path root) {
    lake = new Lakehouse(root);
  }

  private String refusal(String format, String one, String other) {
    for (String column : new String[] {one, other}) {
      lake.sql("SELECT DATE '2025-01-01' AS day, " + column)
          .write()
          .mode("append")
          .format(format)
          .save(lake.warehouse().resolve("drops").toString());
    }
    return refusal(lake.warehouse().resolve("drops"), "format: " + format);
  }

  private String refusal(Path folder, String settings) {
    define(folder, settings);
    return lake.refused(1, "materialize", "--all");
  }

  private void define(Path folder, String settings) {
    lake.write(
        "drops.yaml",
        """
        data_source:
          name: drops
          file: {path: '%s', %s}
          dimensions: [{name: day, type: time, type_params: {is_primary: true, time_granularity: day}}]
          measures: [{name: n, agg: sum, create_metric: true}]
        ---
        materialization: {name: sums, metrics: [n], dimensions: [metric_time]}
        """
            .formatted(folder, settings));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          y=2025/a.json | b.json | not in the same key=value folders
          y=2025/a.json | late/b.json | not in the same key=value folders
          y=2025/a.json | y=2025/m=1/b.json | not in the same key=value folders
          old/y=2024/a.json | new/y=2025/b.json | not in the same key=value folders
          k=007/a.json | k=7/b.json | would be read as one number
          """)
  void foldersThatLoseRowsOrValues(String one, String other, String cause) throws IOException {
    Path folder = write(RECORD, one, other);
    assertThat(refusal(folder, "format: json")).contains("Source 'drops'", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          R/RR | | a.json:2: This line has more than one record
          R/RR | schema: 'day DATE, n INT' | a.json:2: This line has more than one record
          R/R | multiLine: true | a.json:2: A second record starts here
          [/R/] | | a.json:1: This record goes on over several lines
          R/{"n": 1,} | | a.json:2: This record is no valid JSON
          R/{"n": /R | | a.json:2: This record is no valid JSON
          """)
  void jsonRecordsThatWouldBeDropped(String lines, String options, String cause)
      throws IOException {
    Path folder = write(lines.replace("R", RECORD).replace('/', '\n'), "a.json");
    assertThat(
            refusal(folder, "format: json, options: {%s}".formatted(Objects.toString(options, ""))))
        .contains(cause);
  }

  @Test
  void aGlobForAnyDepth() throws IOException {
    define(write(RECORD, "a.json").resolve("**/*.json"), "format: json");
    assertThat(lake.refused(2, "materialize", "--all")).contains("one level of folders");
  }

  @Test
  void eachFileCountsOnceWhateverItsName() throws IOException {
    String line = "\uFEFF" + RECORD + "\n";
    Path folder = write(line + line, "a.json", "a[1].json", "b{1},c.json", "_tmp/d.json");
    write("No JSON", "notes.txt");
    define(folder.resolve("*"), "format: json, options: {pathGlobFilter: '*.json'}");
    lake.materialize();
    assertThat(lake.rows("SELECT n FROM @cairn.sums")).containsExactly("[6]");
  }

  @Test
  void aHeaderThatDoesNotFitTheDeclaredSchema() throws IOException {
    Path folder = write("n,day\n1,2025-01-01\n", "a.csv");
    assertThat(refusal(folder, "format: csv, options: {schema: 'day DATE, n INT'}"))
        .contains("a.csv", "header")
        .doesNotContain("\tat ");
  }

  private Path write(String text, String... names) throws IOException {
    Path folder = lake.warehouse().resolve("drops");
    for (String name : names) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), text);
    }
    return folder;
  }

  @Test
  void aKeyInTwoCases() {
    assertThat(refusal("json", "1 AS n", "2 AS N"))
        .contains("Source 'drops'", "the column `n` twice, or in two letter cases");
  }

  @Test
  void aColumnOfTwoTypes() {
    assertThat(refusal("parquet", "1 AS n", "2.5D AS n"))
        .contains("Source 'drops'", "in one of its files", "INT", "DOUBLE");
  }
}
