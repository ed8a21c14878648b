package dev.cairn.source;

import static java.util.Objects.requireNonNull;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.plan.InputCheckpoint;
import dev.cairn.plan.TrackedInput;
import dev.cairn.resolve.Field;
import dev.cairn.resolve.RowsSql;
import dev.cairn.resolve.SourceExpression;
import dev.cairn.resolve.TimeSql;
import dev.cairn.table.TableChange;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The rows by which some facts, with their joined values, differ from what a ledger saw. Adding
 * those with the sign 1 and removing those with -1 turns the old rows into the new.
 *
 * <p>The facts that came and went are joined to the old versions. Then each present fact whose
 * joined values may have changed goes out with the old ones and comes in with the new. So a fact
 * counts once, however many of its tables have changed.
 */
public final class ChangedFacts {
  private static final String SIGN = "__cairn_sign";

  private final Sources sources;
  private final TrackedInput facts;
  private final List<TrackedInput> inputs;
  private final Optional<TableChange> own;
  private final Map<String, Joined> joins;

  /** A joined source that has changed. */
  private record Joined(ChangedJoin found, TableChange change) {}

  private ChangedFacts(
      Sources sources,
      TrackedInput facts,
      List<TrackedInput> inputs,
      Optional<TableChange> own,
      Map<String, Joined> joins) {
    this.inputs = inputs;
    this.sources = sources;
    this.facts = facts;
    this.own = own;
    this.joins = joins;
  }

  /**
   * Returns nothing unless each input is unchanged, or is a table whose history has its changed
   * rows.
   */
  static Optional<ChangedFacts> of(
      Sources sources, DimensionChanges dimensions, Map<TrackedInput, InputCheckpoint> seen) {
    TrackedInput facts =
        seen.keySet().stream()
            .filter(tracked -> tracked.join().isEmpty())
            .findFirst()
            .orElseThrow();
    Map<String, Joined> joins = new HashMap<>();
    for (TrackedInput tracked :
        seen.keySet().stream().filter(tracked -> tracked.join().isPresent()).toList()) {
      InputCheckpoint before = requireNonNull(seen.get(tracked));
      Optional<ChangedJoin> found = dimensions.observed(tracked, before);
      if (found.isEmpty() || !JoinedVersions.takesRowsAlone(tracked)) {
        return Optional.empty();
      }
      if (!found.get().equals(ChangedJoin.NONE)) {
        Optional<TableChange> change = dimensions.history(tracked, before);
        if (change.isEmpty() || found.get().reached().isEmpty()) {
          return Optional.empty();
        }
        joins.put(tracked.join().orElseThrow().hash(), new Joined(found.get(), change.get()));
      }
    }
    OpenSource source = sources.open(facts.source());
    CheckpointedTables tables = new CheckpointedTables(source, requireNonNull(seen.get(facts)));
    List<TableChange> changes =
        tables.versions().entrySet().stream()
            .filter(table -> !table.getValue().equals(table.getKey().table().version()))
            .map(table -> table.getKey().table().changeSince(table.getValue()))
            .toList();
    boolean readable =
        changes.stream()
            .allMatch(
                change ->
                    source.plain(PinnedTable.class).isPresent()
                        && change.comparable()
                        && change.size().isPresent()
                        && !change.reshapes(column -> SchemaChanges.reads(facts, column.name())));
    if (!tables.complete() || !readable || SchemaChanges.readsEveryColumn(facts)) {
      return Optional.empty();
    }
    Optional<TableChange> own = changes.stream().filter(change -> !change.isEmpty()).findFirst();
    return own.isEmpty() && joins.isEmpty()
        ? Optional.empty()
        : Optional.of(new ChangedFacts(sources, facts, List.copyOf(seen.keySet()), own, joins));
  }

  /** Estimates the changed files of the facts. */
  public TableChange.Size ownSize() {
    return own.flatMap(TableChange::size).orElse(TableChange.Size.NONE);
  }

  /**
   * Returns how many facts have other joined values. One that several joins reach counts for each.
   */
  public long rejoined() {
    return joins.values().stream().mapToLong(joined -> joined.found().facts()).sum();
  }

  /** Returns the days that may have such facts. Finding them takes a scan. */
  public DaySet rejoinedDays() {
    return DaySet.union(joins.values().stream().map(joined -> joined.found().possibleDays()));
  }

  /**
   * Returns the changed rows of some days, with the columns that {@code select} lists, and {@code
   * sign}.
   */
  public Dataset<Row> signed(DaySet days, Function<RowsSql, List<String>> select) {
    Dataset<Row> changed = changedFacts(days);
    Map<String, TableChange> changes = new HashMap<>();
    joins.forEach((hash, joined) -> changes.put(hash, joined.change()));
    NarrowJoins narrow = new NarrowJoins(sources, inputs, changes, changed, days);
    Dataset<Row> old =
        narrow.select(
            NarrowJoins.Age.OLD, changed, signed(select, "IF(%1$s = 0, -1, %1$s)".formatted(SIGN)));
    return rejoinedDays().overlaps(days)
        ? old.union(
            narrow.select(NarrowJoins.Age.NEW, changed.where(SIGN + " = 0"), signed(select, "1")))
        : old;
  }

  private static Function<RowsSql, List<String>> signed(
      Function<RowsSql, List<String>> select, String sign) {
    return rows ->
        Stream.concat(
                select.apply(rows).stream(),
                Stream.of(rows.column(Field.own(SourceExpression.of(sign))) + " AS sign"))
            .toList();
  }

  /** Returns the facts that came (1), went (-1) or may have other joined values (0). */
  private Dataset<Row> changedFacts(DaySet days) {
    DaySet rejoined = rejoinedDays().intersect(days);
    List<KeyFilter> filters =
        joins.values().stream()
            .filter(joined -> joined.found().possibleDays().overlaps(days))
            .map(joined -> joined.found().reached().orElseThrow().filter())
            .toList();
    Dataset<Row> present = marked(sources.scans().rows(facts.facts(), rejoined), 0, rejoined);
    Dataset<Row> reached =
        filters.isEmpty() ? present : KeyFilter.anyOf(sources.session(), present, filters);
    return own.map(
            change ->
                change.read(
                    sides ->
                        ComputedRows.of(
                            sources.warehouse(),
                            marked(sides.after(), 1, days)
                                .union(marked(sides.before(), -1, days))
                                .union(reached))))
        .orElseGet(() -> ComputedRows.of(sources.warehouse(), reached))
        .rows();
  }

  private Dataset<Row> marked(Dataset<Row> rows, int sign, DaySet days) {
    Stream<String> used =
        Stream.of(rows.columns())
            .filter(column -> SchemaChanges.reads(facts, column))
            .map(Sql::quote);
    return rows.where(
            TimeSql.within(TimeSql.term(facts.source(), facts.facts().day(), sources), days))
        .selectExpr(Stream.concat(used, Stream.of(sign + " AS " + SIGN)).toArray(String[]::new));
  }
}
