package dev.cairn.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cairn.resolve.DayMapping;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DaySetTest {
  private static final LocalDate ORIGIN = LocalDate.of(2024, 1, 20);

  private static Set<LocalDate> someDays(Random random) {
    double density = random.nextDouble();
    return ORIGIN
        .datesUntil(ORIGIN.plusDays(60))
        .filter(day -> random.nextDouble() < density)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Test
  void behavesLikeASetOfDays() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      Set<LocalDate> a = someDays(random);
      Set<LocalDate> b = someDays(random);
      DaySet left = DaySet.of(a);
      DaySet right = DaySet.of(b);
      assertThat(left.size()).isEqualTo(a.size());
      assertThat(left.minus(right).days())
          .containsExactlyElementsOf(a.stream().filter(day -> !b.contains(day)).toList());
      assertThat(left.intersect(right).days())
          .containsExactlyElementsOf(a.stream().filter(b::contains).toList());
      assertThat(left.plus(right).days())
          .containsExactlyElementsOf(
              Stream.concat(a.stream(), b.stream()).distinct().sorted().toList());
      assertThat(DaySet.parse(left.format())).isEqualTo(left);
    }
  }

  @Test
  void widensToWholePeriodsAndLeavesOpenEndsOpen() {
    assertThat(DaySet.parse("2024-02-29").widen(Grain.WEEK).format())
        .isEqualTo("2024-02-26..2024-03-03");
    assertThat(DaySet.parse("2024-02-29,2024-04-01").widen(Grain.QUARTER).format())
        .isEqualTo("2024-01-01..2024-06-30");
    assertThat(DaySet.ALL.widen(Grain.WEEK)).isEqualTo(DaySet.ALL);
  }

  @Test
  void theFirstDayOfYearOneIsNotTheOpenStart() {
    DaySet day = DaySet.of(List.of(LocalDate.of(1, 1, 1)));
    DaySet open = DaySet.parse("0001-01-01..2024-12-31");

    assertThat(day.hasUntimed()).isFalse();
    assertThat(open).isEqualTo(DaySet.before(LocalDate.of(2025, 1, 1)));
    assertThat(open.format()).isEqualTo("0001-01-01..2024-12-31");
    for (DaySet days :
        List.of(day, day.complement(), DaySet.UNTIMED, DaySet.UNTIMED.plus(day).hull())) {
      assertThat(DaySet.parse(days.format())).isEqualTo(days);
    }
  }

  @Test
  void rowsWithoutATimeAreInNoWindowOrPeriod() {
    assertThat(DayMapping.ALL_EARLIER.affects(DaySet.UNTIMED)).isEqualTo(DaySet.UNTIMED);
    assertThat(DaySet.UNTIMED.widen(Grain.WEEK)).isEqualTo(DaySet.UNTIMED);
  }

  @Test
  void aWindowAffectsExactlyTheDaysThatReadIt() {
    for (Span length :
        List.of(new Span(1, Grain.DAY), new Span(1, Grain.WEEK), new Span(1, Grain.MONTH))) {
      DayMapping reach = DayMapping.trailing(length);
      for (LocalDate day : ORIGIN.datesUntil(ORIGIN.plusDays(80)).toList()) {
        List<LocalDate> readers =
            day.datesUntil(day.plusDays(40))
                .filter(point -> reach.reads(DaySet.between(point, point)).contains(day))
                .toList();
        assertThat(reach.affects(DaySet.between(day, day))).isEqualTo(DaySet.of(readers));
      }
    }
  }
}
