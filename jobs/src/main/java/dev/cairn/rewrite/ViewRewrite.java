package dev.cairn.rewrite;

import dev.cairn.answer.TableRejected;
import dev.cairn.catalog.Warehouse;
import dev.cairn.catalyst.Exprs;
import dev.cairn.catalyst.Plans;
import dev.cairn.freshness.ViewAssessment;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.model.View;
import dev.cairn.plan.ViewDependencies;
import dev.cairn.plan.ViewDesign;
import dev.cairn.plan.ViewPlan;
import dev.cairn.platform.Lazy;
import dev.cairn.platform.Session;
import dev.cairn.resolve.TimeSql;
import dev.cairn.source.sql.ParsedSql;
import dev.cairn.store.StoredTable;
import dev.cairn.text.Sql;
import dev.cairn.time.DaySet;
import dev.cairn.view.ViewRows;
import dev.cairn.view.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Answers a part of a query from a stored view that computes the same. The query may select fewer
 * columns, compute on them, and add conditions on them.
 */
final class ViewRewrite {
  private final RewriteContext context;
  private final ViewNode target;
  private final Supplier<ViewAssessment> assessment;
  private final Optional<SelectBlock> view;

  ViewRewrite(
      RewriteContext context, Views views, ViewNode target, Supplier<ViewAssessment> assessment) {
    this.context = context;
    this.target = target;
    this.assessment = new Lazy<>(assessment);
    Session session = context.session();
    Warehouse warehouse = context.sources().warehouse();
    String sql =
        new ParsedSql(views.expand(target.view(), target.view().sql().sample()))
            .replaceTables(
                name ->
                    name.table().contains("/")
                        ? name.sql()
                        : warehouse.sqlOfSource(warehouse.locate(name)),
                warehouse::sqlOfSource);
    LogicalPlan theirs = analyzed(context.reader().analyzer(), sql);
    boolean agree =
        context.reader().analyzer().equals(session.spark())
            || (context
                    .reader()
                    .agree(expressions(theirs), expressions(analyzed(session.spark(), sql)))
                && expressions(theirs).stream()
                    .flatMap(Exprs::all)
                    .noneMatch(this::averagesInexactly));
    this.view =
        agree
            ? Optional.of(SelectBlock.of(theirs)).filter(block -> !block.ordered())
            : Optional.empty();
  }

  /** Returns whether a view's table is meant to hold all that its SQL gives, and nothing else. */
  static boolean isWhole(View view) {
    return (view.kind() == View.Kind.REPLACE || view.kind() == View.Kind.DELETE_INSERT)
        && !view.sql().dated();
  }

  TableName table() {
    return target.nodeStorage().wide();
  }

  /** Returns nothing if the node computes something else. */
  Optional<RewriteCandidate> offer(LogicalPlan node) {
    SelectBlock query = SelectBlock.of(node);
    if (view.isEmpty()
        || !view.get().base().sameResult(query.base())
        || view.get().groups().isPresent() != query.groups().isPresent()) {
      return Optional.empty();
    }
    SelectBlock own = view.get();
    Function<List<Expression>, List<Expression>> translated =
        some -> some.stream().map(one -> own.in(query, one)).toList();
    List<Expression> groups = translated.apply(own.groups().orElse(List.of()));
    List<Expression> applied = translated.apply(own.conditions());
    List<Expression> asked = query.groups().orElse(List.of());
    List<Expression> added =
        query.conditions().stream()
            .filter(condition -> !covers(applied, List.of(condition)))
            .toList();
    if (!covers(groups, asked)
        || !covers(asked, groups)
        || !covers(query.conditions(), applied)
        || (own.groups().isPresent() && groups.isEmpty() && !added.isEmpty())) {
      return Optional.empty();
    }
    List<Expression> outputs = translated.apply(own.outputs());
    if (!Stream.concat(added.stream(), query.outputs().stream())
        .allMatch(
            one -> over(one, outputs, Plans.output(Plans.empty(named(outputs)))).isPresent())) {
      return Optional.empty();
    }
    return Optional.of(fresh(rows -> plan(node, query, outputs, added, rows)));
  }

  private RewriteCandidate fresh(Function<Dataset<Row>, LogicalPlan> plan) {
    ViewAssessment assessed = assessment.get();
    ViewPlan state = assessed.plan();
    ViewDependencies dependencies = state.design().dependencies();
    if (assessed.table().isEmpty() || state.rewrite() == ViewPlan.Rewrite.ALL) {
      throw new TableRejected(assessed.table().isEmpty() ? "it is not built" : "it is stale");
    }
    if (state.design().mode().accumulates()
        || !dependencies.repeatable()
        || !dependencies.stamps().isEmpty()) {
      throw new TableRejected("it keeps history, or reads the clock or what cannot be inspected");
    }
    DaySet stored =
        state.ledger().held().minus(state.ledger().stale().days()).minus(state.frozen());
    List<ViewDependencies.Read> timed = dependencies.reads(ViewDependencies.Role.TIMED);
    DaySet possible = dependencies.sourced() ? state.sourceDays().plus(DaySet.UNTIMED) : DaySet.ALL;
    DaySet rest = possible.minus(stored);
    if (stored.isEmpty()
        || (!rest.isEmpty()
            && (timed.isEmpty() || state.design().mode() != ViewDesign.Mode.DAYS))) {
      throw new TableRejected("it does not hold all of its days fresh");
    }
    StoredTable table = assessed.table().get();
    return new RewriteCandidate(
        table(),
        () -> {
          Dataset<Row> rows =
              table
                  .files()
                  .where(
                      stored.equals(DaySet.ALL)
                          ? "TRUE"
                          : TimeSql.withinOrUntimed(dependencies.day(), stored))
                  .selectExpr(
                      dependencies.columns().keySet().stream()
                          .map(Sql::quote)
                          .toArray(String[]::new));
          return plan.apply(
              rest.isEmpty()
                  ? rows
                  : rows.union(
                      assessed.rows().fast(rest, UnaryOperator.identity()).drop(ViewRows.DAY)));
        },
        "its SQL computes the same",
        state.shown(rest),
        /* isFinished= */ true,
        table.bytes());
  }

  private static LogicalPlan plan(
      LogicalPlan node,
      SelectBlock query,
      List<Expression> outputs,
      List<Expression> added,
      Dataset<Row> rows) {
    LogicalPlan table = Plans.of(rows);
    List<Attribute> columns = Plans.output(table);
    for (int i = 0; i < outputs.size(); i++) {
      if (!outputs
          .get(i)
          .dataType()
          .catalogString()
          .equals(columns.get(i).dataType().catalogString())) {
        throw new TableRejected("it holds %s as another type".formatted(columns.get(i).name()));
      }
    }
    LogicalPlan filtered =
        added.stream()
            .map(condition -> over(condition, outputs, columns).orElseThrow())
            .reduce(And::new)
            .<LogicalPlan>map(all -> new Filter(all, table))
            .orElse(table);
    return Plans.renamed(
        query.outputs().stream()
            .map(output -> over(output, outputs, columns).orElseThrow())
            .toList(),
        Plans.output(node),
        filtered);
  }

  /** Returns an expression over the view's columns, if it reads nothing else. */
  private static Optional<Expression> over(
      Expression expression, List<Expression> outputs, List<Attribute> columns) {
    Expression replaced =
        Exprs.replace(
            expression,
            part ->
                IntStream.range(0, outputs.size())
                    .filter(i -> outputs.get(i).semanticEquals(part))
                    .<Expression>mapToObj(columns::get)
                    .findFirst());
    return Optional.of(replaced)
        .filter(found -> Exprs.ofOneRow(found) && columns.containsAll(Exprs.attributes(found)));
  }

  private static List<Expression> named(List<Expression> values) {
    return values.stream().<Expression>map(value -> Exprs.alias(value, "column")).toList();
  }

  private static boolean covers(List<Expression> some, List<Expression> others) {
    return others.stream().allMatch(other -> some.stream().anyMatch(one -> Exprs.same(one, other)));
  }

  private boolean averagesInexactly(Expression part) {
    return part.nodeName().equals("Average")
        && context.reader().averagesInexactly(Exprs.children(part).get(0).dataType());
  }

  private static LogicalPlan analyzed(SparkSession session, String sql) {
    LogicalPlan plan = Plans.withoutCtes(Plans.of(session.sql(sql)));
    return plan.nodeName().equals("Sort") ? Plans.input(plan) : plan;
  }

  private static List<Expression> expressions(LogicalPlan plan) {
    return Plans.all(plan, node -> Plans.inputs(node).isEmpty())
        .filter(node -> !Plans.inputs(node).isEmpty())
        .flatMap(node -> Plans.expressions(node).stream())
        .map(Exprs::unaliased)
        .toList();
  }
}
