package dev.cairn.compute;

import static dev.cairn.text.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.State;
import dev.cairn.text.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the stored columns that hold some new states, by their values on days that can be computed.
 * A state's hash does not say what it was computed from, so nothing else can tell.
 */
public final class StateMatcher {
  private static final double TOLERANCE = 1e-9;

  private final List<String> attributes;

  /**
   * The columns that were found.
   *
   * @param certain false if several had the same values, and were taken in their order
   */
  public record Match(Map<State, String> columns, boolean certain) {}

  /** A column as one kind of state. */
  private record Candidate(String column, StateKind kind) {}

  /**
   * A sum of a column's values under weights that follow from their groups, and that of the sizes.
   */
  private record Checksum(double sum, double size, long groups) {
    boolean matches(Checksum other) {
      return groups == other.groups
          && (Double.compare(sum, other.sum) == 0 || Math.abs(sum - other.sum) <= TOLERANCE * size);
    }
  }

  public StateMatcher(List<String> attributes) {
    this.attributes = attributes;
  }

  /**
   * Takes rows of the same days.
   *
   * @param wanted the column of each new state in {@code computed}
   * @param offered the columns of {@code stored} that may hold one, in the table's order
   */
  public Match match(
      Dataset<Row> computed, Map<State, String> wanted, Dataset<Row> stored, List<String> offered) {
    Map<Candidate, Checksum> fresh =
        checksums(
            computed,
            wanted.entrySet().stream()
                .map(state -> new Candidate(state.getValue(), state.getKey().kind()))
                .toList());
    Map<Candidate, Checksum> old =
        checksums(
            stored,
            wanted.keySet().stream()
                .map(State::kind)
                .distinct()
                .flatMap(
                    kind ->
                        offered.stream()
                            .filter(column -> fits(stored.schema().apply(column).dataType(), kind))
                            .map(column -> new Candidate(column, kind)))
                .toList());
    Map<State, String> found = new LinkedHashMap<>();
    boolean certain = true;
    for (Map.Entry<State, String> state : wanted.entrySet()) {
      StateKind kind = state.getKey().kind();
      Checksum own = requireNonNull(fresh.get(new Candidate(state.getValue(), kind)));
      List<String> equal =
          offered.stream()
              .filter(
                  column ->
                      !found.containsValue(column)
                          && Optional.ofNullable(old.get(new Candidate(column, kind)))
                              .filter(own::matches)
                              .isPresent())
              .toList();
      equal.stream().findFirst().ifPresent(column -> found.put(state.getKey(), column));
      certain &= equal.size() < 2;
    }
    return new Match(found, certain);
  }

  /**
   * Returns the type of the values in a state of {@link StateKind#VALUES}, and nothing for any
   * other.
   */
  public static Optional<DataType> valueTypeOf(DataType state) {
    return state instanceof ArrayType array
            && array.elementType() instanceof StructType entry
            && List.of(entry.fieldNames()).equals(List.of("value", "n"))
        ? Optional.of(entry.fields()[0].dataType())
        : Optional.empty();
  }

  private static boolean fits(DataType type, StateKind kind) {
    boolean values = valueTypeOf(type).isPresent();
    return switch (kind) {
      case VALUES -> values;
      case COUNT -> type.equals(DataTypes.LongType);
      case SUM, TOTAL -> type instanceof NumericType;
      case MIN, MAX -> !values;
    };
  }

  private Map<Candidate, Checksum> checksums(Dataset<Row> rows, List<Candidate> candidates) {
    if (candidates.isEmpty()) {
      return Map.of();
    }
    List<String> keys =
        Stream.concat(Stream.of(MaterializationDesign.STATE_DAY), attributes.stream())
            .map(Sql::quote)
            .toList();
    String weight =
        number(
            keys.stream()
                .map(key -> "string(%1$s), %1$s IS NULL".formatted(key))
                .collect(joining(", ")));
    List<String> merged = new ArrayList<>();
    List<String> totals = new ArrayList<>();
    for (Candidate candidate : candidates) {
      String name = "state" + merged.size();
      String column = quote(candidate.column());
      String value =
          candidate.kind() == StateKind.VALUES
              ? "sum(aggregate(%s, 0D, (total, one) -> total + one.n * %s))"
                  .formatted(column, number("string(one.value)"))
              : candidate.kind().merge(column);
      boolean numeric =
          candidate.kind() == StateKind.VALUES
              || rows.schema().apply(candidate.column()).dataType() instanceof NumericType;
      // A group may have a state of 0, or none, for the same rows.
      merged.add(
          "nullif(%s, 0D) AS %s"
              .formatted(
                  numeric
                      ? "double(" + value + ")"
                      : "IF(%s IS NULL, NULL, %s)"
                          .formatted(value, number("string(" + value + ")")),
                  name));
      totals.add(
          "struct(coalesce(sum(%1$s * %2$s), 0D), coalesce(sum(abs(%1$s) * %2$s), 0D), count(%1$s))"
              .formatted(name, weight));
    }
    Row found =
        GroupBy.aggregate(rows, keys, merged).selectExpr(totals.toArray(String[]::new)).first();
    return IntStream.range(0, candidates.size())
        .boxed()
        .collect(
            Collectors.toMap(
                candidates::get,
                i ->
                    new Checksum(
                        found.getStruct(i).getDouble(0),
                        found.getStruct(i).getDouble(1),
                        found.getStruct(i).getLong(2))));
  }

  /** Returns SQL for a number between 1 and 2 that follows from some values. */
  private static String number(String values) {
    return "(1 + pmod(xxhash64(%s), 1000003) / 1000003D)".formatted(values);
  }
}
