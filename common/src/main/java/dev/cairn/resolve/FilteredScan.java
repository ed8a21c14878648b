package dev.cairn.resolve;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows of some facts that pass some filters, at their own time.
 *
 * @param condensed whether the plain path aggregates them once before it moves them
 */
record FilteredScan(Facts facts, List<SqlTemplate<RowValue>> filters, boolean condensed) {
  /** Returns what some rows are, if they are no more than that. */
  static Optional<FilteredScan> of(InputRows rows) {
    if (rows instanceof InputRows.Filtered filtered) {
      return of(filtered.rows())
          .filter(scan -> !scan.condensed)
          .map(
              scan ->
                  new FilteredScan(
                      scan.facts,
                      ProjectIndex.concat(scan.filters, filtered.filters()),
                      /* condensed= */ false));
    }
    if (rows instanceof InputRows.Condensed condensed) {
      return of(condensed.rows())
          .map(scan -> new FilteredScan(scan.facts, scan.filters, /* condensed= */ true));
    }
    return rows instanceof JoinedScan scan
        ? Optional.of(new FilteredScan(scan.facts(), List.of(), /* condensed= */ false))
        : Optional.empty();
  }

  /**
   * Returns a measure of these rows as an aggregate, unless a value is looked up from another
   * metric or computed from several fields.
   */
  Optional<Aggregate> aggregate(RowValue.Amount amount, Map<String, RowValue> attributes) {
    if (ProjectIndex.concat(attributes.values(), RowValue.in(filters)).stream()
        .anyMatch(
            value -> value instanceof RowValue.Lookup || value instanceof RowValue.Computed)) {
      return Optional.empty();
    }
    Map<String, Field> fields = new HashMap<>();
    attributes.forEach((column, value) -> fields.put(column, value.field(facts)));
    List<SqlTemplate<Field>> onFields =
        filters.stream().map(filter -> filter.map(value -> value.field(facts))).toList();
    return Optional.of(
        new Aggregate(
            amount.label(), facts, amount.expr(), amount.aggregation(), onFields, fields));
  }
}
