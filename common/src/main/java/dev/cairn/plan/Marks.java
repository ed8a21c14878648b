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

/** Days that need work, each with its reasons. */
public record Marks(@JsonValue List<Mark> list) {
  public static final Marks NONE = new Marks(List.of());

  /** {@code source} names the source or table behind the reason, or is empty. */
  public record Mark(Reason reason, String source, DaySet days) {}

  /** Keeps one mark for each reason and source, in the order of the reasons. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Marks {
    Map<Mark, DaySet> merged =
        new TreeMap<>(Comparator.comparing(Mark::reason).thenComparing(Mark::source));
    list.stream()
        .filter(mark -> !mark.days().isEmpty())
        .forEach(mark -> merged.merge(mark, mark.days(), DaySet::plus));
    list =
        merged.entrySet().stream()
            .map(e -> new Mark(e.getKey().reason(), e.getKey().source(), e.getValue()))
            .toList();
  }

  public static Marks of(Reason reason, String source, DaySet days) {
    return new Marks(List.of(new Mark(reason, source, days)));
  }

  public boolean isEmpty() {
    return list.isEmpty();
  }

  public DaySet days() {
    return DaySet.union(list.stream().map(Mark::days));
  }

  public Marks plus(Marks other) {
    return new Marks(Stream.concat(list.stream(), other.list.stream()).toList());
  }

  public Marks map(UnaryOperator<DaySet> move) {
    return new Marks(
        list.stream()
            .map(mark -> new Mark(mark.reason(), mark.source(), move.apply(mark.days())))
            .toList());
  }

  public Marks within(DaySet days) {
    return map(marked -> marked.intersect(days));
  }

  public Marks minus(DaySet days) {
    return map(marked -> marked.minus(days));
  }

  public Marks only(Predicate<Reason> reasons) {
    return new Marks(list.stream().filter(mark -> reasons.test(mark.reason())).toList());
  }
}
