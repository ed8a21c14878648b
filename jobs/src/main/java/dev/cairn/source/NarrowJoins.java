package dev.cairn.source;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Memo;
import dev.cairn.resolve.Facts;
import dev.cairn.resolve.ForwardingRelations;
import dev.cairn.resolve.Join;
import dev.cairn.resolve.RowsSql;
import dev.cairn.table.TableChange;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Joins a few facts to their sources, at the old versions or the new. A large source is first cut
 * down to the keys that those facts look for, so that it is neither shuffled nor broadcast.
 */
final class NarrowJoins {

  enum Age {
    OLD,
    NEW
  }

  private final Sources sources;
  private final List<TrackedInput> inputs;
  private final Map<String, TableChange> changes;
  private final Dataset<Row> facts;
  private final DaySet days;
  private final Memo<List<Object>, ComputedRows> wanted = new Memo<>();
  private final Memo<List<Object>, String> views = new Memo<>();

  /**
   * Runs no job yet.
   *
   * @param inputs the facts, and the joins to them
   * @param changes of the joined tables whose ages differ, by the hash of the join
   */
  NarrowJoins(
      Sources sources,
      List<TrackedInput> inputs,
      Map<String, TableChange> changes,
      Dataset<Row> facts,
      DaySet days) {
    this.sources = sources;
    this.inputs = inputs;
    this.changes = changes;
    this.facts = facts;
    this.days = days;
  }

  /** Returns the columns that {@code select} lists, for some of the facts. */
  Dataset<Row> select(Age age, Dataset<Row> some, Function<RowsSql, List<String>> select) {
    RowsSql rows =
        new RowsSql(
            inputs.get(0).facts(),
            new ForwardingRelations(sources) {
              @Override
              public String of(Facts own, DaySet read) {
                return sources.session().view(some);
              }

              @Override
              public String of(Join join) {
                Age own = changes.containsKey(join.hash()) ? age : ageOfKeys(join, age);
                return views.get(
                    List.of(join, own), () -> sources.session().view(narrowed(join, own)));
              }
            });
    return sources
        .session()
        .sql("SELECT %s FROM %s".formatted(String.join(", ", select.apply(rows)), rows.from(days)));
  }

  /** The facts look for the same keys at both ages, unless a join on the way has changed. */
  private Age ageOfKeys(Join join, Age age) {
    return join.keys().stream()
            .flatMap(key -> key.left().joins())
            .anyMatch(earlier -> changes.containsKey(earlier.hash()))
        ? age
        : Age.NEW;
  }

  private Dataset<Row> narrowed(Join join, Age age) {
    TableChange change = changes.get(join.hash());
    Dataset<Row> rows =
        change != null && age == Age.OLD
            ? change.scanBefore()
            : sources.scans().rows(join.target());
    if (!KeyFilter.pays(sources.session(), sources.bytes(join.target()))) {
      return rows;
    }
    Age ofKeys = ageOfKeys(join, age);
    ComputedRows keys =
        wanted.get(
            List.of(join, ofKeys),
            () ->
                ComputedRows.of(
                    sources.warehouse(), select(ofKeys, facts, sql -> leftKeys(join, sql))));
    TrackedInput tracked =
        inputs.stream()
            .filter(input -> input.join().map(Join::hash).equals(Optional.of(join.hash())))
            .findFirst()
            .orElseThrow();
    String[] used =
        Stream.of(rows.columns())
            .filter(column -> JoinedVersions.reads(tracked, column))
            .map(Sql::quote)
            .toArray(String[]::new);
    Dataset<Row> some =
        new KeyFilter(keys, KeyFilter.rightKeys(join, sources))
            .apply(sources.session(), rows.selectExpr(used));
    return ComputedRows.of(sources.warehouse(), some).toJoin();
  }

  private static List<String> leftKeys(Join join, RowsSql rows) {
    Map<String, String> keys = new TreeMap<>();
    join.keys().forEach(key -> keys.put(DimensionSnapshot.column(key), rows.column(key.left())));
    return List.of(KeyFilter.select(keys));
  }
}
