package dev.cairn.resolve;

import static java.util.stream.Collectors.joining;

import dev.cairn.text.Hashes;
import dev.cairn.time.Grain;
import dev.cairn.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Conversion rows, each with the time and the values of the latest base row that it follows.
 *
 * @param toConversions the reach from the base rows that are in scope to their conversions
 * @param tieBreakers what ranks the base rows of one time, whatever the query asks for
 */
record Credited(
    Side base,
    Side conversions,
    Optional<Span> window,
    Reach toConversions,
    List<Value> tieBreakers)
    implements Rows {

  /** Events, the grain of their time, and what must be equal on both sides. */
  record Side(Rows rows, Grain grain, List<Value> keys) {
    Value time() {
      return Value.Time.at(grain);
    }

    List<Value> with(Stream<Value> values) {
      return Stream.of(Stream.of(time()), keys.stream(), values)
          .flatMap(each -> each)
          .distinct()
          .toList();
    }

    String events(List<Value> values, List<String> columns, Scope scope, Script script) {
      List<String> own = new ArrayList<>(List.of(Script.as(script.column(time()), "event__time")));
      for (int i = 0; i < keys.size(); i++) {
        own.add(Script.as(script.column(keys.get(i)), "event__key" + i));
      }
      return Script.select(Index.both(own, columns), rows.select(values, scope, script))
          + Script.where(
              script.columns(with(Stream.empty())).stream()
                  .map(column -> column + " IS NOT NULL")
                  .toList());
    }
  }

  @Override
  public String hash() {
    String hash =
        Hashes.of(
            "credited",
            base.rows().hash(),
            conversions.rows().hash(),
            window.map(Spans::canonical).orElse(""),
            Hashes.ofUnordered(
                IntStream.range(0, base.keys().size())
                    .mapToObj(i -> base.keys().get(i).hash() + conversions.keys().get(i).hash())));
    return tieBreakers.isEmpty()
        ? hash
        : Hashes.of(hash, Hashes.of(tieBreakers.stream().map(Value::hash).toList()));
  }

  @Override
  public String select(List<Value> wanted, Scope scope, Script script) {
    // Structs compare field by field, so the latest base row wins.
    List<Value> carried = Stream.concat(Stream.of(base.time()), ofBase(wanted)).distinct().toList();
    List<String> amounts = script.columns(pick(wanted, true).toList());
    String baseEvents =
        base.events(
            base.with(ofBase(wanted)),
            Index.both(
                List.of(
                    "struct(%s) AS event__base"
                        .formatted(String.join(", ", script.columns(carried)))),
                amounts.stream().map(amount -> Script.as("NULL", amount)).toList()),
            scope,
            script);
    String conversionEvents =
        conversions.events(
            conversions.with(pick(wanted, true)),
            Index.both(List.of("NULL AS event__base"), amounts),
            scope.through(toConversions),
            script);
    String keys =
        IntStream.range(0, base.keys().size())
            .mapToObj(i -> "event__key" + i)
            .collect(joining(", "));
    String matched =
        script.step(
            "matched",
            Script.select(
                List.of(
                    "*",
                    "max(event__base) OVER (PARTITION BY %s ORDER BY event__time) AS latest__base"
                        .formatted(keys)),
                script.step("events", baseEvents + "\nUNION ALL\n" + conversionEvents)));
    String baseTime = "latest__base." + script.column(base.time());
    Grain grain = Collections.min(List.of(base.grain(), conversions.grain()));
    return script.step(
        "credited",
        Script.select(Index.both(List.of("latest__base.*"), amounts), matched)
            + Script.where(
                List.of(
                    "event__base IS NULL",
                    baseTime
                        + window
                            .map(length -> " > " + Spans.minus("event__time", grain, length))
                            .orElse(" IS NOT NULL"))));
  }

  @Override
  public Stream<Input> inputs(List<Value> wanted, Reach reach) {
    return Stream.concat(
        base.rows().inputs(base.with(ofBase(wanted)), reach),
        conversions.rows().inputs(conversions.with(pick(wanted, true)), reach.then(toConversions)));
  }

  private Stream<Value> ofBase(List<Value> wanted) {
    return Stream.concat(tieBreakers.stream(), pick(wanted, false));
  }

  /** Returns the values that come from the conversion row, or those from the base row. */
  private static Stream<Value> pick(List<Value> wanted, boolean amounts) {
    return wanted.stream().filter(value -> (value instanceof Value.Amount) == amounts);
  }
}
