package dev.cairn.resolve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks each reach against the clock, hour by hour, across a leap day and a change of clocks. */
class SpanArithmeticTest {
  private static Stream<ZonedDateTime> hours() {
    return Stream.iterate(
            LocalDate.of(2024, 1, 25).atStartOfDay(ZoneId.of("Europe/Oslo")),
            time -> time.plusHours(1))
        .limit(24 * 100);
  }

  private static void assertTies(DayMapping reach, LocalDate result, LocalDate input) {
    assertThat(reach.reads(DaySet.of(List.of(result))).contains(input))
        .as("%s reads %s", result, input)
        .isTrue();
    assertThat(reach.affects(DaySet.of(List.of(input))).contains(result))
        .as("%s affects %s", input, result)
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "1, HOUR, HOURS",
    "24, HOUR, HOURS",
    "90, MINUTE, MINUTES",
    "3, DAY, DAYS",
    "1, MONTH, MONTHS",
    "1, YEAR, YEARS"
  })
  void lengthsReachEveryDayThatTheyTouch(int count, Grain grain, ChronoUnit unit) {
    Span length = new Span(count, grain);
    hours()
        .forEach(
            time -> {
              LocalDate earlier = time.minus(count, unit).toLocalDate();
              assertTies(SpanArithmetic.shifted(length), time.toLocalDate(), earlier);
              assertTies(SpanArithmetic.behind(length), time.toLocalDate(), earlier);
              assertTies(SpanArithmetic.ahead(Optional.of(length)), earlier, time.toLocalDate());
            });
  }

  @ParameterizedTest
  @CsvSource({"1", "3", "12"})
  void moveForwardReachesTheDayThatEachRowLandsOn(int months) {
    DayMapping reach = SpanArithmetic.forward(new Span(months, Grain.MONTH));
    hours()
        .map(ZonedDateTime::toLocalDate)
        .distinct()
        .forEach(day -> assertTies(reach, day.plusMonths(months), day));
  }

  @Test
  void onlyTheFirstDayOfAPeriodAffectsAnOffsetToIt() {
    DayMapping reach = SpanArithmetic.startOf(Grain.MONTH);
    assertThat(reach.affects(DaySet.parse("2024-01-02..2024-01-31")).isEmpty()).isTrue();
    assertThat(reach.affects(DaySet.parse("2024-01-31..2024-02-01")).format())
        .isEqualTo("2024-02-01..2024-02-29");
  }
}
