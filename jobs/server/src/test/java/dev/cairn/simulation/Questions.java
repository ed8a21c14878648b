package dev.cairn.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes up questions, most of which some stored table or its states could answer. */
final class Questions {
  private Questions() {}

  static Question about(Dice dice, Project project) {
    Setup setup = project.setup();
    Materialization stored = dice.pick(project.materializations());
    return dice.until(() -> near(dice, setup, stored), question -> question.valid(setup));
  }

  private static Question near(Dice dice, Setup setup, Materialization stored) {
    Question table = dice.pick(stored.tables());
    SortedMap<String, Metric> metrics = new TreeMap<>(table.metrics());
    if (metrics.size() > 1 && dice.chance(40)) {
      metrics.remove(dice.pick(List.copyOf(metrics.keySet())));
    }
    Slice slice = dice.chance(55) ? table.slice() : coarser(dice, setup, stored.wide().slice());
    List<Filter> filters = new ArrayList<>();
    if (dice.chance(50)) {
      List<Attribute> held = stored.wide().slice().attributes();
      filters.add(
          filter(
              dice,
              setup,
              dice.pick(held.isEmpty() || dice.chance(25) ? Attribute.available(setup) : held)));
    }
    if (dice.chance(filters.isEmpty() ? 15 : 55) && !slice.isBy(Period.SUNDAY_WEEK, Period.HOUR)) {
      Period period = slice.period().orElse(Period.DAY);
      filters.add(
          new Filter.Since(
              period, period.start(dice.pick(setup.days()).atStartOfDay()).toLocalDate()));
    }
    slice = slice.where(filters);
    return new Question(metrics, dice.chance(35) ? slice.within(range(dice, setup)) : slice);
  }

  static Days range(Dice dice, Setup setup) {
    return Days.around(dice.some(2, setup.days()));
  }

  /** Returns a grouping that follows from another. */
  static Slice coarser(Dice dice, Setup setup, Slice slice) {
    List<Optional<Period>> periods = new ArrayList<>(List.of(Optional.empty(), slice.period()));
    if (slice.isBy(Period.HOUR, Period.DAY)) {
      Stream.of(Period.DAY, setup.week(), Period.MONTH, Period.MONTH, Period.YEAR)
          .map(Optional::of)
          .forEach(periods::add);
      if (setup.has(Feature.CUSTOM_GRAIN)) {
        periods.addAll(Collections.nCopies(5, Optional.of(Period.SUNDAY_WEEK)));
      }
    }
    return Slice.by(
        dice.pick(periods), slice.attributes().stream().filter(unused -> dice.chance(50)).toList());
  }

  static Filter filter(Dice dice, Setup setup, Attribute attribute) {
    Object value =
        switch (attribute) {
          case TAG -> setup.tag().nested() ? null : dice.pick(setup.tag().samples());
          case IS_PAID -> true;
          case CUSTOMER -> dice.below(2);
          default -> dice.oneOf("ok", "ok", "");
        };
    return new Filter.Is(attribute, dice.chance(15) ? null : value);
  }
}
