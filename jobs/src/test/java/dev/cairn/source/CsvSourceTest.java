package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CsvSourceTest {
  private static final String CLEAN =
      "day,zip,price\n2025-01-01,01234,9.50\n2025-01-01,01234,10.20\n2025-01-02,99000,\n";

  private Lakehouse lake;

  @BeforeEach
  void define(@TempDir Path root) {
    lake = new Lakehouse(root);
    lake.write(
        "sales.yaml",
        """
        data_source:
          name: sales
          file: {path: sales.csv, format: csv}
          dimensions:
            - {name: day, type: time, type_params: {is_primary: true, time_granularity: day}}
            - {name: zip, type: categorical}
          measures: [{name: top, agg: max, expr: price, create_metric: true}]
        ---
        materialization: {name: tops, metrics: [top], dimensions: [metric_time, zip]}
        """);
  }

  static Stream<String> alike() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN.replace("\n", "\r\n").replace("day,zip", "Day,ZIP"),
        CLEAN.replace(",", ";") + "\n",
        CLEAN.replace(",", ", ").replace("99000, ", "99000, N/A"));
  }

  @ParameterizedTest
  @MethodSource("alike")
  void aFileAsPeopleSaveItGivesTheSameRows(String text) {
    lake.write("sales.csv", text);
    assertThat(
            lake.run(
                    "query",
                    "--metrics",
                    "top",
                    "--dimensions",
                    "zip",
                    "--order",
                    "zip",
                    "--format",
                    "csv")
                .out())
        .isEqualTo("zip,top\n01234,10.20\n99000,\n");
  }

  @Test
  void whatIsAmbiguousOrBrokenIsRefused() {
    lake.write("sales.csv", CLEAN.replace(",", ";").replace(".", ","));
    assertThat(lake.refused(1, "materialize", "--all")).contains("'price'", "10,20", "schema");
    lake.write("sales.csv", CLEAN + "2025-01-03,1,about 3\n");
    assertThat(lake.refused(1, "materialize", "--all")).contains("'price'", "about 3");
    lake.write("sales.csv", CLEAN + "2025-01-03,1,2,3\n");
    assertThat(lake.refused(1, "materialize", "--all")).contains("'sales'", "2025-01-03,1,2,3");
  }
}
