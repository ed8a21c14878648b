package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One measure over the rows that pass every filter.
 *
 * @param groups the value behind each group-by column
 */
record MeasureComputation(
    InputRows rows,
    List<SqlTemplate<RowValue>> filters,
    RowValue.Amount amount,
    Map<String, RowValue> groups,
    Optional<Formula> formula)
    implements Computation {

  @Override
  public String hash() {
    return Hashes.of("aggregate", rows.hash(), RowValue.hash(filters), amount.hash(), hash(groups));
  }

  /** Hashes group-bys in any order. Metric time is the same under any of its names. */
  static String hash(Map<String, RowValue> groups) {
    return Hashes.ofUnordered(
        groups.entrySet().stream()
            .map(
                group ->
                    (group.getValue() instanceof RowValue.Time ? "" : group.getKey())
                        + " "
                        + group.getValue().hash()));
  }

  @Override
  public Stream<SourceUse> inputs(DayMapping reach) {
    return rows.inputs(ProjectIndex.concat(values(), CaseSensitiveHashes.keysIn(filters)), reach);
  }

  @Override
  public boolean standalone() {
    return true;
  }

  @Override
  public Computation replacing(Function<MeasureComputation, Computation> change) {
    return change.apply(this);
  }

  @Override
  public SideBySide.Cell cell(SideBySide combination) {
    return combination.add(this);
  }

  List<RowValue> values() {
    return ProjectIndex.concat(
        ProjectIndex.concat(groups.values(), RowValue.in(filters)), List.of(amount));
  }

  /** Returns the joins that only the filters need. */
  Set<Join> filterJoins() {
    Set<Join> joins = joins(RowValue.in(filters));
    joins.removeAll(joins(groups.values()));
    return joins;
  }

  private static Set<Join> joins(Collection<RowValue> values) {
    return values.stream()
        .flatMap(value -> value instanceof RowValue.Of of ? of.field().joins() : Stream.empty())
        .collect(Collectors.toCollection(HashSet::new));
  }
}
