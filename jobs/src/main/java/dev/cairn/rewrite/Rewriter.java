package dev.cairn.rewrite;

import dev.cairn.answer.ServingCandidates;
import dev.cairn.answer.TableChoice;
import dev.cairn.answer.TableSelector;
import dev.cairn.catalyst.Plans;
import dev.cairn.graph.Graph;
import dev.cairn.graph.MaterializationNode;
import dev.cairn.graph.ViewNode;
import dev.cairn.model.TableName;
import dev.cairn.model.View;
import dev.cairn.plan.MaterializationDesign;
import dev.cairn.plan.TableDesign;
import dev.cairn.plan.TrackedInput;
import dev.cairn.platform.Failures;
import dev.cairn.platform.RequestContext;
import dev.cairn.resolve.Facts;
import dev.cairn.source.Sources;
import dev.cairn.view.ViewQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.slf4j.LoggerFactory;

/**
 * Rewrites one query to read stored tables. Whatever it cannot prove equal and fresh, it leaves as
 * it is.
 */
public final class Rewriter {
  private final Graph graph;
  private final RewriteContext context;
  private final SqlCandidates candidates;
  private final ServingCandidates servingCandidates;
  private final TableSelector selector;
  private final List<ViewRewrite> views = new ArrayList<>();

  /** {@code analyzer} is the session that the query was analyzed in. */
  public Rewriter(SqlCandidates candidates, SparkSession analyzer) {
    Sources sources = candidates.sources();
    this.candidates = candidates;
    this.graph = candidates.graph();
    this.context =
        new RewriteContext(
            sources,
            new DefinitionAnalyzer(sources.session(), analyzer),
            new TableRecognizer(sources));
    this.servingCandidates = candidates.materializations();
    this.selector = new TableSelector(servingCandidates);
  }

  /** Returns the last parts of the names of the tables that a plan reads whole, in lower case. */
  public static Set<String> namesIn(LogicalPlan plan) {
    return tablesIn(plan).flatMap(TableRecognizer::names).collect(Collectors.toSet());
  }

  /** Returns what became of each table that was considered. */
  public List<TableChoice> choices() {
    return selector.choices();
  }

  /** Takes an analyzed plan, and returns one with the same columns and rows. */
  public LogicalPlan rewrite(LogicalPlan plan) {
    if (!Plans.all(plan, node -> false).allMatch(LogicalPlan::deterministic)) {
      return plan;
    }

    LogicalPlan inlined = Plans.withoutCtes(plan);
    findViews(inlined);
    LogicalPlan rewritten = replace(inlined);
    return choices().stream().anyMatch(TableChoice::chosen) ? rewritten : plan;
  }

  private static Stream<LogicalPlan> tablesIn(LogicalPlan plan) {
    return Plans.all(plan, TableRecognizer::isLatest).filter(TableRecognizer::isLatest);
  }

  private void findViews(LogicalPlan plan) {
    List<LogicalPlan> read = tablesIn(plan).toList();
    for (View view : graph.views().all().stream().filter(ViewRewrite::isWhole).toList()) {
      TableName name = graph.views().nameOf(view);
      attempt(
          name,
          () -> {
            List<TableName> tables = new ViewQuery(context.sources(), graph.views(), view).tables();
            if (!tables.isEmpty()
                && tables.stream()
                    .allMatch(
                        table -> read.stream().anyMatch(node -> context.tables().is(node, table)))
                && !servingCandidates.isGuarded(tables)) {
              ViewNode target = graph.target(view, Optional.empty());
              views.add(
                  new ViewRewrite(context, graph.views(), target, () -> candidates.view(target)));
              selector.reject(name, "its SQL computes something else");
            }
            return Optional.empty();
          });
    }
  }

  private LogicalPlan replace(LogicalPlan plan) {
    return Plans.replace(
        plan,
        node ->
            best(node)
                .or(
                    () ->
                        Optional.of(node)
                            .filter(own -> !Plans.subqueries(own).isEmpty())
                            .map(this::inSubqueries)));
  }

  private LogicalPlan inSubqueries(LogicalPlan node) {
    return Plans.rewrite(
        node.mapChildren(this::replace),
        part ->
            part instanceof SubqueryExpression subquery
                ? Optional.of(subquery.withNewPlan(replace(subquery.plan())))
                : Optional.empty());
  }

  private Optional<LogicalPlan> best(LogicalPlan node) {
    if (Plans.inputs(node).isEmpty()
        || node.nodeName().matches("SubqueryAlias|View|ResolvedHint")) {
      return Optional.empty();
    }
    List<RewriteCandidate> offers = new ArrayList<>();
    views.forEach(view -> attempt(view.table(), () -> view.offer(node)).ifPresent(offers::add));
    if (node.nodeName().equals("Aggregate")) {
      StarJoin.of(Plans.input(node))
          .forEach(
              star ->
                  servingCandidates
                      .targets()
                      .forEach(target -> offers.addAll(offers(node, star, target))));
    }
    for (RewriteCandidate offer : selector.rank(offers)) {
      Optional<LogicalPlan> plan = attempt(offer.table(), () -> Optional.of(offer.plan().get()));
      if (plan.isPresent()) {
        selector.choose(offer, offer.how());
        return plan;
      }
    }
    return Optional.empty();
  }

  private List<RewriteCandidate> offers(
      LogicalPlan node, StarJoin star, MaterializationNode target) {
    List<RewriteCandidate> offers = new ArrayList<>();
    MaterializationDesign design = target.design();
    for (Facts facts :
        design.trackedInputs().stream().map(TrackedInput::facts).distinct().toList()) {
      if (!context.tables().is(star.facts(), facts.source())) {
        continue;
      }
      Consumer<String> why = reason -> selector.reject(target.nodeStorage().wide(), reason);
      Optional<StarAggregate> query = StarAggregate.of(node, star);
      Optional<BoundMaterialization> binding =
          query.isEmpty()
              ? Optional.empty()
              : attempt(
                  target.nodeStorage().wide(),
                  () -> BoundMaterialization.of(context, star, design, facts));
      if (binding.isEmpty()) {
        why.accept(
            query.isEmpty()
                ? "the query has an aggregate that no state gives"
                : "the query joins otherwise, or cuts days in another time zone");
      } else if (design.trackedInputs().stream()
          .map(TrackedInput::source)
          .anyMatch(servingCandidates::isGuarded)) {
        why.accept("a source has a row filter or a column mask");
      } else {
        selector
            .consider(target.nodeStorage().wide(), () -> servingCandidates.coverage(target))
            .ifPresent(
                coverage -> {
                  for (TableDesign table : design.tables()) {
                    attempt(
                            table.name(),
                            () ->
                                Optional.of(
                                    RollupRewrite.offer(
                                        context, query.get(), binding.get(), coverage, table)))
                        .ifPresent(offers::add);
                  }
                  attempt(
                          design.statesTable(),
                          () ->
                              Optional.of(
                                  StatesRewrite.offer(
                                      context, query.get(), binding.get(), coverage)))
                      .ifPresent(offers::add);
                });
      }
    }
    return offers;
  }

  /** Rewriting only saves time, so nothing that goes wrong in it may fail the query. */
  private <T> Optional<T> attempt(TableName table, Supplier<Optional<T>> step) {
    try {
      return selector.consider(table, step).flatMap(found -> found);
    } catch (Exception | LinkageError e) {
      RequestContext.checkNotCancelled();
      LoggerFactory.getLogger(Rewriter.class).info("Cannot answer from {}", table, e);
      selector.reject(table, "it could not be compared. " + Failures.message(e));
      return Optional.empty();
    }
  }
}
