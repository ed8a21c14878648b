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
record AttributedConversions(
    Side base,
    Side conversions,
    Optional<Span> window,
    DayMapping toConversions,
    List<RowValue> tieBreakers)
    implements InputRows {

  /** Events, the grain of their time, and what must be equal on both sides. */
  record Side(InputRows rows, Grain grain, List<RowValue> keys) {
    RowValue time() {
      return RowValue.Time.at(grain);
    }

    List<RowValue> with(Stream<RowValue> values) {
      return Stream.of(Stream.of(time()), keys.stream(), values)
          .flatMap(each -> each)
          .distinct()
          .toList();
    }

    String events(List<RowValue> values, List<String> columns, TimeScope scope, SqlBuilder script) {
      List<String> own =
          new ArrayList<>(List.of(SqlBuilder.as(script.column(time()), "event__time")));
      for (int i = 0; i < keys.size(); i++) {
        own.add(SqlBuilder.as(script.column(keys.get(i)), "event__key" + i));
      }
      return SqlBuilder.select(
              ProjectIndex.concat(own, columns), rows.select(values, scope, script))
          + SqlBuilder.where(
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
            window.map(SpanArithmetic::canonical).orElse(""),
            Hashes.ofUnordered(
                IntStream.range(0, base.keys().size())
                    .mapToObj(i -> base.keys().get(i).hash() + conversions.keys().get(i).hash())));
    return tieBreakers.isEmpty()
        ? hash
        : Hashes.of(hash, Hashes.of(tieBreakers.stream().map(RowValue::hash).toList()));
  }

  @Override
  public String select(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    return (script.tuned()
            ? LateJoins.select(this, wanted, scope, script)
            : Optional.<String>empty())
        .orElseGet(() -> joinedFirst(wanted, scope, script));
  }

  AttributedConversions withoutTieBreakers() {
    return new AttributedConversions(base, conversions, window, toConversions, List.of());
  }

  /** Carries every value of the base rows through the sort. */
  String joinedFirst(List<RowValue> wanted, TimeScope scope, SqlBuilder script) {
    // Structs compare field by field, so the latest base row wins.
    List<RowValue> carried =
        Stream.concat(Stream.of(base.time()), ofBase(wanted)).distinct().toList();
    List<String> amounts = script.columns(ofConversion(wanted).toList());
    String baseEvents =
        base.events(
            base.with(ofBase(wanted)),
            ProjectIndex.concat(
                List.of(
                    "struct(%s) AS event__base"
                        .formatted(String.join(", ", script.columns(carried)))),
                amounts.stream().map(amount -> SqlBuilder.as("NULL", amount)).toList()),
            scope,
            script);
    String conversionEvents =
        conversions.events(
            conversions.with(ofConversion(wanted)),
            ProjectIndex.concat(List.of("NULL AS event__base"), amounts),
            scope.through(toConversions),
            script);
    String keys =
        IntStream.range(0, base.keys().size())
            .mapToObj(i -> "event__key" + i)
            .collect(joining(", "));
    String matched =
        script.step(
            "matched",
            SqlBuilder.select(
                List.of(
                    "*",
                    "max(event__base) OVER (PARTITION BY %s ORDER BY event__time) AS latest__base"
                        .formatted(keys)),
                script.step("events", baseEvents + "\nUNION ALL\n" + conversionEvents)));
    String baseTime = "latest__base." + script.column(base.time());
    Grain grain = Collections.min(List.of(base.grain(), conversions.grain()));
    return script.step(
        "credited",
        SqlBuilder.select(ProjectIndex.concat(List.of("latest__base.*"), amounts), matched)
            + SqlBuilder.where(
                List.of(
                    "event__base IS NULL",
                    baseTime
                        + window
                            .map(
                                length ->
                                    " > " + SpanArithmetic.minus("event__time", grain, length))
                            .orElse(" IS NOT NULL"))));
  }

  @Override
  public Stream<SourceUse> inputs(List<RowValue> wanted, DayMapping reach) {
    return Stream.concat(
        base.rows().inputs(base.with(ofBase(wanted)), reach),
        conversions
            .rows()
            .inputs(conversions.with(ofConversion(wanted)), reach.then(toConversions)));
  }

  private Stream<RowValue> ofBase(List<RowValue> wanted) {
    return Stream.concat(
        tieBreakers.stream(), wanted.stream().filter(value -> !(value instanceof RowValue.Amount)));
  }

  /** Returns the values that come from the conversion row. */
  private static Stream<RowValue> ofConversion(List<RowValue> wanted) {
    return wanted.stream().filter(RowValue.Amount.class::isInstance);
  }
}
