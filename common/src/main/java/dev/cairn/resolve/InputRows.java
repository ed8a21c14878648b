package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows that a measure aggregates, after their joins, filters and shifts in time. Each kind
 * knows its SQL and what that SQL reads.
 */
sealed interface InputRows
    permits JoinedScan,
        ShiftedRows,
        AttributedConversions,
        InputRows.Filtered,
        InputRows.Condensed,
        InputRows.Extreme,
        InputRows.Widened,
        InputRows.Finished {
  /** Returns a hash of all that decides which rows there are. */
  String hash();

  /** Adds the steps that give these rows with at least these values, and returns the last. */
  String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script);

  /** Returns what {@link #select} reads, given the reach from the result to these rows. */
  Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach);

  default InputRows where(List<SqlTemplate<RowValue>> filters) {
    return filters.isEmpty() ? this : new Filtered(this, filters);
  }

  /** The rows that pass every filter. */
  record Filtered(InputRows rows, List<SqlTemplate<RowValue>> filters) implements InputRows {
    @Override
    public String hash() {
      return Hashes.of("where", rows.hash(), RowValue.hash(filters));
    }

    @Override
    public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
      String from = rows.select(ProjectIndex.concat(wanted, RowValue.in(filters)), scope, script);
      return script.step(
          "filtered",
          SqlBuilder.select(script.columns(wanted), from)
              + SqlBuilder.where(script.conditions(filters)));
    }

    @Override
    public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
      List<RowValue> tested =
          ProjectIndex.concat(RowValue.in(filters), CaseSensitiveHashes.keysIn(filters));
      return rows.inputs(ProjectIndex.concat(wanted, tested), reach);
    }
  }

  /** Fewer rows that aggregate to the same, made before a window multiplies them. */
  record Condensed(InputRows rows, RowValue.Amount amount) implements InputRows {
    static InputRows ifPossible(InputRows rows, RowValue.Amount amount) {
      boolean possible =
          amount.aggregation().distributive() || amount.aggregation().ignoresDuplicates();
      return possible ? new Condensed(rows, amount) : rows;
    }

    @Override
    public String hash() {
      return rows.hash();
    }

    @Override
    public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
      String from = rows.select(wanted, scope, script);
      if (!amount.aggregation().distributive()) {
        return script.step("condensed", SqlBuilder.selectDistinct(script.columns(wanted), from));
      }
      List<String> keys =
          script.columns(wanted.stream().filter(value -> !value.equals(amount)).toList());
      String total =
          SqlBuilder.as(amount.aggregation().sql(script.column(amount)), script.column(amount));
      return script.step(
          "condensed",
          SqlBuilder.select(ProjectIndex.concat(keys, List.of(total)), from)
              + SqlBuilder.groupBy(keys));
    }

    @Override
    public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
      return rows.inputs(wanted, reach);
    }
  }

  /** The rows at the first or last {@code time} of their partition, for a semi-additive measure. */
  record Extreme(InputRows rows, RowValue time, boolean latest, List<RowValue> partition)
      implements InputRows {
    @Override
    public String hash() {
      return Hashes.of(
          latest ? "latest" : "earliest",
          rows.hash(),
          time.hash(),
          Hashes.ofUnordered(partition.stream().map(RowValue::hash).distinct()));
    }

    @Override
    public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
      String extreme =
          "%s(%s) OVER (%s) AS window__extreme"
              .formatted(
                  latest ? "max" : "min",
                  script.column(time),
                  partition.isEmpty()
                      ? ""
                      : "PARTITION BY " + String.join(", ", script.columns(partition)));
      String marked =
          script.step(
              "marked",
              SqlBuilder.select(List.of("*", extreme), rows.select(needed(wanted), scope, script)));
      return script.step(
          latest ? "latest" : "earliest",
          SqlBuilder.select(script.columns(wanted), marked)
              + SqlBuilder.where(List.of(script.column(time) + " = window__extreme")));
    }

    @Override
    public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
      return rows.inputs(needed(wanted), reach);
    }

    private List<RowValue> needed(List<RowValue> wanted) {
      return ProjectIndex.concat(ProjectIndex.concat(wanted, partition), List.of(time));
    }
  }

  /**
   * Rows that depend on those of other days. They are worked out over all the days in {@code reach}
   * and cut afterwards, so that a day comes out the same in whatever range it is computed.
   *
   * @param grain the grain of the rows' time
   */
  record Widened(InputRows rows, DayMapping reach, Grain grain) implements InputRows {
    @Override
    public String hash() {
      return Hashes.of("widened", rows.hash());
    }

    @Override
    public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
      if (scope.untimed()) {
        return rows.select(wanted, scope, script);
      }
      RowValue day = RowValue.Time.at(NameResolver.coarser(grain, Grain.DAY));
      String from =
          rows.select(ProjectIndex.concat(wanted, List.of(day)), scope.through(reach), script);
      return script.step(
          "in_range",
          SqlBuilder.select(script.columns(wanted), from)
              + SqlBuilder.where(List.of(TimeSql.within(script.column(day), scope.days()))));
    }

    @Override
    public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping outer) {
      return rows.inputs(wanted, outer.then(reach));
    }
  }

  /** Rows that are aggregated already: at most one for each group, whose amount is the result. */
  record Finished(JoinedScan rows) implements InputRows {
    @Override
    public String hash() {
      return Hashes.of("finished", rows.hash());
    }

    @Override
    public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
      return rows.select(wanted, scope, script);
    }

    @Override
    public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
      return rows.inputs(wanted, reach);
    }
  }
}
