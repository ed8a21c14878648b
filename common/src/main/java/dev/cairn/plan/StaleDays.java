package dev.cairn.plan;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.cairn.time.DaySet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The days that have to be recomputed, each with its reasons. An entry is called a mark. */
public record StaleDays(@JsonValue List<StaleRange> list) {
  public static final StaleDays NONE = new StaleDays(List.of());

  /** {@code source} names the source or table behind the reason, or is empty. */
  public record StaleRange(Reason reason, String source, DaySet days) {}

  /** Keeps one mark for each reason and source, in the order of the reasons. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public StaleDays {
    Map<StaleRange, DaySet> merged =
        new TreeMap<>(Comparator.comparing(StaleRange::reason).thenComparing(StaleRange::source));
    list.stream()
        .filter(mark -> !mark.days().isEmpty())
        .forEach(mark -> merged.merge(mark, mark.days(), DaySet::plus));
    list =
        merged.entrySet().stream()
            .map(e -> new StaleRange(e.getKey().reason(), e.getKey().source(), e.getValue()))
            .toList();
  }

  public static StaleDays of(Reason reason, String source, DaySet days) {
    return new StaleDays(List.of(new StaleRange(reason, source, days)));
  }

  public boolean isEmpty() {
    return list.isEmpty();
  }

  public DaySet days() {
    return DaySet.union(list.stream().map(StaleRange::days));
  }

  public StaleDays plus(StaleDays other) {
    return new StaleDays(Stream.concat(list.stream(), other.list.stream()).toList());
  }

  public StaleDays map(UnaryOperator<DaySet> move) {
    return new StaleDays(
        list.stream()
            .map(mark -> new StaleRange(mark.reason(), mark.source(), move.apply(mark.days())))
            .toList());
  }

  public StaleDays within(DaySet days) {
    return map(marked -> marked.intersect(days));
  }

  public StaleDays minus(DaySet days) {
    return map(marked -> marked.minus(days));
  }

  public StaleDays only(Predicate<Reason> reasons) {
    return new StaleDays(list.stream().filter(mark -> reasons.test(mark.reason())).toList());
  }

  /** Returns the marks that one source or table is behind. */
  public StaleDays from(String source) {
    return new StaleDays(list.stream().filter(mark -> mark.source().equals(source)).toList());
  }
}
