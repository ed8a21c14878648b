package dev.cairn.resolve;

import static java.util.Objects.requireNonNull;

import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Rows that take a sort to find, and that several tables aggregate: credited conversions, and the
 * first or last rows of a semi-additive measure. They are found once, with all the values and days
 * that any table needs.
 *
 * <p>Write the SQL of every table once, so that this sees what they ask for. Then call {@link
 * #keep}, and write it again.
 */
public final class SharedRows {
  private final Map<String, Demand> demands = new LinkedHashMap<>();
  private boolean recording = true;

  /** What the tables ask of the same rows. */
  private static final class Demand {
    private final RowValue day;
    private final Set<RowValue> values = new LinkedHashSet<>();
    private InputRows rows;
    private DaySet days = DaySet.NONE;
    private int uses;
    private Optional<String> view = Optional.empty();

    Demand(InputRows rows, Grain grain) {
      this.rows = rows;
      this.day = RowValue.Time.at(NameResolver.coarser(grain, Grain.DAY));
      values.add(day);
    }

    String column(RowValue value) {
      return "shared__" + List.copyOf(values).indexOf(value);
    }
  }

  /**
   * Has the rows that were asked for more than once kept. {@code keep} takes a query, and returns
   * the name of its rows.
   */
  public void keep(SourceRelations relations, UnaryOperator<String> keep) {
    recording = false;
    for (Demand demand : demands.values().stream().filter(one -> one.uses > 1).toList()) {
      SqlBuilder script = new SqlBuilder(relations, List.of(), Optional.of(this));
      String from =
          demand.rows.select(List.copyOf(demand.values), TimeScope.of(demand.days), script);
      List<String> columns =
          demand.values.stream()
              .map(value -> SqlBuilder.as(script.column(value), demand.column(value)))
              .toList();
      demand.view = Optional.of(keep.apply(script.finish(SqlBuilder.select(columns, from))));
    }
  }

  /** Adds a step that takes some rows from where they are kept, if they are. */
  Optional<String> select(
      InputRows rows, List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    Optional<Grain> grain = scope.untimed() ? Optional.empty() : grainIfShareable(rows);
    if (grain.isEmpty()) {
      return Optional.empty();
    }
    String key = withoutTieBreakers(rows).hash();
    if (recording) {
      Demand demand = demands.computeIfAbsent(key, unused -> new Demand(rows, grain.get()));
      // A table by time alone has no tie-breakers, since it cannot tell the tied rows apart.
      demand.rows = rows.hash().equals(key) ? demand.rows : rows;
      demand.values.addAll(wanted);
      demand.days = demand.days.plus(scope.days());
      demand.uses++;
      return Optional.empty();
    }
    Demand demand = requireNonNull(demands.get(key));
    List<String> columns =
        wanted.stream()
            .distinct()
            .map(value -> SqlBuilder.as(demand.column(value), script.column(value)))
            .toList();
    return demand.view.map(
        view ->
            script.step(
                "shared",
                SqlBuilder.select(columns, view)
                    + SqlBuilder.where(
                        List.of(TimeSql.within(demand.column(demand.day), scope.days())))));
  }

  /**
   * Returns the grain of their time, if a period has the same rows whichever others are asked for.
   */
  private static Optional<Grain> grainIfShareable(InputRows rows) {
    if (rows instanceof InputRows.Widened widened) {
      return Optional.of(widened.grain());
    }
    return rows instanceof InputRows.Extreme extreme
            && extreme.partition().stream()
                .anyMatch(
                    value ->
                        value instanceof RowValue.Time time
                            && time.cut() instanceof TimeBucket.Period)
        ? FilteredScan.of(extreme.rows()).map(scan -> scan.facts().grain())
        : Optional.empty();
  }

  private static InputRows withoutTieBreakers(InputRows rows) {
    return rows instanceof InputRows.Widened widened
            && widened.rows() instanceof AttributedConversions credited
        ? new InputRows.Widened(credited.withoutTieBreakers(), widened.reach(), widened.grain())
        : rows;
  }
}
