package dev.cairn.answer;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.aggregate.AlgebraicAggregation;
import dev.cairn.aggregate.HolisticAggregation;
import dev.cairn.aggregate.StateKind;
import dev.cairn.compute.Finisher;
import dev.cairn.compute.kernel.GroupBy;
import dev.cairn.platform.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * Aggregates stored states and source rows together. Both are first brought into one form: keys, a
 * count of rows, and for each aggregate either its states or a value with its weight.
 */
public final class StateMerger {
  /** The number of source rows that a row stands for. */
  public static final String ROWS = "n";

  /**
   * One aggregate.
   *
   * @param stored SQL over the states table for each of the aggregation's states
   * @param finish given SQL for each merged state, returns SQL for the result. For a holistic
   *     aggregation it is given the columns of the value and of its weight
   */
  public record Need(
      Aggregation aggregation, List<String> stored, Function<List<String>, String> finish) {
    /** Returns the aggregate that gives this type. */
    public static Need of(
        Session session, Aggregation aggregation, List<String> stored, DataType type) {
      return new Need(
          aggregation,
          stored,
          merged -> {
            String result =
                aggregation instanceof HolisticAggregation holistic
                    ? holistic.finishWeighted(merged.get(0), merged.get(1))
                    : Finisher.sql(session, (AlgebraicAggregation) aggregation, merged, type);
            return type instanceof NumericType
                ? "CAST(%s AS %s)".formatted(result, type.sql())
                : result;
          });
    }

    private boolean holistic() {
      return aggregation instanceof HolisticAggregation;
    }
  }

  private final List<String> keys;
  private final List<Need> needs;

  /** {@code keys} are the names of the columns that both kinds of rows are grouped by. */
  public StateMerger(List<String> keys, List<Need> needs) {
    this.keys = keys;
    this.needs = needs;
  }

  /** Returns the name of an aggregate's input in source rows, and of its result. */
  public static String column(int index) {
    return "v" + index;
  }

  /** Takes rows with the keys and the states, of which {@code count} counts the source rows. */
  public Dataset<Row> ofStates(Dataset<Row> states, String count) {
    List<String> plain = new ArrayList<>(keys);
    plain.add(count + " AS " + ROWS);
    List<Dataset<Row>> parts = new ArrayList<>();
    for (int i = 0; i < needs.size(); i++) {
      List<String> stored = needs.get(i).stored();
      if (needs.get(i).holistic()) {
        parts.add(
            select(
                states,
                List.of(
                    "inline(%s) AS (%s, %s)".formatted(stored.get(0), part(i, 0), part(i, 1)))));
      } else {
        for (int state = 0; state < stored.size(); state++) {
          plain.add(stored.get(state) + " AS " + part(i, state));
        }
      }
    }
    parts.add(0, states.selectExpr(plain.toArray(String[]::new)));
    return GroupBy.stack(parts);
  }

  /** Takes rows with the keys and each aggregate's input, in its {@link #column}. */
  public Dataset<Row> ofRows(Dataset<Row> rows) {
    List<String> columns = new ArrayList<>(List.of("1L AS " + ROWS));
    for (int i = 0; i < needs.size(); i++) {
      List<StateKind> kinds = kindsOf(i);
      for (int state = 0; state < kinds.size(); state++) {
        columns.add(kinds.get(state).of(column(i)) + " AS " + part(i, state));
      }
    }
    return select(rows, columns);
  }

  /** Returns fewer rows that aggregate to the same, which pays before a window copies them. */
  Dataset<Row> condensed(Dataset<Row> rows) {
    List<String> groups = new ArrayList<>(keys);
    List<String> totals = new ArrayList<>(List.of("sum(%1$s) AS %1$s".formatted(ROWS)));
    for (int i = 0; i < needs.size(); i++) {
      List<StateKind> kinds = kindsOf(i);
      for (int state = 0; state < kinds.size(); state++) {
        String part = part(i, state);
        if (kinds.get(state) == StateKind.VALUES) {
          groups.add(part);
        } else {
          totals.add(kinds.get(state).merge(part) + " AS " + part);
        }
      }
    }
    return GroupBy.aggregate(rows, groups, totals);
  }

  /**
   * Returns the groups that have source rows, with each result. Without groups there is one row.
   */
  public Dataset<Row> finish(Dataset<Row> rows, List<String> groups) {
    List<String> results = new ArrayList<>(List.of("sum(%1$s) AS %1$s".formatted(ROWS)));
    for (int i = 0; i < needs.size(); i++) {
      results.add(needs.get(i).finish().apply(merged(i)) + " AS " + column(i));
    }
    return GroupBy.aggregate(rows, groups, results)
        .where(groups.isEmpty() ? "TRUE" : ROWS + " > 0");
  }

  /**
   * Returns the groups that have source rows, with that count and the {@link #states} of each
   * aggregate. None may be holistic.
   */
  Dataset<Row> unfinished(Dataset<Row> rows, List<String> groups) {
    List<String> results = new ArrayList<>(List.of("sum(%1$s) AS %1$s".formatted(ROWS)));
    for (int i = 0; i < needs.size(); i++) {
      for (int state = 0; state < kindsOf(i).size(); state++) {
        results.add(merged(i).get(state) + " AS " + part(i, state));
      }
    }
    return GroupBy.aggregate(rows, groups, results).where(ROWS + " > 0");
  }

  /** Returns the columns of an aggregate's states. */
  List<String> states(int index) {
    return IntStream.range(0, kindsOf(index).size()).mapToObj(state -> part(index, state)).toList();
  }

  private Dataset<Row> select(Dataset<Row> rows, List<String> more) {
    return rows.selectExpr(Stream.concat(keys.stream(), more.stream()).toArray(String[]::new));
  }

  private List<String> merged(int index) {
    List<StateKind> kinds = kindsOf(index);
    return IntStream.range(0, kinds.size())
        .mapToObj(
            state ->
                needs.get(index).holistic()
                    ? part(index, state)
                    : kinds.get(state).merge(part(index, state)))
        .toList();
  }

  /** Returns what each column of an aggregate holds. A holistic one has a value and its count. */
  private List<StateKind> kindsOf(int index) {
    Need need = needs.get(index);
    return need.holistic()
        ? List.of(StateKind.VALUES, StateKind.COUNT)
        : need.aggregation().states();
  }

  private static String part(int index, int state) {
    return column(index) + "_" + state;
  }
}
