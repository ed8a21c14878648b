package dev.cairn.answer;

import static dev.cairn.text.Sql.quote;

import dev.cairn.plan.TableDesign;
import dev.cairn.resolve.Aggregate;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SqlTemplate;
import dev.cairn.text.Hashes;
import dev.cairn.text.SqlTokens;
import dev.cairn.time.Grain;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Compares a query's metrics with a table's. A filter that all of the query's have, and that reads
 * only the table's dimensions, does not count, since it can be applied to the table's rows.
 */
final class MetricSignatures {
  private final TableDesign table;
  private final Set<String> filters = new LinkedHashSet<>();

  MetricSignatures(ResolvedQuery query, TableDesign table) {
    this.table = table;
    if (query.metrics().stream().allMatch(metric -> metric.formula().isPresent())) {
      List<List<String>> each =
          query.metrics().stream()
              .flatMap(metric -> metric.formula().orElseThrow().leaves())
              .map(
                  leaf ->
                      leaf.aggregate().filters().stream()
                          .flatMap(filter -> onTable(leaf, filter).stream())
                          .toList())
              .toList();
      filters.addAll(each.get(0));
      each.forEach(filters::retainAll);
    }
  }

  /** Returns those filters, as SQL over the table. */
  List<String> filters() {
    return List.copyOf(filters);
  }

  boolean same(ResolvedQuery.MetricColumn asked, ResolvedQuery.MetricColumn stored) {
    return asked.hash().equals(stored.hash())
        || (asked.formula().isPresent()
            && asked.formula().map(this::of).equals(stored.formula().map(this::of)));
  }

  /** Returns whether a stored metric is NULL in just the groups in which a leaf has no rows. */
  boolean counts(Formula.Leaf leaf, ResolvedQuery.MetricColumn stored) {
    return stored.formula().orElse(null) instanceof Formula.Leaf other
        && other.aggregate().neverNull()
        && rows(leaf).equals(rows(other));
  }

  private String of(Formula formula) {
    if (formula instanceof Formula.Derived derived) {
      List<String> inputs = derived.inputs().stream().map(this::of).toList();
      return Hashes.of(
          derived.positions().hash(inputs::get),
          Hashes.ofUnordered(inputs.stream()),
          String.valueOf(derived.needsAll()));
    }
    Formula.Leaf leaf = (Formula.Leaf) formula;

    return Hashes.of(rows(leaf), SqlTokens.canonical(leaf.aggregate().sql()));
  }

  private String rows(Formula.Leaf leaf) {
    Aggregate aggregate = leaf.aggregate();
    return Hashes.of(
        aggregate.facts().hash(),
        leaf.window()
            .map(window -> "" + window.length() + window.toDate() + window.spine().map(Facts::hash))
            .orElse(""),
        Hashes.ofUnordered(
            aggregate.groups().entrySet().stream()
                .map(group -> group.getKey() + group.getValue().hash())),
        Hashes.ofUnordered(
            aggregate.filters().stream()
                .filter(filter -> onTable(leaf, filter).filter(filters::contains).isEmpty())
                .map(filter -> filter.hash(Field::hash))
                .distinct()));
  }

  private Optional<String> onTable(Formula.Leaf leaf, SqlTemplate<Field> filter) {
    Optional<String> time =
        table
            .time()
            .filter(column -> !column.grain().finerThan(Grain.DAY))
            .map(column -> quote(column.name()));
    return new StoredFields(
            leaf.aggregate().facts(), leaf.aggregate().groups(), time, table.grain())
        .of(filter);
  }
}
