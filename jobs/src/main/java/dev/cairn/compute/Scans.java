package dev.cairn.compute;

import static java.util.stream.Collectors.joining;

import dev.cairn.compute.tally.Frames;
import dev.cairn.compute.tally.Tallies;
import dev.cairn.compute.tally.TallyBuilder;
import dev.cairn.lake.Engine;
import dev.cairn.lake.Failures;
import dev.cairn.lake.Lazy;
import dev.cairn.model.Source;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.Term;
import dev.cairn.source.Sources;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Reads each source once for everything that some computations want of it. Computations share a
 * scan when they read the same days.
 */
public final class Scans {
  private final Engine engine;
  private final Sources sources;
  private final Frames frames;
  private final Map<Key, Scan> scans = new LinkedHashMap<>();

  private record Key(Facts facts, Optional<Formula.Window> window, DaySet days) {}

  /** The answer to one want. {@code rows} has at most {@code size} rows. */
  record Answer(Dataset<Row> rows, long size) {}

  public Scans(Engine engine, Sources sources, Frames frames) {
    this.engine = engine;
    this.sources = sources;
    this.frames = frames;
  }

  /** Takes one computation's wants. Nothing is read until an answer is first asked for. */
  Map<Want, Supplier<Answer>> add(
      List<Want> wants, Function<Facts, NavigableMap<LocalDate, Long>> bytes) {
    Map<Want, Supplier<Answer>> answers = new LinkedHashMap<>();
    for (Want want : wants) {
      DaySet days =
          DaySet.union(
              wants.stream()
                  .filter(
                      other ->
                          other.facts().equals(want.facts())
                              && other.window().equals(want.window()))
                  .map(Want::days));
      Scan scan =
          scans.computeIfAbsent(
              new Key(want.facts(), want.window(), days),
              key -> new Scan(key, bytes.apply(want.facts())));
      UnaryOperator<Dataset<Row>> cut = scan.add(want);
      answers.put(
          want,
          () ->
              new Answer(
                  cut.apply(scan.outcome.get().rows()),
                  scan.outcome.get().counts().values().stream()
                      .mapToLong(count -> count)
                      .max()
                      .orElse(0)));
    }
    return answers;
  }

  /** Returns SQL for the value that an aggregate takes from a row: NULL where a filter fails. */
  static String valueOf(Aggregate aggregate, RowsSql rows) {
    // A constant stays in the text, where Spark can fold it.
    String expr =
        aggregate.expr().matches("\\d+")
            ? aggregate.expr()
            : rows.column(Field.own(Term.of(aggregate.expr())));
    String value = aggregate.aggregation().input(expr);
    String filter =
        aggregate.filters().stream()
            .map(condition -> condition.render(rows::column))
            .collect(joining(" AND "));
    return filter.isEmpty() ? value : "CASE WHEN " + filter + " THEN " + value + " END";
  }

  private final class Scan {
    private final Key key;
    private final NavigableMap<LocalDate, Long> bytes;
    private final RowsSql rows;
    private final TallyBuilder builder = new TallyBuilder();
    private final Lazy<Frames.Kept> outcome = new Lazy<>(this::run);

    Scan(Key key, NavigableMap<LocalDate, Long> bytes) {
      this.key = key;
      this.bytes = bytes;
      this.rows = new RowsSql(key.facts(), sources);
    }

    UnaryOperator<Dataset<Row>> add(Want want) {
      Map<String, String> groups = new LinkedHashMap<>();
      want.groups().forEach((name, field) -> groups.put(name, rows.column(field)));
      Map<String, TallyBuilder.Ask> asks = new LinkedHashMap<>();
      want.outputs().forEach((name, output) -> asks.put(name, ask(output)));
      return builder.add(want.grain(), want.days(), groups, asks);
    }

    private TallyBuilder.Ask ask(Want.Output output) {
      Aggregate aggregate = output.aggregate();
      DataType type =
          sources.typeOf(
              key.facts().source(), aggregate.aggregation().input(Sql.enclose(aggregate.expr())));
      DataType summed =
          output.floating() && !(type instanceof DecimalType) ? DataTypes.DoubleType : type;
      return new TallyBuilder.Ask(output.op(), output.fraction(), valueOf(aggregate, rows), summed);
    }

    private Frames.Kept run() {
      DaySet read = key.window().map(window -> window.reach().reads(key.days())).orElse(key.days());
      NavigableMap<LocalDate, Long> sizes = new TreeMap<>(bytes);
      sizes.keySet().removeIf(day -> !read.contains(day));
      Source source = key.facts().source();
      return Failures.during(
          "%s: Source '%s' cannot be aggregated".formatted(source.position(), source.name()),
          () ->
              Tallies.run(
                  builder.build(
                      rows.day(), Optional.empty(), columns -> select(columns, read), sizes),
                  engine,
                  frames));
    }

    private Dataset<Row> select(String columns, DaySet read) {
      Dataset<Row> selected = engine.spark().sql("SELECT " + columns + " FROM " + rows.from(read));
      return key.window()
          .map(window -> Windows.spread(selected, window, key.days()))
          .orElse(selected);
    }
  }
}
