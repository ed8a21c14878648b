package dev.cairn.view;

import static dev.cairn.text.Sql.quote;

import dev.cairn.catalog.ComputedRows;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.config.Method;
import dev.cairn.model.Source;
import dev.cairn.platform.Memo;
import dev.cairn.source.KeyFilter;
import dev.cairn.source.Sources;
import dev.cairn.table.TableChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * The tables under a view's {@linkplain ColumnPruning pruned} plan, at their old versions and their
 * new, and cut down to the rows that some keys lead to.
 */
final class ViewInputs {
  private static final double LARGE_SHARE = 0.2;

  enum Age {
    OLD,
    NEW
  }

  private final Sources sources;
  private final ViewQuery query;

  private final Map<Source, TableChange> changes;
  private final Memo<List<Object>, ComputedRows> changedRows = new Memo<>();

  ViewInputs(Sources sources, ViewQuery query, Map<Source, TableChange> changes) {

    this.sources = sources;
    this.query = query;

    this.changes = changes;
  }

  /** Returns whether a node is the columns that are read of a table. */
  boolean isScan(LogicalPlan node) {
    return node.nodeName().equals("Project") && query.isTable(Plans.input(node));
  }

  Stream<LogicalPlan> scans(LogicalPlan plan) {
    return Plans.all(plan, this::isScan).filter(this::isScan);
  }

  /** Returns the {@link SignedRows} of a scan, if its table has changed. */
  Optional<ComputedRows> changeOf(LogicalPlan scan) {
    return Optional.ofNullable(changes.get(tableOf(scan)))
        .map(
            change ->
                changedRows.get(
                    List.of(tableOf(scan), columnsOf(scan)),
                    () ->
                        change.read(
                            sides ->
                                computed(
                                    SignedRows.net(
                                        SignedRows.of(
                                            read(scan, sides.before()),
                                            read(scan, sides.after())))))));
  }

  /**
   * A log cannot tell a small table that was written anew from one whose rows all changed, so this
   * counts them.
   */
  boolean isChangeLarge(LogicalPlan scan) {
    Source table = tableOf(scan);
    return sources.session().settings().method() != Method.ROWS
        && changeOf(scan)
            .filter(
                change ->
                    change.count() * sources.bytesPerRow(table)
                        > LARGE_SHARE * sources.bytes(table))
            .isPresent();
  }

  /** Returns a node with all its tables at one age. */
  private LogicalPlan at(Age age, LogicalPlan plan) {
    return Plans.replace(
        plan,
        node ->
            Optional.of(node)
                .filter(this::isScan)
                .map(this::tableOf)
                .map(
                    table ->
                        inPlaceOf(
                            node,
                            read(
                                node,
                                age == Age.OLD && changes.containsKey(table)
                                    ? changes.get(table).scanBefore()
                                    : sources.scans().rows(table)))));
  }

  /**
   * Returns one input of a join with at least the rows that meet {@code near}, which takes the
   * place of the other.
   */
  LogicalPlan partner(Age age, LogicalPlan join, int side, LogicalPlan near) {
    LogicalPlan far = Plans.inputs(join).get(1 - side);
    if (!isLarge(far)) {
      return at(age, far);
    }
    ColumnLineage.Equality equality = ViewChanges.equality(join, side).orElseThrow();
    ComputedRows keys =
        computed(
            SignedRows.numbered(
                rows(Plans.project(List.of(Exprs.alias(equality.near(), "key")), near))));
    return inPlaceOf(
        far,
        computed(SignedRows.numbered(rows(narrowed(age, far, equality.far(), keys)))).toJoin());
  }

  /**
   * Returns a node with all of its rows whose key is one of some. It may have others, even such as
   * the node never gives, but none of those has such a key.
   */
  private LogicalPlan narrowed(Age age, LogicalPlan node, Expression key, ComputedRows keys) {
    if (!isScan(node) && Set.of("Project", "Filter").contains(node.nodeName())) {
      return Plans.withInputs(
          node,
          List.of(
              narrowed(age, Plans.input(node), Exprs.inline(key, Plans.expressions(node)), keys)));
    }
    for (int side = 0; side < 2 && node.nodeName().equals("Join"); side++) {
      LogicalPlan input = Plans.inputs(node).get(side);
      // A row that loses its partner gets NULLs, which must not make a key.
      boolean nullStaysNull =
          Exprs.all(key).allMatch(part -> part instanceof Attribute || part instanceof Cast);
      if (Exprs.reads(key, input) && (ColumnLineage.drives(node, side) || nullStaysNull)) {
        LogicalPlan near =
            inPlaceOf(
                input, computed(SignedRows.numbered(rows(narrowed(age, input, key, keys)))).rows());
        return joined(node, side, near, partner(age, node, side, near));
      }
    }
    List<Expression> columns = new ArrayList<>(Plans.output(node));
    columns.add(Exprs.alias(key, "key"));
    Dataset<Row> keyed = SignedRows.numbered(rows(Plans.project(columns, at(age, node))));
    String last = keyed.columns()[columns.size() - 1];
    return inPlaceOf(
        node, new KeyFilter(keys, Map.of("c0", last)).apply(sources.session(), keyed).drop(last));
  }

  /**
   * Returns a join with {@code near} in the place of one input, and {@code far} in that of the
   * other.
   */
  static LogicalPlan joined(LogicalPlan join, int side, LogicalPlan near, LogicalPlan far) {
    return Plans.withInputs(join, side == 0 ? List.of(near, far) : List.of(far, near));
  }

  /** Returns rows under the names and the ids of a node's columns. */
  static LogicalPlan inPlaceOf(LogicalPlan node, Dataset<Row> rows) {
    return Plans.renamed(Plans.output(Plans.of(rows)), Plans.output(node), Plans.of(rows));
  }

  Dataset<Row> rows(LogicalPlan plan) {
    return Plans.rows(sources.session().spark(), plan);
  }

  ComputedRows computed(Dataset<Row> rows) {
    return ComputedRows.of(sources.warehouse(), rows);
  }

  private boolean isLarge(LogicalPlan plan) {
    return KeyFilter.pays(
        sources.session(), scans(plan).mapToLong(scan -> sources.bytes(tableOf(scan))).sum());
  }

  private Source tableOf(LogicalPlan scan) {
    return query.source(query.tableOf(Plans.input(scan)));
  }

  /** Returns the columns of a scan, from rows of its table. */
  private static Dataset<Row> read(LogicalPlan scan, Dataset<Row> rows) {
    return rows.selectExpr(columnsOf(scan).toArray(String[]::new));
  }

  private static List<String> columnsOf(LogicalPlan scan) {
    return Plans.expressions(scan).stream()
        .map(column -> column instanceof Attribute read ? quote(read.name()) : "TRUE")
        .toList();
  }
}
