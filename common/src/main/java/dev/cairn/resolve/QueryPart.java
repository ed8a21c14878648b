package dev.cairn.resolve;

import static dev.cairn.text.Sql.quote;

import dev.cairn.aggregate.Aggregation;
import dev.cairn.model.Origin;
import dev.cairn.model.Position;
import dev.cairn.model.Source;
import dev.cairn.time.Grain;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Measures of a {@link Decomposition} that have formulas and share their groups. The rest of the
 * metrics reads them as if they were a source of facts.
 */
public final class QueryPart {
  /**
   * The column with the first day of a row's period. A part without time has any day of its range
   * there.
   */
  public static final String DAY = "__day";

  private final Optional<Grain> grain;
  private final List<String> attributes;
  private final Facts facts;
  private final Map<Formula.Leaf, MeasureComputation> measures = new LinkedHashMap<>();

  QueryPart(int number, Optional<Grain> grain, List<String> attributes) {
    this.grain = grain;
    this.attributes = attributes;
    String name = "cairn_part_" + number;
    this.facts =
        new Facts(
            new Source(name, new Origin.Query("TABLE " + name), Optional.empty(), Position.NOWHERE),
            quote(DAY),
            grain.orElse(Grain.DAY));
  }

  Facts facts() {
    return facts;
  }

  /**
   * Returns the query that gives it: each measure's value, and a flag for the groups that the
   * measure has.
   */
  public ResolvedQuery query() {
    Map<String, Computation> computations = new LinkedHashMap<>();
    measures.forEach(
        (leaf, measure) -> {
          computations.put(valueOf(leaf), measure);
          computations.put(
              flagOf(leaf),
              new Computation.Derived(
                  new SqlTemplate<>(List.of("TRUE"), List.of()),
                  List.of(measure),
                  /* needsAll= */ false,
                  /* fills= */ false));
        });
    Map<String, String> hashes = new HashMap<>();
    computations.keySet().forEach(name -> hashes.put(name, name));
    List<ResolvedQuery.TimeColumn> times =
        grain.map(known -> new ResolvedQuery.TimeColumn(DAY, known)).stream().toList();
    return new BoundQuery(
        ProjectIndex.concat(
            times.stream().map(ResolvedQuery.TimeColumn::name).toList(), attributes),
        times,
        computations,
        hashes,
        new Ordering(List.of(), Optional.empty()),
        new DataBounds(Optional.empty(), List.of(), facts.grain(), List.of()));
  }

  /**
   * Takes a measure in, which {@code rows} and {@code amount} define for the plain path, and
   * returns the rows here that have it.
   */
  List<SqlTemplate<RowValue>> add(Formula.Leaf leaf, InputRows rows, RowValue.Amount amount) {
    Map<String, RowValue> groups = new LinkedHashMap<>();
    grain.ifPresent(known -> groups.put(DAY, RowValue.Time.at(known)));
    leaf.aggregate().groups().forEach((name, field) -> groups.put(name, new RowValue.Of(field)));
    measures.putIfAbsent(
        leaf, new MeasureComputation(rows, List.of(), amount, groups, Optional.of(leaf)));
    return List.of(new SqlTemplate<>(List.of("", " IS NOT NULL"), List.of(column(flagOf(leaf)))));
  }

  /** Returns a measure's values here, as the input of an aggregation. */
  RowValue.Amount amount(Formula.Leaf leaf, Aggregation aggregation) {
    return new RowValue.Amount(
        leaf.aggregate().measure(), quote(valueOf(leaf)), aggregation, List.of());
  }

  static RowValue column(String name) {
    return new RowValue.Of(Field.own(SourceExpression.of(quote(name))));
  }

  private String valueOf(Formula.Leaf leaf) {
    return "__value" + List.copyOf(measures.keySet()).indexOf(leaf);
  }

  private String flagOf(Formula.Leaf leaf) {
    return "__flag" + List.copyOf(measures.keySet()).indexOf(leaf);
  }
}
