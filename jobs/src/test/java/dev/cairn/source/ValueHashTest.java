package dev.cairn.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import dev.cairn.model.Origin;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.text.Json;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueHashTest extends Watched {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "named_struct('in', 3, 'o`ut', int(NULL)) | named_struct('in', int(NULL), 'o`ut', 3) | 2",
        "array(3, NULL) | array(NULL, 3) | 2",
        "array(NULL, 3) | array(3) | 2",
        "array(array(1), array(2)) | array(array(1, 2), array()) | 2",
        "array(named_struct('a', int(NULL))) | array(NULL) | 2",
        "array(array(int(NULL))) | array(array()) | 2",
        "map('a', TIMESTAMP '2025-01-01 00:00:00.000001') | map('a', TIMESTAMP '2025-01-01') | 2",
        "map('a', 1, 'b', 2) | map('a', 2, 'b', 1) | 2",
        "map('a', 1, 'b', 2) | map('b', 2, 'a', 1) | 2",
        "map('a', 1, 'b', 2) | map('a', 1, 'b', 2) | 1",
        "double('0.0') | double('-0.0') | 2",
        "array(float('0.0')) | array(float('-0.0')) | 2"
      })
  void valuesHashAlikeOnlyIfTheyAreEqual(String one, String other, int hashes) {
    Dataset<Row> values =
        Lakehouse.spark()
            .sql("SELECT inline(array(struct(%s AS v), struct(%s AS v)))".formatted(one, other));
    String hash =
        ValueHash.of(List.of(ValueHash.hashable("v", values.schema().apply("v").dataType())));

    assertThat(values.selectExpr(hash).collectAsList().stream().distinct()).hasSize(hashes);
  }

  @Test
  void flatValuesKeepTheHashThatRecordsHold() {
    assertThat(ValueHash.of(List.of(ValueHash.hashable("v", DataTypes.StringType))))
        .isEqualTo("xxhash64(v, v IS NULL)");
  }

  @Test
  void columnsOfAFileThatTradeNamesChangeItsDays() {
    lake.write("in.csv", "day,shop,till\n2025-01-01,1,2\n");
    watchFacts(new Origin.File("in.csv", lake.definitions().toString(), "csv", Map.of()));
    lake.write("in.csv", "day,till,shop\n2025-01-01,1,2\n\n");

    assertThat(changes()).isEqualTo("all source_changed");
  }

  @Test
  void aSurveyFitsWhileTheColumnsThatAreReadKeepTheirPlaceAndType() {
    TrackedInput shops =
        new TrackedInput(
            new Facts(source(table("a.b")), "day", Grain.DAY),
            Optional.empty(),
            List.of(SourceExpression.of("shop")),
            false);
    DayFingerprints dayFingerprints =
        DayFingerprints.NONE.with(List.of("day date", "shop int", "till int"));

    assertThat(dayFingerprints.fits(List.of("day date", "new int", "shop int", "till int"), shops))
        .isTrue();
    assertThat(dayFingerprints.fits(List.of("day date", "shop int", "desk text"), shops)).isTrue();
    assertThat(dayFingerprints.fits(List.of("day date", "till int", "shop int"), shops)).isFalse();
    assertThat(dayFingerprints.fits(List.of("day date", "shop text"), shops)).isFalse();
    assertThat(Json.read("{\"parts\":{}}", DayFingerprints.class).fits(List.of("shop int"), shops))
        .isTrue();
  }

  @Test
  void aJoinedValueWithTheSameDigitsAtAnotherScaleHasChanged() {
    lake.sql("CREATE TABLE @raw.events USING delta AS SELECT DATE '2025-01-01' AS day, 1 AS shop");
    String shops = "CREATE OR REPLACE TABLE @raw.shops USING delta AS SELECT 1 AS shop, %s AS rent";
    lake.sql(shops.formatted("1.50"));
    Join join =
        new Join(
            source(table("raw.shops")),
            List.of(
                new Join.Key(Field.own(SourceExpression.of("shop")), SourceExpression.of("shop"))),
            Optional.empty());
    tracked =
        new TrackedInput(
            new Facts(source(table("raw.events")), "day", Grain.DAY),
            Optional.of(join),
            List.of(SourceExpression.of("rent")),
            false);
    changes();

    assertThat(after(shops.formatted("15.0"))).isEqualTo("01-01 dimension_changed");
  }
}
