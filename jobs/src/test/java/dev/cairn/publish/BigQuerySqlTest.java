package dev.cairn.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cairn.Lakehouse;
import dev.cairn.bigquery.BigQuery;
import dev.cairn.config.Settings;
import dev.cairn.model.BigQueryName;
import dev.cairn.store.Store;
import dev.cairn.table.TableMetadata;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BigQuerySqlTest {
  private static final BigQueryName TABLE = BigQueryName.parse("p-1.d.t").orElseThrow();
  private static final BigQueryName STAGING = TABLE.sibling("s");
  private static final ZoneId UTC = ZoneId.of("UTC");
  private static final List<TableMetadata.Column> COLUMNS =
      List.of(
          column("day", "date"),
          column("at", "timestamp"),
          column("clock", "timestamp_ntz"),
          column("user", "integer"),
          column("kind", "string"),
          column("share", "double"));

  private static TableMetadata.Column column(String name, String type) {
    return new TableMetadata.Column(name, name, type.startsWith("{") ? type : '"' + type + '"', "");
  }

  private static BigQueryLayout layout(
      Publication.Partitioning partitioning, Span ttl, String... clusterBy) {
    return new BigQueryLayout(
        COLUMNS,
        Optional.of("day"),
        Optional.of(partitioning),
        List.of(clusterBy),
        Optional.of(ttl),
        UTC);
  }

  private static String clauses(Publication.Partitioning partitioning, String... clusterBy) {
    return layout(partitioning, new Span(1, Grain.DAY), clusterBy)
        .clauses(column -> new BigQueryLayout.Extent(3, 54_321));
  }

  private static Publication.Partitioning by(String column, Grain grain) {
    return new Publication.Partitioning.By(column, grain);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          day   | DAY     | `day`
          day   | HOUR    | `day`
          day   | QUARTER | DATE_TRUNC(`day`, MONTH)
          at    | DAY     | TIMESTAMP_TRUNC(`at`, DAY)
          at    | HOUR    | TIMESTAMP_TRUNC(`at`, HOUR)
          clock | YEAR    | DATETIME_TRUNC(`clock`, YEAR)
          user  | DAY     | RANGE_BUCKET(`user`, GENERATE_ARRAY(0, 100000, 100))
          kind  | DAY     | `day` CLUSTER BY `kind`
          """)
  void partitionsFollowTheColumnsType(String column, Grain grain, String expected) {
    assertThat(clauses(by(column, grain))).isEqualTo(" PARTITION BY " + expected);
  }

  @Test
  void rangesAndClustersStayWithinBigQuerysLimits() {
    assertThat(
            clauses(
                new Publication.Partitioning.Ranges("user", -10, 90, 5),
                "share",
                "kind",
                "day",
                "at",
                "clock",
                "user"))
        .isEqualTo(
            " PARTITION BY RANGE_BUCKET(`user`, GENERATE_ARRAY(-10, 90, 5)) CLUSTER BY `kind`, `day`, `at`, `clock`");
    assertThatThrownBy(() -> clauses(new Publication.Partitioning.Ranges("user", 0, 10_001, 1)))
        .hasMessageContaining("10,000 ranges");
  }

  @Test
  void partitionsOfTheTimeExpireNoSoonerThanTheRowsInDelta() {
    assertThat(layout(by("day", Grain.DAY), new Span(400, Grain.DAY)).expiryDays()).contains(400L);
    assertThat(layout(by("day", Grain.WEEK), new Span(2, Grain.MONTH)).expiryDays()).contains(68L);
    assertThat(layout(by("at", Grain.DAY), new Span(400, Grain.DAY)).expiryDays()).isEmpty();
  }

  @Test
  void tableIsCreatedWithItsTypesAndOptions() {
    List<TableMetadata.Column> columns =
        List.of(
            column("o`dd", "decimal(18,2)"),
            column("wide", "decimal(38,6)"),
            column("tags", "{\"type\":\"map\",\"keyType\":\"string\",\"valueType\":\"short\"}"));
    assertThat(
            BigQuerySql.createTable(
                TABLE,
                false,
                columns,
                " CLUSTER BY `wide`",
                Optional.of(7L),
                Map.of("a", "b"),
                STAGING))
        .isEqualTo(
            "CREATE TABLE `p-1.d.t` (`o\\`dd` NUMERIC(18, 2), `wide` BIGNUMERIC(38, 6), `tags` ARRAY<STRUCT<`key` STRING, `value` INT64>>)"
                + " CLUSTER BY `wide` OPTIONS (partition_expiration_days = 7, labels = [('a', 'b')])"
                + " AS SELECT cairn_staged.`o\\`dd`, cairn_staged.`wide`, cairn_staged.`tags` FROM `p-1.d.s` AS cairn_staged");
    assertThatThrownBy(() -> BigQuerySql.type(column("gap", "interval day")))
        .hasMessageContaining("'gap'");
  }

  @Test
  void mergeNamesItsDaysInCairnsZone() {
    TableMetadata.Column at = COLUMNS.get(1);
    DaySet days = DaySet.parse("0001-01-01..2024-12-31,2025-03-30");
    assertThat(
            BigQuerySql.merge(
                TABLE, List.of(at), Optional.of(at), days, ZoneId.of("Europe/Oslo"), STAGING))
        .isEqualTo(
            "MERGE `p-1.d.t` AS cairn_target USING `p-1.d.s` AS cairn_staged ON FALSE WHEN NOT MATCHED BY SOURCE AND"
                + " (cairn_target.`at` IS NULL OR cairn_target.`at` < TIMESTAMP '2024-12-31 23:00:00+00'"
                + " OR cairn_target.`at` >= TIMESTAMP '2025-03-29 23:00:00+00' AND cairn_target.`at` < TIMESTAMP '2025-03-30 22:00:00+00')"
                + " THEN DELETE WHEN NOT MATCHED THEN INSERT (`at`) VALUES (cairn_staged.`at`)");
  }

  @Test
  void labelsAreValidAndKeepNamesApart() {
    assertThat(
            Stream.of("prod", "Prod", "a.b", "a_b", "é".repeat(99), "x".repeat(64))
                .map(BigQueryLabels::value))
        .doesNotHaveDuplicates()
        .allMatch(value -> value.matches("[a-z0-9_-]{1,63}"));
  }

  @Test
  void sourceAndDestinationTakeOnlyNamesOfTables() {
    assertThat(BigQueryName.parse("`example.com:p:d.t`").orElseThrow().project())
        .contains("example.com:p");
    assertThat(List.of("t", "p.d.t.u", "d.t'", "d.`t`", "d.t u"))
        .allMatch(text -> BigQueryName.parse(text).isEmpty());
  }

  @Test
  void withoutTheConnectorCairnSaysWhatToAdd() {
    Store store = Lakehouse.store(Settings.load(Optional.empty(), Map.of()), Optional.empty());
    assumeTrue(
        getClass().getResource("/com/google/cloud/spark/bigquery/SparkBigQueryConfig.class")
            == null,
        "Only a JVM that is shut in may load the connector");
    assertThatThrownBy(() -> BigQuery.of(store.warehouse().session()))
        .hasMessageContainingAll("spark-3.5-bigquery", "CAIRN_CLASSPATH");
  }
}
