package dev.cairn.answer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.Lakehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoinKeysTest {
  private static final String BY_AISLE = "takings --group-by stall__aisle";
  private static final String DAILY = "metrics: [takings], dimensions: [metric_time, stall__aisle]";

  @TempDir Path root;

  @Test
  void textsThatAreOneNumberAreRefusedInAQueryAndInARun() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 4, 30)");
    Tills.stalls(lake, "('4', 'east'), ('04', 'east')");
    Tills.store(lake, "daily", DAILY);
    assertThat(List.of(Tills.refusal(lake, BY_AISLE), lake.refused(1, "materialize", "--all")))
        .allSatisfy(
            message ->
                assertThat(message).contains("'stalls' has more than one row", "= 4", "one type"));
  }

  @Test
  void wholeNumbersThatAreOneDoubleAreRefused() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 9007199254740992d, 30)");
    Tills.stalls(lake, "(9007199254740992, 'east'), (9007199254740993, 'east')");
    assertThat(Tills.refusal(lake, BY_AISLE)).contains("more than one row");
  }

  @Test
  void wholeNumbersRepeatOnlyWhereTheyAreEqual() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', -1L, 30)");
    Tills.stalls(
        lake,
        LongStream.concat(
                LongStream.range(-130, 130),
                LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32))
            .mapToObj(key -> "(%dL, 'east')".formatted(key))
            .collect(joining(", ")));
    assertThat(Tills.query(lake, BY_AISLE)).isEqualTo("[['east',30]]");

    lake.sql("INSERT INTO @fair.stalls VALUES (-65, 'west')");
    assertThat(Tills.refusal(lake, BY_AISLE)).contains("more than one row", "= -65");
  }

  @Test
  void textsThatAreDifferentNumbersJoin() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 4, 30)");
    Tills.stalls(lake, "('04', 'east'), ('5', 'west')");
    assertThat(Tills.query(lake, BY_AISLE)).isEqualTo("[['east',30]]");
  }

  @Test
  void plainSqlKeepsItsOwnMeaningOnceAKeyRepeats() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', 4, 30)");
    Tills.stalls(lake, "('4', 'east')");
    Tills.store(lake, "daily", DAILY);
    lake.materialize();
    lake.sql("INSERT INTO @fair.stalls VALUES ('04', NULL)");
    assertThat(
            Tills.sql(
                lake,
                "SELECT aisle, sum(amount) FROM fair.sales s LEFT JOIN fair.stalls t ON s.stall = t.stall GROUP BY 1 ORDER BY 1"))
        .isEqualTo("[[null,30],['east',30]]");
    assertThat(Tills.refusal(lake, BY_AISLE)).contains("more than one row");
  }

  @Test
  void factsWhoseKeyBecameANumberAreRefused() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', '4', 30)");
    Tills.stalls(lake, "('4', 'east'), ('04', 'east')");
    Tills.store(lake, "daily", DAILY);
    lake.materialize();
    lake.sql(
        "REPLACE TABLE @fair.sales USING delta AS SELECT DATE '2025-05-01' AS day, 4 AS stall, 30 AS amount");
    assertThat(lake.refused(1, "materialize", "--all")).contains("more than one row");
  }

  @Test
  void aKeyThatBecameTextLosesTheFactsThatItMatchedAsANumber() {
    Lakehouse lake = Tills.open(root, "('2025-05-01', '04', 30)");
    Tills.stalls(lake, "(4, 'east')");
    Tills.store(lake, "daily", DAILY);
    lake.materialize();
    Tills.stalls(lake, "('4', 'east')");
    assertThat(Tills.query(lake, BY_AISLE)).isEqualTo("[[null,30]]");
  }
}
