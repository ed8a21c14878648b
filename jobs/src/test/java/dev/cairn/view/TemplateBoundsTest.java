package dev.cairn.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cairn.Lakehouse;
import dev.cairn.config.Settings;
import dev.cairn.definitions.DefinitionFile;
import dev.cairn.definitions.Definitions;
import dev.cairn.model.Project;
import dev.cairn.source.Sources;
import dev.cairn.store.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A condition on a template takes in all of its days, or is refused. */
class TemplateBoundsTest {
  private static Lakehouse lake;
  private static Store store;
  private static Sources sources;

  @BeforeAll
  static void open(@TempDir java.nio.file.Path root) {
    lake = new Lakehouse(root);
    lake.sql(
        """
        CREATE TABLE @toll.passes USING delta AS
        SELECT ts, CAST(ts AS TIMESTAMP_NTZ) AS local, date(ts) AS day, string(ts) AS ts_text, string(date(ts)) AS day_text
        FROM VALUES TIMESTAMP '2025-05-01 00:00:00', TIMESTAMP '2025-05-01 23:59:59.5', TIMESTAMP '2025-05-02 18:00:00' AS t(ts)
        """);
    store =
        Lakehouse.store(
            Settings.load(Optional.empty(), Map.of()), Optional.of(lake.warehouse().toString()));
    sources = new Sources(store.warehouse());
  }

  @AfterAll
  static void close() {
    store.warehouse().close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ts BETWEEN {{ start_date }} AND {{ end_date }}",
        "local BETWEEN '{{ start_date }}' AND '{{ end_date }}'",
        "ts <= TIMESTAMP '{{ end_date }}'",
        "{{ end_date }} >= ts",
        "ts = {{ ds }}",
        "ts <=> '{{ ds }}'",
        "NOT ts > {{ ds }}",
        "ts IN ({{ ds }}, date_sub({{ ds }}, 7))",
        "ts <= to_date('{{ ds_nodash }}', 'yyyyMMdd')",
        "ts BETWEEN date_sub({{ ds }}, 7) AND date_sub({{ ds }}, 1)",
        "ts_text <= '{{ end_date }}'",
        "date_trunc('hour', ts) <= {{ end_date }}",
        "unix_timestamp(ts) <= unix_timestamp({{ end_date }})",
        "day IN (SELECT day FROM toll.passes WHERE ts <= {{ end_date }})",
        "day IN (SELECT day FROM toll.passes, (SELECT {{ end_date }} AS last) WHERE ts <= last)"
      })
  void aTimeIsNotComparedWithTheMidnightOfADay(String condition) {
    assertThatThrownBy(() -> new ViewAnalyzer(query(condition)))
        .hasMessageContainingAll("v.sql:1", "midnight", "{{ end_datetime }}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ts >= {{ start_date }} AND ts < {{ end_date }}",
        "day_text >= '{{ start_date }}' AND day_text < '{{ end_date }}'",
        "day > {{ start_date }} AND day <= {{ end_date }}",
        "day >= {{ start_date }} AND NOT (day >= {{ end_date }})",
        "day >= {{ start_date }} AND datediff({{ end_date }}, day) > 0",
        "ts >= {{ start_datetime }} AND ts < date_trunc('DAY', {{ end_datetime }})",
        "ts >= {{ start_date }} AND ts <= {{ end_date }} + INTERVAL 9 HOURS",
        "day IN (SELECT day FROM (SELECT * FROM toll.passes WHERE day >= {{ start_date }}) WHERE day < {{ end_date }})",
        "day IN (SELECT day FROM toll.passes JOIN (SELECT {{ start_date }} s, {{ end_date }} e) ON day >= s AND day < e)"
      })
  void noDayFallsBetweenTwoBatches(String condition) {
    assertThatThrownBy(() -> new ViewAnalyzer(query(condition)))
        .hasMessageContaining("leave out a day at the edge of every batch");
  }

  @Test
  void textIsNotComparedWithATime() {
    assertThatThrownBy(() -> new ViewAnalyzer(query("ts_text >= '{{ start_datetime }}'")))
        .hasMessageContaining("CAST(ts_text AS TIMESTAMP)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day BETWEEN {{ start_date }} AND {{ end_date }}",
        "day_text BETWEEN '{{ start_date }}' AND '{{ end_date }}'",
        "ts_text <= {{ end_date }}",
        "date(ts) = {{ ds }}",
        "date_trunc('day', ts) = {{ ds }}",
        "date_format(ts, 'yyyyMMdd') = '{{ ds_nodash }}'",
        "ts >= {{ start_date }} AND ts < date_add({{ end_date }}, 1)",
        "ts BETWEEN {{ start_date }} AND date_add({{ end_date }}, 1)",
        "day > date_sub({{ start_date }}, 1) AND day <= {{ end_date }}",
        "ts >= {{ start_date }} + INTERVAL 6 HOURS AND ts < {{ end_date }} + INTERVAL 30 HOURS",
        "day < {{ start_date }} AND day < {{ end_date }}",
        "ts <= {{ start_timestamp }}",
        "ts BETWEEN '{{ start_datetime }}' AND '{{ end_datetime }}'"
      })
  void aConditionOnWholeDaysPasses(String condition) {
    assertThatCode(() -> new ViewAnalyzer(query(condition))).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          true | passes.ts BETWEEN date_sub({{ ds }}, 6) AND {{ ds }}
          true | '{{ end_date }}' >= passes.local
          true | ts <= {{ end_date }}
          false | ts >= {{ start_date }} AND date(ts) <= {{ end_date }}
          true | ts IN ({{ ds }})
          true | ts >= {{ start_date }} AND ts < {{ end_date }}
          true | date(ts) < '{{ end_date }}' AND date(ts) >= '{{ start_date }}'
          true | passes.day > {{ start_date }} AND passes.day <= {{ end_date }}
          true | ts_text BETWEEN '{{ start_datetime }}' AND '{{ end_datetime }}'
          false | ts_text >= {{ start_datetime }}
          false | ts >= {{ start_date }} AND ts < {{ end_date }} + INTERVAL 1 DAY
          false | day >= {{ start_date }} AND day <= {{ end_date }}
          false | day = {{ ds }}
          false | ts BETWEEN {{ start_timestamp }} AND {{ end_timestamp }}
          """)
  void withoutAPlanTheWordsShowIt(boolean found, String condition) {
    assertThat(WrittenBounds.mistake(query(condition)).isPresent()).isEqualTo(found);
  }

  @Test
  void theTimesOfTemplatesTakeInTheLastMomentOfEachBatch() {
    lake.write("copy.sql", sql("ts BETWEEN '{{ start_datetime }}' AND {{ end_timestamp }}"));
    lake.materialize("--start-time", "2025-05-01", "--set", "cairn.batch.days=1");
    assertThat(lake.rows("SELECT count(*) FROM @cairn.copy")).containsExactly("[3]");
  }

  private static String sql(String condition) {
    return "-- @cairn.materialization: {strategy: delete+insert, incremental_key: ts}\n"
        + "SELECT ts FROM toll.passes WHERE "
        + condition;
  }

  private static ViewQuery query(String condition) {
    Project project = Definitions.read(List.of(new DefinitionFile("v.sql", sql(condition))), "");
    return new ViewQuery(sources, new Views(project, List.of("cairn")), project.views().get(0));
  }
}
