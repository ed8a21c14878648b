package dev.cairn.plan;

import dev.cairn.model.TableName;
import dev.cairn.resolve.Formula;
import dev.cairn.resolve.ResolvedQuery;
import dev.cairn.resolve.SourceUse;
import dev.cairn.text.Hashes;
import dev.cairn.time.DaySet;
import dev.cairn.time.Grain;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one table should look like.
 *
 * @param time the column by which days are replaced; without one, the table is replaced whole
 */
public record TableDesign(
    TableName name,
    ResolvedQuery query,
    Optional<ResolvedQuery.TimeColumn> time,
    String shape,
    TableLayout layout,
    List<Column> columns,
    TableParts parts) {

  /**
   * A metric's column.
   *
   * @param formula present if it is put together from states; otherwise SQL computes it, from the
   *     {@link TableParts} and the sources
   * @param statesByLeaf one for each leaf of the formula
   */
  public record Column(
      String name,
      String hash,
      List<SourceUse> inputs,
      Optional<Formula> formula,
      List<LeafStates> statesByLeaf) {
    public Column {
      inputs = List.copyOf(inputs);
      statesByLeaf = List.copyOf(statesByLeaf);
    }
  }

  public TableDesign {
    columns = List.copyOf(columns);
  }

  /** Returns the period of a row, a day at least. */
  public Grain grain() {
    return time.map(ResolvedQuery.TimeColumn::grain).filter(Grain.DAY::finerThan).orElse(Grain.DAY);
  }

  public DaySet widen(DaySet days) {
    return days.widen(grain());
  }

  /** Returns the periods that lie wholly within some days. */
  public DaySet narrow(DaySet days) {
    return widen(days.complement()).complement();
  }

  /** Returns the states of the columns that have a formula. */
  public Stream<State> states() {
    return columns.stream()
        .flatMap(column -> column.statesByLeaf().stream())
        .flatMap(leafStates -> leafStates.storedStates().stream());
  }

  /** Returns whether it can have rows on days that no fact reaches, as a time spine gives them. */
  public boolean hasRowsWithoutFacts() {
    return query.whole().isPresent()
        || !query.metrics().stream().allMatch(ResolvedQuery.MetricColumn::standalone);
  }

  /** Returns whether a query for some of the columns certainly has all the rows of the table. */
  public boolean hasOnlyGroupsOf(List<Column> some) {
    return GroupCoverage.covers(metrics(some), query.metrics());
  }

  /**
   * Returns whether one of these columns certainly has a value in each group that any of them has.
   */
  public boolean countsGroupsOf(List<Column> some) {
    List<ResolvedQuery.MetricColumn> metrics = metrics(some);
    return GroupCoverage.covers(metrics.stream().filter(GroupCoverage::counts).toList(), metrics);
  }

  private List<ResolvedQuery.MetricColumn> metrics(List<Column> some) {
    Set<String> names = some.stream().map(Column::name).collect(Collectors.toSet());
    return query.metrics().stream().filter(metric -> names.contains(metric.name())).toList();
  }

  public List<String> metrics() {
    return columns.stream().map(Column::name).toList();
  }

  public String configHash() {
    return Hashes.of(
        shape,
        Hashes.ofUnordered(columns.stream().map(column -> column.name() + "=" + column.hash())));
  }

  /** Returns the table in which a long rebuild collects these columns before they are published. */
  public TableDesign staging(List<Column> rebuilt) {
    return new TableDesign(
        TableNames.staging(name), query, time, shape, TableLayout.PLAIN, rebuilt, parts);
  }

  /** Returns the ledger of this table while it holds no day. */
  public Ledger emptyLedger() {
    Map<String, Ledger.Column> hashes = new TreeMap<>();
    columns.forEach(
        column -> hashes.put(column.name(), new Ledger.Column(column.hash(), DaySet.NONE)));
    return Ledger.empty(shape, layout).withColumns(hashes).withRevisions(revisions());
  }

  /** Returns the columns that a ledger has under their hash, but at another revision. */
  List<Column> revisedSince(Ledger stored) {
    Map<String, String> now = revisions();
    return columns.stream()
        .filter(column -> stored.shape().equals(shape) && stored.nameOf(column.hash()).isPresent())
        .filter(
            column ->
                !Objects.equals(now.get(column.hash()), stored.revisions().get(column.hash())))
        .toList();
  }

  /** Returns the revisions of the metrics that have one, by their columns' hashes. */
  Map<String, String> revisions() {
    Map<String, String> revisions = new TreeMap<>();
    columns.forEach(column -> revisions.put(column.hash(), query.revision(column.name())));
    revisions.values().removeIf(String::isEmpty);
    return revisions;
  }
}
