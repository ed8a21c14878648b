package dev.cairn.resolve;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.stream.Stream;

/** Rows on their way to being aggregated. Each kind knows its SQL and what that SQL reads. */
sealed interface Rows
    permits Scan, Moved, Credited, Rows.Filtered, Rows.Condensed, Rows.Extreme, Rows.Widened {
  /** Returns a hash of all that decides which rows there are. */
  String hash();

  /** Adds the steps that give these rows with at least these values, and returns the last. */
  String select(List<Value> wanted, Scope scope, Script script);

  /** Returns what {@link #select} reads, given the reach from the result to these rows. */
  Stream<Input> inputs(List<Value> wanted, Reach reach);

  default Rows where(List<Template<Value>> filters) {
    return filters.isEmpty() ? this : new Filtered(this, filters);
  }

  /** The rows that pass every filter. */
  record Filtered(Rows rows, List<Template<Value>> filters) implements Rows {
    @Override
    public String hash() {
      return Hashes.of("where", rows.hash(), Value.hash(filters));
    }

    @Override
    public String select(List<Value> wanted, Scope scope, Script script) {
      String from = rows.select(Index.both(wanted, Value.in(filters)), scope, script);
      return script.step(
          "filtered",
          Script.select(script.columns(wanted), from) + Script.where(script.conditions(filters)));
    }

    @Override
    public Stream<Input> inputs(List<Value> wanted, Reach reach) {
      List<Value> tested = Index.both(Value.in(filters), Spellings.keysIn(filters));
      return rows.inputs(Index.both(wanted, tested), reach);
    }
  }

  /** Fewer rows that aggregate to the same, made before a window multiplies them. */
  record Condensed(Rows rows, Value.Amount amount) implements Rows {
    static Rows ifPossible(Rows rows, Value.Amount amount) {
      boolean possible =
          amount.aggregation().distributive() || amount.aggregation().ignoresDuplicates();
      return possible ? new Condensed(rows, amount) : rows;
    }

    @Override
    public String hash() {
      return rows.hash();
    }

    @Override
    public String select(List<Value> wanted, Scope scope, Script script) {
      String from = rows.select(wanted, scope, script);
      if (!amount.aggregation().distributive()) {
        return script.step("condensed", Script.selectDistinct(script.columns(wanted), from));
      }
      List<String> keys =
          script.columns(wanted.stream().filter(value -> !value.equals(amount)).toList());
      String total =
          Script.as(amount.aggregation().sql(script.column(amount)), script.column(amount));
      return script.step(
          "condensed",
          Script.select(Index.both(keys, List.of(total)), from) + Script.groupBy(keys));
    }

    @Override
    public Stream<Input> inputs(List<Value> wanted, Reach reach) {
      return rows.inputs(wanted, reach);
    }
  }

  /** The rows at the first or last {@code time} of their partition, for a semi-additive measure. */
  record Extreme(Rows rows, Value time, boolean latest, List<Value> partition) implements Rows {
    @Override
    public String hash() {
      return Hashes.of(
          latest ? "latest" : "earliest",
          rows.hash(),
          time.hash(),
          Hashes.ofUnordered(partition.stream().map(Value::hash).distinct()));
    }

    @Override
    public String select(List<Value> wanted, Scope scope, Script script) {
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
              Script.select(List.of("*", extreme), rows.select(needed(wanted), scope, script)));
      return script.step(
          latest ? "latest" : "earliest",
          Script.select(script.columns(wanted), marked)
              + Script.where(List.of(script.column(time) + " = window__extreme")));
    }

    @Override
    public Stream<Input> inputs(List<Value> wanted, Reach reach) {
      return rows.inputs(needed(wanted), reach);
    }

    private List<Value> needed(List<Value> wanted) {
      return Index.both(Index.both(wanted, partition), List.of(time));
    }
  }

  /**
   * Rows that depend on those of other days. They are worked out over all the days in {@code reach}
   * and cut afterwards, so that a day comes out the same in whatever range it is computed.
   *
   * @param grain the grain of the rows' time
   */
  record Widened(Rows rows, Reach reach, Grain grain) implements Rows {
    @Override
    public String hash() {
      return Hashes.of("widened", rows.hash());
    }

    @Override
    public String select(List<Value> wanted, Scope scope, Script script) {
      if (scope.untimed()) {
        return rows.select(wanted, scope, script);
      }
      Value day = Value.Time.at(Names.coarser(grain, Grain.DAY));
      String from = rows.select(Index.both(wanted, List.of(day)), scope.through(reach), script);
      return script.step(
          "in_range",
          Script.select(script.columns(wanted), from)
              + Script.where(List.of(TimeSql.within(script.column(day), scope.days()))));
    }

    @Override
    public Stream<Input> inputs(List<Value> wanted, Reach outer) {
      return rows.inputs(wanted, outer.then(reach));
    }
  }
}
