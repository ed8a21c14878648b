package dev.cairn.compute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.catalog.Warehouse;
import dev.cairn.config.Settings;
import dev.cairn.platform.Session;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class ChangedCellsTest {
  private static final Map<String, String> DIMENSIONS =
      Map.of(
          "wo\"rd", "'', 'a\"b\\\\c\\n\\u0001/', '\\U0001F600', 'null'",
          "day", "DATE '2025-01-01', DATE '0001-01-01', DATE '+10000-01-01'",
          "Moment",
              "TIMESTAMP '2025-01-01 23:59:59.999999+09:00', TIMESTAMP '1901-01-01 00:00:00Z'",
          "clock", "TIMESTAMP_NTZ '2025-03-30 02:30:00'",
          "price", "0.00000001BD, 0BD, -12345678901234567890.5BD",
          "yes", "TRUE, FALSE",
          "id", "-128Y");

  private static final Map<String, String> METRICS =
      Map.of(
          "n", "1L, -9223372036854775807L",
          "sum", "0.00000001BD, 0BD, -12345678901234567890.5BD",
          "mean", "0.3D, 0.1D + 0.2D, 0D, -0D, 1e-20D, 1e21D, double('NaN'), double('-Infinity')",
          "small", "float(0.1), float('Infinity')",
          "last", "'\"', ''",
          "latest", "TIMESTAMP '2025-01-01 10:00:00Z'");

  @Test
  void oneTaskFindsTheSameAsTheJoin() {
    Lakehouse.spark();
    try (Warehouse warehouse =
        Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty()).warehouse()) {
      Session session = warehouse.session();
      ChangedCells cells =
          new ChangedCells(
              List.copyOf(DIMENSIONS.keySet()),
              Optional.of("day"),
              List.copyOf(METRICS.keySet()),
              Map.of());
      Dataset<Row> before = rows(session, 1);
      Dataset<Row> after = rows(session, 2);
      Dataset<Row> none = before.limit(0);
      for (var sides :
          List.of(List.of(before, after), List.of(none, after), List.of(before, none))) {
        Dataset<Row> quick = cells.between(session, sides.get(0), sides.get(1), 1000);
        assertThat(quick.queryExecution().analyzed().children().isEmpty()).as("no join").isTrue();
        assertThat(spelled(quick))
            .hasSizeGreaterThan(100)
            .isEqualTo(spelled(cells.between(sides.get(0), sides.get(1))));
      }
    }
  }

  private static List<String> spelled(Dataset<Row> cells) {
    return cells.collectAsList().stream().map(Row::toString).sorted().toList();
  }

  /** Two seeds share most keys, and every third row altogether. */
  private static Dataset<Row> rows(Session session, int seed) {
    String keys = picks(DIMENSIONS, "seq");
    String values = picks(METRICS, "row, IF(pmod(row, 3) = 0, 0, %d)".formatted(seed));
    return session.sql(
        "SELECT *, %s FROM (SELECT *, hash(*) AS row FROM (SELECT DISTINCT %s FROM range(%d, %d) AS r(seq)))"
            .formatted(values, keys, 100 * seed, 600 + 100 * seed));
  }

  private static String picks(Map<String, String> choices, String by) {
    return choices.entrySet().stream()
        .map(
            column ->
                "array(NULL, %1$s)[pmod(xxhash64(%3$s, '%2$s'), size(array(NULL, %1$s)))] AS `%2$s`"
                    .formatted(column.getValue(), column.getKey(), by))
        .collect(Collectors.joining(", "));
  }
}
